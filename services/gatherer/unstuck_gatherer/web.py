"""Fetching from the operator's hosts, and nowhere else."""

import asyncio
import re
import ssl
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from html.parser import HTMLParser

import httpx

from unstuck.contract.values.gathering import Refusal
from unstuck.errors import UnstuckError
from unstuck_gatherer.reads import SECONDS, Content, Unreadable, as_text

MAX_BYTES = 8 * 2**20
_MAX_HTML = 2**20
_MAX_REDIRECTS = 3
_PORTS = {"http": 80, "https": 443}
_UNSEEN = {"script", "style", "template", "svg", "noscript"}
_INLINE = {"a", "b", "code", "em", "i", "small", "span", "strong", "time", "u"}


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
    with suppress(LookupError, ValueError):
        body = body.decode(response.charset_encoding or "utf-8").encode()
    text = await asyncio.to_thread(as_text, body)
    is_page = "html" in response.headers.get("content-type", "")
    return Content(await asyncio.to_thread(_page_text, text[:_MAX_HTML]) if is_page else text)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen = 0
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._mark(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._mark(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(data if self._preformatted else re.sub(r"\s+", " ", data))

    def _mark(self, tag: str, depth: int) -> None:
        self._unseen = max(0, self._unseen + depth * (tag in _UNSEEN))
        self._preformatted = depth > 0 if tag == "pre" else self._preformatted
        self.parts.append("" if tag in _INLINE else " " if tag in ("td", "th") else "\n")


def _page_text(html: str) -> str:
    page = _Page()
    with suppress(AssertionError):  # how the parser gives up on a malformed declaration
        page.feed(html + "<br>")
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(page.parts).split("\n"))))


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(f"any://{entry}")
        if url.host and not re.search(r"[/@*?#\s]", entry):
            return url.host, url.port
    raise UnstuckError(f"gather.hosts names {entry}, which is not a host or host:port.")


@cache
def _trusted() -> ssl.SSLContext:
    return ssl.create_default_context()
