"""One attempt at a webhook: a CloudEvent, signed as Standard Webhooks says."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

import httpx
from pydantic import ValidationError
from standardwebhooks.webhooks import Webhook

from unstuck.sdk.dispatch import Dispatch
from unstuck.sdk.requests import NewReply
from unstuck.settings import DeliverySettings
from unstuck.telemetry.traces import traceparent
from unstuck_dispatcher.envelope import cloud_event

_MAX_BYTES = 2**20


@dataclass
class Undelivered(Exception):
    cause: str
    final: bool = False
    retry_after: float = 0


async def post(http: httpx.AsyncClient, delivery: DeliverySettings, dispatch: Dispatch) -> NewReply | None:
    """The reply, or None where the skill has accepted the dispatch and will reply later."""
    body, now = cloud_event(dispatch), datetime.now(UTC)
    headers = httpx.Headers({name: value.get_secret_value() for name, value in delivery.headers.items()})
    headers.update({"content-type": "application/cloudevents+json", "accept-encoding": "identity"})
    headers.update({"webhook-id": dispatch.id, "webhook-timestamp": str(int(now.timestamp()))})
    if delivery.secret:
        headers["webhook-signature"] = Webhook(delivery.secret.get_secret_value()).sign(dispatch.id, now, body)
    if parent := traceparent():
        headers["traceparent"] = parent
    url, seconds = (
        (delivery.url or "").replace("{skill}", quote(dispatch.skill, safe="")),
        min(delivery.timeout, delivery.deadline),
    )
    try:
        async with asyncio.timeout(seconds), http.stream("POST", url, content=body, headers=headers) as response:
            if not response.is_success:
                wait = response.headers.get("retry-after", "")
                status = response.status_code
                raise Undelivered(f"it answered {status}", status == 410, min(60, int(wait)) if wait.isdecimal() else 0)
            return None if response.status_code == 202 else await _reply(response)
    except TimeoutError:
        raise Undelivered(f"it did not answer within {seconds:g} s") from None
    except httpx.HTTPError as error:
        raise Undelivered(f"it could not be reached ({type(error).__name__})") from None


async def _reply(response: httpx.Response) -> NewReply | None:
    """The skill has run by now, so a reply that cannot be used is never a reason to send it again."""
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > _MAX_BYTES:
            raise Undelivered("its reply is over the limit of 64 KiB of text", final=True)
    answer = None
    with suppress(ValueError, RecursionError):
        answer = json.loads(content)
    if not isinstance(answer, dict) or answer.get("text") in (None, ""):
        return None
    try:
        return NewReply(id="first", text=answer["text"], more=answer.get("more") or False)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Undelivered(f"its reply's {problem['loc'][0]} is wrong: {problem['msg']}", final=True) from None
