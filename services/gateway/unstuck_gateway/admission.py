"""Refusing requests at once when too many, or too much, is in hand. That bounds this process's memory."""

from collections import Counter
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unstuck.settings import ApiKey
from unstuck.telemetry.metrics import REFUSED
from unstuck_gateway.access import key_for
from unstuck_gateway.problems import problem

MAX_REQUESTS = 4096
MAX_BYTES = 256 * 2**20
RESERVED = 1 / 16
"""Each key may have this share of both in hand, however much the other keys have."""
_ALWAYS = ("/healthz", "/readyz", "/metrics")


class Admission:
    def __init__(self, app: ASGIApp, keys: Sequence[ApiKey]) -> None:
        self._app, self._keys = app, keys
        self._requests, self._bytes = Counter[str | None](), Counter[str | None]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = key_for(Headers(scope=scope).get("authorization", ""), self._keys) if self._keys else None
        key, received = found.name if found else None, 0
        if not self._has_room(key) and scope["path"] not in _ALWAYS:
            REFUSED.labels("overload").inc()
            refusal = problem(429, "The server has too many requests in hand. Send this one again.", scope["path"])
            return await refusal(scope, receive, send)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._bytes[key] += len(message.get("body", b""))
            return message

        self._requests[key] += 1
        try:
            return await self._app(scope, counted, send)
        finally:
            self._requests[key] -= 1
            self._bytes[key] -= received

    def _has_room(self, key: str | None) -> bool:
        limits = ((self._requests, MAX_REQUESTS), (self._bytes, MAX_BYTES))
        return all(held.total() < most or held[key] < RESERVED * most for held, most in limits)
