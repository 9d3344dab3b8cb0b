"""Which services are running on a store. Only readiness depends on this, never correctness."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from redis.exceptions import RedisError

from unstuck.runtime.tasks import background
from unstuck.store.redis.connection import RedisClient
from unstuck.store.redis.keys import ALIVE

_ALIVE = """
local now = tonumber(redis.call('TIME')[1])
if ARGV[1] then
  redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 1)
  redis.call('ZADD', KEYS[1], now + 5, ARGV[1])
end
return redis.call('ZRANGE', KEYS[1], now, '+inf', 'BYSCORE')
"""


@asynccontextmanager
async def present(redis: RedisClient, service: str) -> AsyncIterator[None]:
    member = f"{service}:{secrets.token_hex(6)}"

    async def keep_saying_so() -> None:
        while True:
            await asyncio.sleep(1)
            with suppress(RedisError):
                await redis.eval(_ALIVE, 1, ALIVE, member)

    await redis.eval(_ALIVE, 1, ALIVE, member)
    try:
        async with background(keep_saying_so()):
            yield
    finally:
        with suppress(RedisError):
            await redis.zrem(ALIVE, member)


async def running_services(redis: RedisClient) -> set[str]:
    return {member.partition(":")[0] for member in await redis.eval(_ALIVE, 1, ALIVE)}
