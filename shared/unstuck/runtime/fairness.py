"""Sharing something scarce among keys, and among one key's conversations."""

import asyncio
import heapq
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import NamedTuple

_SECONDS_A_CHARACTER = 0.005


class Claimant(NamedTuple):
    key: str | None = None
    characters: int = 0
    """The size of the turns that are being worked on."""


claimant: ContextVar[Claimant] = ContextVar("claimant")
"""Whose work the current task is doing."""


class FairQueue:
    """The key with the least under way goes next. Within a key a short turn overtakes long ones, though not for ever.

    With `never_idle_a_key`, a key that has nothing under way starts at once, even beyond the capacity.
    """

    def __init__(self, capacity: int, *, never_idle_a_key: bool = False) -> None:
        self._capacity, self._never_idle_a_key = capacity, never_idle_a_key
        self._running, self._numbers = Counter[str | None](), itertools.count()
        self._waiting = defaultdict[str | None, list[tuple[float, int, asyncio.Future[None]]]](list)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        key, characters = claimant.get(Claimant())
        admitted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        due = time.monotonic() + characters * _SECONDS_A_CHARACTER
        heapq.heappush(self._waiting[key], (due, next(self._numbers), admitted))
        self._admit()
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._running[key] -= 1
                self._admit()

    def _admit(self) -> None:
        while self._waiting:
            key = min(self._waiting, key=lambda it: (self._running[it], self._waiting[it][0][0]))
            if self._running.total() >= self._capacity and not (self._never_idle_a_key and not self._running[key]):
                return
            admitted = heapq.heappop(self._waiting[key])[2]
            if not self._waiting[key]:
                del self._waiting[key]
            if not admitted.cancelled():
                self._running[key] += 1
                admitted.set_result(None)
