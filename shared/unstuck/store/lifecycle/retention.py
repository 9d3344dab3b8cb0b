"""Erasing conversations that have been idle for the retention period, and scrubbing what erasing left on disk."""

import asyncio
import logging
import time
from datetime import timedelta

from redis.exceptions import RedisError

from unstuck.errors import UnstuckError
from unstuck.store.lifecycle.erase import expire, scrub
from unstuck.store.log.listing import since
from unstuck.store.log.store import Store

logger = logging.getLogger(__name__)


async def enforce_retention(store: Store, retention: timedelta | None) -> None:
    seconds = retention.total_seconds() if retention else None
    while True:
        try:
            if seconds:
                await _expire_idle(store, int((time.time() - seconds) * 1000))
            await scrub(store)
        except (RedisError, UnstuckError) as error:
            logger.warning("Erasing is put off: %s", error)
        await asyncio.sleep(min(600, seconds / 4) if seconds else 600)


async def _expire_idle(store: Store, idle_since: int) -> None:
    async for conversation in since(store, 0, idle_since):
        try:
            await expire(store, conversation, idle_since)
        except (UnstuckError, ValueError) as error:
            logger.warning("%s cannot be read, and is kept: %s", conversation, type(error).__name__)
