"""A conversation's log, paged or as server-sent events."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import JSONResponse
from redis.exceptions import RedisError
from sse_starlette import EventSourceResponse, ServerSentEvent

from unstuck.store.log.store import Log
from unstuck_gateway.access import Backend, Guarded, caller_of

router = APIRouter(prefix="/v1", route_class=Guarded)

KEEP_ALIVE_SECONDS = 5


@router.get("/conversations/{conversation}/events")
async def get_events(
    request: Request,
    conversation: str,
    after: Annotated[int, Query(ge=-1, le=2**53, description="An event's `position`.")] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    last_event_id: Annotated[int | None, Header(ge=0, le=2**53)] = None,
) -> Response:
    """The log. With `Accept: text/event-stream` it is followed live, and resumed from `Last-Event-ID`."""
    caller = caller_of(request)
    log = await caller.open(conversation)
    if "text/event-stream" in request.headers.get("accept", ""):
        events = _followed(caller.backend, log, after if last_event_id is None else last_event_id)
        return EventSourceResponse(events, ping=KEEP_ALIVE_SECONDS, sep="\n")
    incarnation, entries = await caller.backend.store.entries(conversation, log.incarnation, after, limit)
    return JSONResponse({"events": [entry.as_json() for entry in entries if incarnation == log.incarnation]})


async def _followed(backend: Backend, log: Log, after: int) -> AsyncIterator[ServerSentEvent]:
    """Each page is read from the log when the reader is ready for it, so a slow reader holds no backlog."""
    with backend.feed.watching(log.conversation) as watch, suppress(RedisError):
        while not backend.feed.closing:
            incarnation, entries = await backend.store.entries(log.conversation, log.incarnation, after, 10)
            if incarnation != log.incarnation:
                return
            for entry in entries:
                after = entry.position
                yield ServerSentEvent(json.dumps(entry.as_json()), event=entry.type, id=str(after), sep="\n")
            if not entries:
                await watch.changed()
