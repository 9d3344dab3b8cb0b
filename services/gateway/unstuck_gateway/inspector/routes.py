"""What the page asks of one conversation, behind the API's keys.

The page asks again every second or so. An open stream would use up one of a browser's six connections for each tab.
"""

import asyncio
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request

from unstuck.store.audit import Audit
from unstuck_gateway.access import Guarded, caller_of
from unstuck_gateway.inspector.thread import thread

router = APIRouter(prefix="/inspector", route_class=Guarded, include_in_schema=False)

_MAX_ROWS = 200


@router.get("/caller")
async def get_caller(request: Request) -> dict[str, Any]:
    caller = caller_of(request)
    desk = caller.backend.settings.is_always(addressed=True)
    return {"key": caller.name, "operator": caller.operator, "desk": desk}


@router.get("/conversations/{conversation}")
async def get_thread(request: Request, conversation: str, known: str = "") -> dict[str, Any]:
    """`known` is the `last` of an earlier answer. If nothing has changed since, that is all that this one has."""
    caller = caller_of(request)
    if (await caller.open(conversation)).last == known:
        return {"last": known}
    return await asyncio.to_thread(thread, await caller.backend.store.whole(conversation))


@router.get("/conversations/{conversation}/audit")
async def get_audit(request: Request, conversation: str) -> dict[str, Any]:
    caller = caller_of(request)
    await caller.open(conversation)
    audit = Audit(caller.backend.store, caller.backend.settings.audit_key)
    chain, verdict = await audit.chain(conversation), await audit.verify(conversation)
    rows = [{"text": text, "hash": digest} for text, digest in chain.rows[-_MAX_ROWS:]]
    return {"started": bool(chain.head or chain.rows), "verdict": asdict(verdict), "rows": rows}
