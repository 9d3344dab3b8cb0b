"""Refusing an oversized body before it is read."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_LIMIT = 32 * 2**20
"""Room for a full turn and ten full attachments, with JSON's escapes."""

_REFUSAL = (
    "The body is over the limit of 32 MiB for a request. A turn holds at most 64 KiB of text, and ten attachments "
    "of 1 MiB each."
)


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = next((int(value) for name, value in scope.get("headers", ()) if name == b"content-length"), 0)
        received = 0

        async def limited() -> Message:
            nonlocal received
            if declared <= BODY_LIMIT:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= BODY_LIMIT:
                    return message
            raise HTTPException(413, _REFUSAL)

        await self._app(scope, limited, send)
