"""Following every log from the side. No turn waits for the observer, and nothing that it writes is ever folded."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cachetools import LRUCache
from redis.exceptions import RedisError

from unstuck.runtime.presence import present
from unstuck.runtime.tasks import background
from unstuck.settings import Settings
from unstuck.store.audit import Audit, AuditRow, head_of
from unstuck.store.log.entries import StoredEvent
from unstuck.store.log.feed import Feed
from unstuck.store.log.listing import since
from unstuck.store.log.store import Store
from unstuck.store.redis import keys
from unstuck.telemetry import metrics
from unstuck_observer.targets import Moment, rows_at

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 30
_KEPT = 256
_MAX_DUE = 10_000


class Observer:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._declared, self._audit = store, settings.observe, Audit(store, settings.audit_key)
        self._due: dict[str, None] = {}
        self._woken = asyncio.Event()
        self._kept = LRUCache[str, tuple[str, StoredEvent | None, Moment]](_KEPT)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if not self._declared:
            yield
            return
        feed = Feed(self._store)
        with feed.listening(self._notice):
            async with feed.running(), present(self._store.redis, "observer"):
                async with background(self._follow, self._keep_sweeping):
                    yield
                with suppress(TimeoutError, RedisError):
                    async with asyncio.timeout(3):
                        await self._sweep()

    def _notice(self, conversation: str, _last: str) -> None:
        if len(self._due) < _MAX_DUE:  # the sweep finds the rest
            self._due[conversation] = None
            self._woken.set()

    async def _follow(self) -> None:
        while await self._woken.wait():
            await asyncio.sleep(0.05)  # one turn's events come close together
            self._woken.clear()
            due, self._due = self._due, {}
            for conversation in due:
                with suppress(RedisError):
                    await self._observe(conversation)

    async def _keep_sweeping(self) -> None:
        while True:
            with suppress(RedisError):
                await self._sweep()
            await asyncio.sleep(SWEEP_SECONDS)

    async def _sweep(self) -> None:
        """Catch up on whatever changed since the last complete sweep, however long ago that was."""
        redis = self._store.redis
        began, last = time.time_ns() // 10**6, int(await redis.get(keys.OBSERVED) or 0)
        async for conversation in since(self._store, last):
            await self._observe(conversation)
        await redis.set(keys.OBSERVED, began - 5000)  # room for clocks that differ

    async def _observe(self, conversation: str) -> None:
        try:
            while await self._observe_a_page(conversation):
                pass
        except Exception as error:
            if isinstance(error, RedisError) and not str(error).startswith(("WRONGTYPE", "The ID")):
                raise
            metrics.OBSERVATIONS.labels("failed").inc()
            logger.warning("%s could not be observed: %s.", conversation, type(error).__name__)

    async def _observe_a_page(self, conversation: str) -> bool:
        """Whether there may be more."""
        incarnation, read, moment = self._kept.pop(conversation, ("", None, Moment(conversation)))
        stored = await self._audit.stored_head(conversation)
        observed = head_of(stored).position
        after, last = (read.position, read.id) if read else (0, "")
        current, entries, follows = await self._store.page(conversation, incarnation, after, last, 100)
        if not follows:
            read, moment = None, Moment(conversation)
        new, rows = [entry for entry in entries if entry.position > observed], list[AuditRow]()
        for entry in entries:
            if event := entry.event():
                moment.advance(event)
                rows += rows_at(moment, entry, self._declared) if entry.position > observed else ()
            await asyncio.sleep(0)  # turns in this process come first
        if new and not await self._audit.extend(conversation, stored, new, rows):
            return True
        for row in rows:
            metrics.OBSERVATIONS.labels("failed" if row.type == "Failure" else "observed").inc()
        if current:
            self._kept[conversation] = (current, entries[-1] if entries else read, moment)
        return len(entries) == 100
