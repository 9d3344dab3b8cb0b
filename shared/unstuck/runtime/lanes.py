"""Handling the pointers of one lane one at a time."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from unstuck.runtime.consumer import InboxMessage


class Lanes:
    """Of the pointers that wait for a lane, only the newest keeps waiting, so a burst cannot use up the handlers.

    It must be the newest. An older one may have been delivered twice, and finished elsewhere before this work came.
    """

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._waiting: dict[Hashable, tuple[tuple[int, ...], asyncio.Timeout]] = {}

    def is_free(self, lane: Hashable) -> bool:
        return not ((lock := self._locks.get(lane)) and lock.locked())

    @asynccontextmanager
    async def entered(self, lane: Hashable, pointer: InboxMessage) -> AsyncIterator[bool]:
        """Yields whether the lane is this pointer's. If it is not, a newer pointer will see to its work."""
        lock = self._locks.setdefault(lane, asyncio.Lock())
        held = await (self._wait(lock, (lane, pointer.master), pointer) if lock.locked() else lock.acquire())
        try:
            yield held
        finally:
            if held:
                lock.release()

    async def _wait(self, lock: asyncio.Lock, queue: Hashable, pointer: InboxMessage) -> bool:
        order, other = tuple(map(int, pointer.id.split("-"))), self._waiting.get(queue)
        if other and other[0] > order:
            return False
        if other and other[0] < order:
            other[1].reschedule(0)
        try:
            async with asyncio.timeout(None) as wait:
                self._waiting[queue] = (order, wait)
                return await lock.acquire()
        except TimeoutError:
            return False
        finally:
            if self._waiting.get(queue) == (order, wait):
                del self._waiting[queue]
