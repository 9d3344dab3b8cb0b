"""The workspace that the app is installed in, and the calls that are made to it."""

import logging
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from unstuck.contract.events import Address
from unstuck.errors import UnstuckError
from unstuck.runtime.retrying import as_asked_or
from unstuck.settings import SlackSettings

logger = logging.getLogger(__name__)

FAULTS = (SlackApiError, aiohttp.ClientError, TimeoutError)
_PASSING = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_LONGEST_PAUSE = 30.0
_PAGE = 200
_CLOCK_SKEW = 300
"""Seconds by which our clock may be ahead of Slack's."""


class SlackRefused(Exception):
    """Slack will give the same answer however often it is asked."""


@dataclass
class SlackBusy(Exception):
    """A rate limit or an outage, which may pass."""

    cause: str
    retry_after: int


@dataclass(frozen=True)
class Workspace:
    client: AsyncWebClient
    token: str
    team: str
    user: str
    bot: str | None
    url: str

    @classmethod
    async def of(cls, settings: SlackSettings, session: aiohttp.ClientSession) -> Self:
        token, client = settings.bot_token.get_secret_value(), client_for(settings, session)
        try:
            me = await client.auth_test()
        except FAULTS as error:
            raise UnstuckError(
                f"Slack at {settings.api_url} cannot be used ({cause_of(error)}). Check slack.bot_token."
            ) from None
        url = str(me.get("url") or "https://slack.com").rstrip("/")
        return cls(client, token, str(me.get("team_id")), str(me.get("user_id")), me.get("bot_id"), url)

    def conversation(self, address: Address) -> str:
        return ":".join(filter(None, ("slack", self.team, address.channel, address.thread)))

    def link(self, address: Address, ts: str) -> str:
        within = f"?thread_ts={address.thread}&cid={address.channel}" if address.thread not in (None, ts) else ""
        return f"{self.url}/archives/{address.channel}/p{ts.replace('.', '')}{within}"

    async def post(self, address: Address, message: Mapping[str, Any], mark: str, since: int, *, unsure: bool) -> str:
        """The post's `ts`. A rate limit or an outage is waited out, however long it lasts.

        Slack has no idempotency key. So the post carries `mark`, and is looked for whenever an attempt made after
        `since`, in seconds since 1970, may have got through.
        """
        first, *rest = message["blocks"]
        marked = {**message, "blocks": [{**first, "block_id": mark}, *rest], "thread_ts": address.thread}
        async for attempt in _patiently():
            with attempt:
                if unsure and (found := await self._find(address, mark, since)):
                    return found
                try:
                    posted = await answer_to(
                        self.client.chat_postMessage(
                            channel=address.channel, unfurl_links=False, unfurl_media=False, **marked
                        )
                    )
                except SlackBusy as busy:
                    unsure = busy.cause not in ("ratelimited", "rate_limited")
                    raise
        return str(posted["ts"])

    async def messages(
        self, address: Address, oldest: int | None = None, *, patient: bool = False
    ) -> AsyncIterator[dict[str, Any]]:
        """A thread's messages from its start, or those of a main line. Only a patient reader waits out a limit."""
        method, cursor = "conversations.replies" if address.thread else "conversations.history", None

        async def read() -> AsyncSlackResponse:
            asked = {"channel": address.channel, "ts": address.thread, "oldest": oldest, "cursor": cursor}
            return await answer_to(self.client.api_call(method, http_verb="GET", params=asked | {"limit": _PAGE}))

        while cursor != "":
            page: AsyncSlackResponse = await (_patiently()(read) if patient else read())
            for message in page["messages"] or ():
                yield message
            cursor = (page["response_metadata"] or {}).get("next_cursor") or ""

    async def _find(self, address: Address, mark: str, since: int) -> str | None:
        try:
            async for message in self.messages(address, since - _CLOCK_SKEW, patient=True):
                if any(block.get("block_id") == mark for block in message.get("blocks") or ()):
                    return str(message["ts"])
        except SlackRefused as refusal:
            logger.warning("Slack would not show whether it has a post (%s), so it may appear twice.", refusal)
        return None

    async def react(self, channel: str, ts: str, *, on: bool) -> None:
        with suppress(*FAULTS):
            change = self.client.reactions_add if on else self.client.reactions_remove
            await change(channel=channel, timestamp=ts, name="eyes")


def client_for(settings: SlackSettings, session: aiohttp.ClientSession) -> AsyncWebClient:
    url = settings.api_url.rstrip("/") + "/"
    return AsyncWebClient(settings.bot_token.get_secret_value(), url, session=session, retry_handlers=[])


async def answer_to(call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    """Every fault is raised as either `SlackRefused` or `SlackBusy`."""
    try:
        return await call
    except FAULTS as error:
        cause, asked = cause_of(error), ""
        if isinstance(error, SlackApiError):
            asked = header(error.response, "retry-after") or ""
            if not (asked or cause in _PASSING or cause.startswith("HTTP")):
                raise SlackRefused(cause) from None
        raise SlackBusy(cause, int(asked) if asked.isdecimal() else 0) from None


def header(response: AsyncSlackResponse, name: str) -> str | None:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), None)


def _patiently() -> AsyncRetrying:
    return AsyncRetrying(
        retry=retry_if_exception_type(SlackBusy),
        wait=as_asked_or(wait_exponential(0.5, max=_LONGEST_PAUSE)),
        before_sleep=lambda state: logger.warning(
            "Trying Slack again: %r", state.outcome and state.outcome.exception()
        ),
    )


def cause_of(error: Exception) -> str:
    """Slack's code for it. The error's own text holds the whole response."""
    if not isinstance(error, SlackApiError):
        return type(error).__name__
    status, data = getattr(error.response, "status_code", 502), getattr(error.response, "data", None)
    return str(data["error"]) if status < 500 and isinstance(data, dict) and "error" in data else f"HTTP {status}"
