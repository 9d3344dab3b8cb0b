"""Downloading a message's text files. The bot's token goes only to Slack."""

import asyncio
from contextlib import suppress

import httpx
from tenacity import AsyncRetrying, RetryError, retry_if_exception_type, stop_after_attempt, wait_incrementing

from unstuck.runtime.retrying import as_asked_or
from unstuck.sdk.requests import ATTACHMENT_LIMIT, Attachment
from unstuck.text.decoding import as_text
from unstuck_slack.messages import BY_ID, name_and_address
from unstuck_slack.workspace import SlackBusy, SlackRefused, Workspace, answer_to

_SLACK_HOSTS = (".slack.com", ".slack-gov.com")
_SECONDS = 20


async def download(http: httpx.AsyncClient, workspace: Workspace, name: str, address: str) -> Attachment | str:
    """The file, or its name if it cannot be read."""
    with suppress(RetryError, ValueError, httpx.InvalidURL, SlackRefused):
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type((httpx.HTTPError, TimeoutError, SlackBusy)),
            wait=as_asked_or(wait_incrementing(1, 2)),
            stop=stop_after_attempt(3),
        ):
            with attempt:
                async with asyncio.timeout(_SECONDS):
                    if address.startswith(BY_ID):
                        about = await answer_to(workspace.client.files_info(file=address.removeprefix(BY_ID)))
                        name, address = name_and_address(about["file"])
                    return await _attempt(http, workspace, name, httpx.URL(address)) or name
    return name


async def _attempt(http: httpx.AsyncClient, workspace: Workspace, name: str, url: httpx.URL) -> Attachment | None:
    api = httpx.URL(workspace.client.base_url)
    if (url.scheme, url.netloc) != (api.scheme, api.netloc) and not (
        url.scheme == "https" and url.host.endswith(_SLACK_HOSTS)
    ):
        return None
    raw = bytearray()
    async with http.stream("GET", url, headers={"authorization": f"Bearer {workspace.token}"}) as response:
        if response.is_server_error or response.status_code == 429:
            response.raise_for_status()
        # Without the files:read scope, Slack redirects to its sign-in page.
        if not response.is_success:
            return None
        async for chunk in response.aiter_bytes():
            raw += chunk
            if len(raw) > ATTACHMENT_LIMIT:
                return None
    text = as_text(bytes(raw))
    return None if text is None else Attachment(name=name, text=text)
