"""Reaching an MCP server over Streamable HTTP, and listing its tools."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, types
from mcp.client.session import ElicitationFnT
from mcp.client.streamable_http import streamable_http_client

from unstuck.contract.values.skills import SkillEntry
from unstuck.remote import MAX_SKILLS
from unstuck.settings import DeliverySettings


@asynccontextmanager
async def connected(server: DeliverySettings, on_question: ElicitationFnT | None = None) -> AsyncIterator[Client]:
    """The caller sets the time limit."""
    async with httpx2.AsyncClient(headers=server.plain_headers, timeout=None) as http:
        transport = streamable_http_client(server.url or "", http_client=http)
        forms_only = types.ElicitationCapability()
        async with Client(transport, elicitation_callback=on_question, elicitation_capabilities=forms_only) as client:
            yield client


async def tools(client: Client) -> list[types.Tool]:
    found, cursor, seen = list[types.Tool](), None, set[str | None]()
    while cursor not in seen and len(found) < MAX_SKILLS:
        seen.add(cursor)
        page = await client.list_tools(cursor=cursor)
        found, cursor = found + page.tools, page.next_cursor
    return found


async def skills(server: DeliverySettings) -> list[SkillEntry]:
    async with connected(server) as client:
        return [
            SkillEntry(
                name=tool.name,
                description=tool.description or tool.title or "",
                destructive=bool(tool.annotations and tool.annotations.destructive_hint),
            )
            for tool in await tools(client)
        ]
