"""What the page asks for, behind the API's keys."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from redis.exceptions import RedisError
from sse_starlette import EventSourceResponse

from unstuck.errors import UnstuckError
from unstuck.store.audit import Audit
from unstuck.store.log.listing import newest
from unstuck_gateway.access import Caller, Guarded, caller_of
from unstuck_gateway.inspector.overview import Overview
from unstuck_gateway.inspector.thread import thread

router = APIRouter(prefix="/inspector", route_class=Guarded, include_in_schema=False)

MAX_CONVERSATIONS = 500
_MAX_ROWS = 200
_MAX_CHANGES = 200


@router.get("/conversations/{conversation}")
async def get_thread(request: Request, conversation: str) -> dict[str, Any]:
    caller = caller_of(request)
    await caller.open(conversation)
    return await asyncio.to_thread(thread, await caller.backend.store.whole(conversation))


@router.get("/conversations/{conversation}/audit")
async def get_audit(request: Request, conversation: str) -> dict[str, Any]:
    caller = caller_of(request)
    await caller.open(conversation)
    audit = Audit(caller.backend.store, caller.backend.settings.audit_key)
    chain, verdict = await audit.chain(conversation), await audit.verify(conversation)
    rows = [{"text": text, "hash": digest} for text, digest in chain.rows[-_MAX_ROWS:]]
    return {"started": bool(chain.head or chain.rows), "verdict": asdict(verdict), "rows": rows}


@router.get("/overview")
async def get_overview(request: Request) -> dict[str, Any]:
    caller, overview = caller_of(request), Overview()
    store = caller.backend.store
    for listed in await newest(store, caller.index, None, MAX_CONVERSATIONS):
        overview.add(listed.conversation, await store.whole(listed.conversation))
    return overview.as_json()


@router.get("/changes")
async def follow_changes(request: Request) -> EventSourceResponse:
    return EventSourceResponse(_changes(caller_of(request)), sep="\n")


async def _changes(caller: Caller) -> AsyncIterator[str]:
    """The conversations that changed, a few times a second. `more` stands for those that are not named."""
    changed, woken, feed = set[str](), asyncio.Event(), caller.backend.feed

    def notice(conversation: str, _last: str) -> None:
        if len(changed) < _MAX_CHANGES:
            changed.add(conversation)
        woken.set()

    with feed.listening(notice), suppress(RedisError):
        yield json.dumps({"changed": [], "more": True})
        while not feed.closing:
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), 10)
            woken.clear()
            names, visible, more = sorted(changed), [], len(changed) == _MAX_CHANGES
            changed.clear()
            for name in names:
                with suppress(UnstuckError):
                    visible.append(name if caller.operator else (await caller.open(name)).conversation)
            yield json.dumps({"changed": visible, "more": more})
            await asyncio.sleep(0.15)
