"""Fetching from the operator's hosts, and nowhere else."""

import asyncio
import re
import ssl
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import httpx
import inscriptis

from unstuck.contract.values.gathering import Refusal
from unstuck.errors import UnstuckError
from unstuck_gatherer.reads import SECONDS, Content, Unreadable, content_of

MAX_BYTES = 8 * 2**20
_MAX_HTML = 2**20
_MAX_REDIRECTS = 3
_PORTS = {"http": 80, "https": 443}


class Web:
    def __init__(self, hosts: Sequence[str]) -> None:
        self._allowed = set(map(_host_and_port, hosts))

    async def fetch(self, written: str) -> Content:
        try:
            async with asyncio.timeout(SECONDS):
                return await self._followed(httpx.URL(written))
        except (TimeoutError, httpx.TimeoutException):
            raise Unreadable(Refusal.TOO_SLOW) from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, zlib.error):
            raise Unreadable(Refusal.NOT_FOUND) from None

    async def _followed(self, url: httpx.URL) -> Content:
        for _ in range(_MAX_REDIRECTS + 1):
            port = url.port or _PORTS.get(url.scheme)
            if (
                url.scheme not in _PORTS
                or url.userinfo
                or self._allowed.isdisjoint({(url.host, None), (url.host, port)})
            ):
                raise Unreadable(Refusal.NOT_ALLOWED)
            # A client for each request carries no cookie, proxy or credential from anywhere else.
            async with (
                httpx.AsyncClient(trust_env=False, verify=_trusted(), timeout=SECONDS) as http,
                http.stream("GET", url, headers={"accept-encoding": "gzip"}) as response,
            ):
                if not response.has_redirect_location:
                    return await _content(response.raise_for_status())
                url = url.join(response.headers["location"])
        raise Unreadable(Refusal.NOT_FOUND)


async def _content(response: httpx.Response) -> Content:
    raw = bytearray()
    async for chunk in response.aiter_raw():
        raw += chunk
        if len(raw) >= MAX_BYTES:
            break
    zipped = response.headers.get("content-encoding") == "gzip"
    body = zlib.decompressobj(31).decompress(raw, MAX_BYTES) if zipped else bytes(raw[:MAX_BYTES])
    content = await asyncio.to_thread(content_of, body)
    if "html" not in response.headers.get("content-type", ""):
        return content
    page = await asyncio.to_thread(inscriptis.get_text, content.text[:_MAX_HTML])
    return Content("\n".join(" ".join(line.split()) for line in page.splitlines() if line.strip()))


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(f"any://{entry}")
        if url.host and not re.search(r"[/@*?#\s]", entry):
            return url.host, url.port
    raise UnstuckError(f"gather.hosts names {entry}, which is not a host or host:port.")


@cache
def _trusted() -> ssl.SSLContext:
    return ssl.create_default_context()
