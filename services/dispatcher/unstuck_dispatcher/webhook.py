"""One attempt at a webhook: a CloudEvent, signed as Standard Webhooks says."""

import asyncio
import json
import random
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

import httpx
from pydantic import ValidationError
from standardwebhooks.webhooks import Webhook

from unstuck.sdk.dispatch import Dispatch
from unstuck.sdk.requests import NewReply
from unstuck.settings import DeliverySettings, WebhookSettings
from unstuck.telemetry.traces import traceparent
from unstuck_dispatcher.envelope import dispatch_event

MAX_ATTEMPTS = 7
FIRST_PAUSE = 0.5
MAX_IN_FLIGHT = 64
"""For one skill or one key, so that a slow one cannot take every slot."""
_MAX_BYTES = 2**20


@dataclass
class Undelivered(Exception):
    cause: str
    final: bool = False
    retry_after: float = 0
    attempted: bool = True
    told: str = ""
    """What the person is to hear, where the usual notice would not be true."""


class InFlight(Counter[str]):
    @contextmanager
    def slot(self, name: str) -> Iterator[None]:
        if self[name] >= MAX_IN_FLIGHT:
            raise Undelivered("it has too many in hand", retry_after=2, attempted=False)
        self[name] += 1
        try:
            yield
        finally:
            self[name] -= 1


def pause_after(attempts: int, failure: Undelivered) -> float | None:
    """Seconds until the next attempt. None where there is to be none."""
    if failure.final or attempts >= MAX_ATTEMPTS:
        return None
    return max(failure.retry_after, FIRST_PAUSE * 2.0 ** (attempts - 1) * random.uniform(0.8, 1))


async def post(http: httpx.AsyncClient, delivery: DeliverySettings, dispatch: Dispatch) -> NewReply | None:
    """The reply, or None where the skill has accepted the dispatch and will reply later."""
    url = (delivery.url or "").replace("{skill}", quote(dispatch.skill, safe=""))
    target = delivery.model_copy(update={"url": url, "timeout": min(delivery.timeout, delivery.deadline)})
    async with posted(http, target, dispatch.id, dispatch_event(dispatch)) as response:
        return None if response.status_code == 202 else await _reply(response)


@asynccontextmanager
async def posted(
    http: httpx.AsyncClient, to: WebhookSettings, event_id: str, body: str
) -> AsyncIterator[httpx.Response]:
    """The response, if it is a success. Its body is read within the same time limit."""
    now, headers = datetime.now(UTC), httpx.Headers(to.plain_headers)
    headers.update({"content-type": "application/cloudevents+json", "accept-encoding": "identity"})
    headers.update({"webhook-id": event_id, "webhook-timestamp": str(int(now.timestamp()))})
    if to.secret:
        signatures = (Webhook(secret.get_secret_value()).sign(event_id, now, body) for secret in to.secret)
        headers["webhook-signature"] = " ".join(signatures)
    if parent := traceparent():
        headers["traceparent"] = parent
    try:
        async with (
            asyncio.timeout(to.timeout),
            http.stream("POST", to.url or "", content=body, headers=headers) as response,
        ):
            if not response.is_success:
                wait = response.headers.get("retry-after", "")
                status = response.status_code
                raise Undelivered(f"it answered {status}", status == 410, min(60, int(wait)) if wait.isdecimal() else 0)
            yield response
    except TimeoutError:
        raise Undelivered(f"it did not answer within {to.timeout:g} s") from None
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
