"""The gateway's application, and serving it."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from unstuck.errors import UnstuckError
from unstuck.insights.collecting import Collector
from unstuck.insights.gaps import Embed
from unstuck.runtime.serving import BodyLimit, listen, serving
from unstuck.settings import Settings
from unstuck.store.catalogs import CatalogStore
from unstuck.store.log.feed import Feed
from unstuck.store.log.scanning import Scanner
from unstuck.store.log.store import Store
from unstuck.text.wording import Wording
from unstuck_gateway import conversations, events, explanations, health, problems, search, skills
from unstuck_gateway.access import Backend, is_loopback
from unstuck_gateway.admission import Admission
from unstuck_gateway.inspector import inbox, insights, page
from unstuck_gateway.inspector import routes as inspector
from unstuck_gateway.openai import completions

_BODY_LIMIT = 32 * 2**20
"""Room for a full turn and ten full attachments, with JSON's escapes."""
_REFUSAL = (
    "The body is over the limit of 32 MiB for a request. A turn holds at most 64 KiB of text, and ten attachments "
    "of 1 MiB each."
)


def bind(settings: Settings) -> socket.socket:
    """Take the port before anything slow starts, so that a busy one is reported at once."""
    if not settings.keys and not is_loopback(settings.host):
        raise UnstuckError(f"Listening on {settings.host} needs keys. Add a [[keys]] entry, or use 127.0.0.1.")
    return listen(settings.host, settings.port)


@asynccontextmanager
async def gateway(
    store: Store, wording: Wording, settings: Settings, listener: socket.socket, embed: Embed
) -> AsyncIterator[None]:
    feed, scanner = Feed(store), Scanner(store)
    # FastAPI's own telemetry records queries and errors, which hold people's names and words.
    quiet: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    app = FastAPI(title="Unstuck", version=version("unstuck"), docs_url=None, redoc_url=None, telemetry=quiet)
    app.state.backend = Backend(
        store, feed, CatalogStore(store.redis), settings, wording, scanner, Collector(store, scanner), embed
    )
    for module in (
        conversations,
        search,
        skills,
        events,
        explanations,
        health,
        completions,
        inspector,
        insights,
        inbox,
        page,
    ):
        app.include_router(module.router)
    problems.install(app)
    app.add_middleware(BodyLimit, _BODY_LIMIT, _REFUSAL)
    app.add_middleware(Admission, settings.keys)
    async with feed.running(), serving(app, listener):
        try:
            yield
        finally:
            feed.close()
