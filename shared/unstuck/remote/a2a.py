"""Reaching an A2A agent, and listing the skills on its card."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
from a2a.client import A2ACardResolver
from a2a.types import AgentCard

from unstuck.contract.values.skills import SkillEntry
from unstuck.remote import MAX_SKILLS
from unstuck.settings import DeliverySettings


@asynccontextmanager
async def connected(server: DeliverySettings) -> AsyncIterator[tuple[httpx.AsyncClient, AgentCard]]:
    """The address is the agent's, or its card's. The caller sets the time limit."""
    url = httpx.URL(server.url or "")

    async def with_credentials(request: httpx.Request) -> None:
        # A card can name any address, and the credentials are for this host alone.
        if request.url.host == url.host and request.url.scheme in (url.scheme, "https"):
            request.headers.update(server.plain_headers)

    async with httpx.AsyncClient(timeout=None, event_hooks={"request": [with_credentials]}) as http:
        base, card = re.fullmatch(r"(.*?)(/[^/]*\.json)?", str(url)).groups()  # type: ignore[union-attr]
        yield http, await A2ACardResolver(http, base, card or "/.well-known/agent-card.json").get_agent_card()


async def skills(server: DeliverySettings) -> list[SkillEntry]:
    """An agent whose card lists no skill is one skill itself."""
    async with connected(server) as (_, card):
        listed = [
            SkillEntry(name=it.id or it.name, description=it.description or it.name, examples=tuple(it.examples))
            for it in card.skills[:MAX_SKILLS]
        ]
        return listed or [SkillEntry(name=card.name, description=card.description)]
