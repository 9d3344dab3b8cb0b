"""Refusing requests at once when too many, or too much, is in hand. That bounds this process's memory."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unstuck.telemetry.metrics import REFUSED
from unstuck_gateway.problems import problem

MAX_REQUESTS = 4096
MAX_BYTES = 256 * 2**20
_ALWAYS = ("/healthz", "/readyz", "/metrics")


class Admission:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._requests, self._bytes = app, 0, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (self._requests >= MAX_REQUESTS or self._bytes >= MAX_BYTES) and scope["path"] not in _ALWAYS:
            REFUSED.labels("overload").inc()
            refusal = problem(429, "The server has too many requests in hand. Send this one again.", scope["path"])
            return await refusal(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._bytes += len(message.get("body", b""))
            return message

        self._requests += 1
        try:
            return await self._app(scope, counted, send)
        finally:
            self._requests -= 1
            self._bytes -= received
