"""Waiting until replicas hold what a master has taken, so that a fail-over cannot lose it."""

import logging
import math
import time
from collections.abc import Sequence
from typing import Any

from redis.asyncio import RedisCluster
from redis.exceptions import RedisClusterException, RedisError

from unstuck.store.redis.batching import Batched
from unstuck.store.redis.connection import RedisClient
from unstuck.store.redis.keys import Partition

logger = logging.getLogger(__name__)

WAIT_MS = 1000
LOOK_SECONDS = 2.0
"""How often a master with no replica is asked whether it has one now."""
PATIENCE_SECONDS = 60.0
"""How long a master that has lost its replica is not trusted. If it was cut off, it is replaced well within this."""

# WAIT counts only the writes of its own connection, so the script makes one that follows all that came before it.
_HOLDS = """#!lua flags=allow-oom
local about = redis.pcall('INFO', 'replication')
about = type(about) == 'string' and about or ''
local found = {string.match(about, 'master_replid:(%x+)') or '', string.find(about, 'state=online') and 1 or 0,
  string.find(about, 'master_replid2:0*[1-9a-f]') and 1 or 0}
redis.call('INCR', KEYS[1])
for at = 2, #KEYS do found[at + 2] = #redis.call('XRANGE', KEYS[at], ARGV[at - 1], ARGV[at - 1]) end
return found
"""


class NotReplicated(RedisError):
    """It is a RedisError because waiting mends it, and it is no fault of the work in hand."""


class Replicas:
    """Those of one partition's master. With `wanted` None, one is waited for wherever there is one."""

    def __init__(self, redis: RedisClient, partition: Partition, wanted: int | None) -> None:
        self._redis, self._marker, self._wanted = redis, partition.replicated, wanted
        self._batched = Batched(self._hold_all)
        self._master, self._had_one_at, self._looked_at = "", -math.inf, -math.inf

    async def hold(self, log: str, entry: str) -> None:
        alone = self._wanted is None and not self._is_expected and time.monotonic() - self._looked_at < LOOK_SECONDS
        if not (self._wanted == 0 or alone or await self._batched((log, entry), 300)):
            raise NotReplicated("it has not reached a replica")

    @property
    def _is_expected(self) -> bool:
        return time.monotonic() - self._had_one_at < PATIENCE_SECONDS

    async def _hold_all(self, entries: list[tuple[str, str]]) -> Sequence[bool]:
        wanted = self._wanted or int(self._is_expected)
        (master, connected, promoted, *held), acknowledged = await self._ask(entries, wanted)
        now = time.monotonic()
        # A promoted master is asked every time, since a write that is still to be acknowledged may be on the old one.
        self._looked_at = -math.inf if promoted else now
        # A master that has just been promoted has no replica until the old one is back, and must serve meanwhile.
        if connected or master != self._master:
            self._master, self._had_one_at = master, now if connected else -math.inf
        if self._wanted is None and self._is_expected and not wanted:
            return await self._hold_all(entries)
        enough = acknowledged >= (self._wanted or int(self._is_expected))
        if not enough:
            logger.warning("No replica has confirmed a write, so it is not acknowledged.")
        return [enough and bool(each) for each in held]

    async def _ask(self, entries: list[tuple[str, str]], wanted: int) -> list[Any]:
        logs, ids = zip(*entries, strict=True)
        try:
            cluster = isinstance(self._redis, RedisCluster)
            node = {"target_nodes": self._redis.get_node_from_key(self._marker)} if cluster else {}
            pipeline = self._redis.pipeline(transaction=False)
            pipeline.execute_command("EVAL", _HOLDS, 1 + len(logs), self._marker, *logs, *ids, **node)
            if wanted:
                pipeline.execute_command("WAIT", wanted, WAIT_MS, **node)
            return [*await pipeline.execute(), 0][:2]
        except RedisClusterException as error:
            raise NotReplicated(str(error)) from error
