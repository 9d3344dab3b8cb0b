"""Going through many logs, newest first, in slices so short that turns are not held up.

There is no index of words. So a search needs no migration, and can never find what has been erased.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from importlib.resources import files
from typing import NamedTuple

from unstuck.store.log.listing import Listed, newest
from unstuck.store.log.store import Store
from unstuck.store.redis.keys import Partition

_SCAN = files(__package__).joinpath("scan.lua").read_text()
_PAGE, _SLICE = 1000, 50


class Scanned(NamedTuple):
    listed: Listed
    last: str
    """The id of the log's last entry."""


class Scanner:
    def __init__(self, store: Store) -> None:
        self._store, self._scan = store, store.redis.register_script(_SCAN)
        self._one_at_a_time = asyncio.Lock()

    async def scan(
        self,
        index: Callable[[Partition], str],
        before: Listed | None = None,
        since: int = 0,
        words: Sequence[str] = (),
        strings: Sequence[str] = (),
    ) -> AsyncIterator[Scanned]:
        """All whose messages have the words, in any case, and whose events hold the strings. A few others come too."""
        patterns = [_pattern(it) for word in words for it in re.findall(r"\w+", word)]
        wanted = [len(patterns), *patterns, *strings]
        while page := [it for it in await newest(self._store, index, before, _PAGE) if it.at >= since]:
            for start in range(0, len(page), _SLICE):
                for found in await self._slice(page[start : start + _SLICE], wanted):
                    yield found
            before = page[-1]

    async def _slice(self, listed: Sequence[Listed], wanted: Sequence[object]) -> list[Scanned]:
        lasts: dict[Listed, str] = {}
        async with self._one_at_a_time:
            for partition in self._store.partitions:
                if own := [it for it in listed if self._store.partition(it.conversation) is partition]:
                    logs = [partition.log(it.conversation) for it in own]
                    lasts |= zip(own, await self._scan(logs, wanted), strict=True)
        return [Scanned(it, lasts[it]) for it in listed if lasts[it]]


def _pattern(word: str) -> bytes:
    """Lua knows only bytes, so each byte of a letter is a class of those that its upper and lower case have there."""
    classes = []
    for letter in word:
        size = len(letter.encode())
        forms = [it.encode() for it in (letter, letter.lower(), letter.upper()) if len(it.encode()) == size]
        classes += [b"[%b]" % bytes(set(alike)) for alike in zip(*forms, strict=True)]
    return b"".join(classes)
