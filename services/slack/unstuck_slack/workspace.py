"""The workspace that the app is installed in, and the calls that are made to it."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from tenacity import retry, retry_if_exception_type, wait_exponential

from unstuck.contract.events import Address
from unstuck.errors import UnstuckError
from unstuck.runtime.retrying import as_asked_or
from unstuck.settings import SlackSettings

logger = logging.getLogger(__name__)

FAULTS = (SlackApiError, aiohttp.ClientError, TimeoutError)
_PASSING = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_LONGEST_PAUSE = 30.0


class SlackRefused(Exception):
    """Slack will give the same answer however often it is asked."""


@dataclass
class _SlackBusy(Exception):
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
        token = settings.bot_token.get_secret_value()
        client = AsyncWebClient(token, settings.api_url.rstrip("/") + "/", session=session, retry_handlers=[])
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

    @retry(retry=retry_if_exception_type(_SlackBusy), wait=as_asked_or(wait_exponential(0.5, max=_LONGEST_PAUSE)))
    async def post(self, address: Address, **message: Any) -> str:
        """The post's `ts`. A rate limit or an outage is waited out, however long it lasts."""
        try:
            posted = await self.client.chat_postMessage(
                channel=address.channel, thread_ts=address.thread, unfurl_links=False, unfurl_media=False, **message
            )
        except FAULTS as error:
            cause, asked = cause_of(error), ""
            if isinstance(error, SlackApiError):
                asked = {name.lower(): value for name, value in error.response.headers.items()}.get("retry-after", "")
                if not (asked or cause in _PASSING or cause.startswith("HTTP")):
                    raise SlackRefused(cause) from None
            logger.warning("Slack did not take a post (%s). Trying again.", cause)
            raise _SlackBusy(int(asked) if asked.isdecimal() else 0) from None
        return str(posted["ts"])

    async def react(self, channel: str, ts: str, *, on: bool) -> None:
        with suppress(*FAULTS):
            change = self.client.reactions_add if on else self.client.reactions_remove
            await change(channel=channel, timestamp=ts, name="eyes")


def cause_of(error: Exception) -> str:
    """Slack's code for it. The error's own text holds the whole response."""
    if not isinstance(error, SlackApiError):
        return type(error).__name__
    status, data = getattr(error.response, "status_code", 502), getattr(error.response, "data", None)
    return str(data["error"]) if status < 500 and isinstance(data, dict) and "error" in data else f"HTTP {status}"
