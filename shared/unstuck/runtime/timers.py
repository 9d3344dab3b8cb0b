"""Work for later. A timer is in Redis, and so outlives the process that set it."""

import asyncio
import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress

from redis.exceptions import RedisError

from unstuck.runtime.tasks import rest
from unstuck.store.log.store import Store, Write

LOOK_SECONDS = 5.0
"""How often it looks for the timers that other processes have set."""
_SOON = 0.05
_FIRE = """
for _, timer in ipairs(redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, 500)) do
  redis.call('XADD', KEYS[2], '*', unpack(cjson.decode(timer)))
  redis.call('ZREM', KEYS[1], timer)
end
"""


class Timers:
    """When one is due, its fields go to the service's inbox."""

    def __init__(self, store: Store, service: str) -> None:
        self._store, self._service = store, service
        self._woken, self._fire = asyncio.Event(), store.redis.register_script(_FIRE)
        self._brisk_until = 0.0

    def set(self, conversation: str, seconds: float, **fields: str) -> Write:
        """The write that sets it for `seconds` from now, unless it is set already."""
        if seconds < LOOK_SECONDS:
            self._brisk_until = time.time() + 1  # The write has yet to be made.
            self._woken.set()
        return ("ZADD", self._key(conversation), ["NX", time.time() + seconds, _timer(conversation, fields)])

    def cancel(self, conversation: str, **fields: str) -> Write:
        return ("ZREM", self._key(conversation), [_timer(conversation, fields)])

    async def keep_firing(self) -> None:
        while True:
            earliest = math.inf
            for partition in self._store.partitions:
                timers = partition.timers(self._service)
                with suppress(RedisError):
                    for _, due in await self._store.redis.zrange(timers, 0, 0, withscores=True):
                        earliest = min(earliest, due)
                        if due <= time.time():
                            await self._fire([timers, partition.inbox(self._service)], [time.time()])
            await asyncio.sleep(_SOON)
            if time.time() > self._brisk_until:
                await rest(min(earliest - time.time(), LOOK_SECONDS), self._woken)

    def _key(self, conversation: str) -> str:
        return self._store.partition(conversation).timers(self._service)


def _timer(conversation: str, fields: Mapping[str, str]) -> str:
    return json.dumps(["conversation", conversation, *(part for item in sorted(fields.items()) for part in item)])
