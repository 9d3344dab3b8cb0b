"""Finding work that is due and has lost its pointer, as it can at a worker of the first release, and waking it."""

import asyncio
import logging
from collections.abc import Sequence

from redis.exceptions import RedisError

from unstuck.errors import UnstuckError
from unstuck.store.log.listing import changed_in
from unstuck.store.log.store import Store
from unstuck.store.redis.keys import Partition

logger = logging.getLogger(__name__)

QUIET_SECONDS = 15.0
"""How long a conversation must be unchanged before it is looked at, and how often the look is made."""
FOUND = "Work had lost its pointer, and was woken again"


async def keep_waking_stranded(store: Store, services: Sequence[str]) -> None:
    reached: dict[Partition, int] = {}
    while services:
        try:
            seconds, microseconds = await store.redis.time()
            for partition in store.partitions:
                if partition not in reached or await store.redis.zcount(partition.by_time, reached[partition], "+inf"):
                    now = seconds * 1000 + microseconds // 1000
                    reached[partition] = await _look_through(store, partition, services, now)
        except RedisError as error:
            logger.debug("The look for stranded work is put off: %s", error)
        await asyncio.sleep(QUIET_SECONDS)


async def _look_through(store: Store, partition: Partition, services: Sequence[str], now: int) -> int:
    """Returns the time at which the next look begins. It is kept in Redis too, for other replicas and for a restart.

    A conversation that last changed before the oldest entry in the inboxes should have nothing due to these services.
    """
    redis, quiet = store.redis, int(QUIET_SECONDS * 1000)
    marks = await redis.hmget(partition.looked_through, services)
    first = min(int(mark or now - 2 * quiet) for mark in marks)
    oldest = [id_ for each in services for id_, _ in await redis.xrange(partition.inbox(each), count=1)]
    last = min([now, *(int(id_.partition("-")[0]) for id_ in oldest)]) - quiet
    async for conversation in changed_in(store, partition, first, last):
        try:
            await _wake_due(store, conversation, services, last)
        except (UnstuckError, ValueError) as error:
            logger.warning("%s cannot be read: %s", conversation, type(error).__name__)
    reached = max(first, last + 1)
    await redis.hset(partition.looked_through, mapping=dict.fromkeys(services, reached))
    return reached


async def _wake_due(store: Store, conversation: str, services: Sequence[str], last: int) -> None:
    log = await store.load(conversation)
    lanes = {(move.service, move.lane) for move in log.due if move.service in services}
    # One that has changed since it was listed has new pointers.
    if lanes and (await store.redis.zscore(store.partition(conversation).by_time, conversation) or 0) <= last:
        for service, lane in lanes:
            command, inbox, pointer = store.wake(log, service, lane)
            await store.redis.execute_command(command, inbox, *pointer)
            logger.warning("%s: the %s, in %s.", FOUND, service, conversation)
