"""Running the local judge's work off the event loop, shared fairly among keys."""

import asyncio
import os
from collections.abc import Callable
from typing import TypeVar

from unstuck.runtime.fairness import FairQueue

T = TypeVar("T")


class Threads:
    def __init__(self) -> None:
        # One more than the cores keeps them busy while a thread waits for the interpreter's lock.
        self._queue = FairQueue(min(os.cpu_count() or 1, 8) + 1, never_idle_a_key=True)

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        async with self._queue.turn():
            return await asyncio.to_thread(work, *arguments)
