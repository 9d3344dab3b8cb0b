"""Conversations by time, newest first, across partitions."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from unstuck.store.log.store import Store
from unstuck.store.redis.keys import Partition


@dataclass(frozen=True, order=True, slots=True)
class Listed:
    at: int
    conversation: str


async def newest(store: Store, index: Callable[[Partition], str], before: Listed | None, most: int) -> list[Listed]:
    found: list[Listed] = []
    for partition in store.partitions:
        key = index(partition)
        # Several conversations can share the cursor's millisecond.
        ties = await store.redis.zcount(key, before.at, before.at) if before else 0
        rows = await store.redis.zrevrangebyscore(key, before.at if before else "+inf", "-inf", 0, most + ties, True)
        found += [Listed(int(at), conversation) for conversation, at in rows]
    return sorted((each for each in found if before is None or each < before), reverse=True)[:most]


async def since(store: Store, first: int = 0, last: int | str = "+inf") -> AsyncIterator[str]:
    """Conversations that last changed between two times. One that changes meanwhile may come twice."""
    for partition in store.partitions:
        async for conversation in changed_in(store, partition, first, last):
            yield conversation


async def changed_in(store: Store, partition: Partition, first: int, last: int | str) -> AsyncIterator[str]:
    after: int | str = first
    while rows := await store.redis.zrangebyscore(partition.by_time, after, last, 0, 500, withscores=True):
        edge = int(rows[-1][1])
        ties = await store.redis.zrangebyscore(partition.by_time, edge, edge)
        for conversation in dict.fromkeys([*(name for name, _ in rows), *ties]):
            yield conversation
        after = f"({edge}"
