"""Reaching Redis, and agreeing with it on the store's format."""

import re
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff
from redis.exceptions import RedisError

from unstuck.errors import Unavailable, UnstuckError
from unstuck.store import keys

BLOCK_MS = 2000
"""How long a blocking read waits: well under the socket's time-out."""

Client = Any
"""A redis-py asyncio client. Its own annotations leave every reply a union of all replies."""

_CREATE = """
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'format', ARGV[1], 'hash', ARGV[2], 'partitions', ARGV[3])
end
return redis.call('HMGET', KEYS[1], 'format', 'hash', 'partitions')
"""


async def connect(url: str) -> tuple[Client, int]:
    """A client and the store's partition count. An empty Redis becomes a store."""
    client = _client(url)
    try:
        version, function, partitions = await client.eval(_CREATE, 1, keys.STORE, keys.FORMAT, keys.HASH, 1)
    except (RedisError, OSError) as error:
        await client.aclose()
        raise Unavailable(
            f"Redis at {without_password(url)} cannot be used: {str(error).rstrip('.')}. "
            "Check that it runs and that the address is right, or leave `redis` unset to use the embedded server."
        ) from None
    if int(version) > keys.FORMAT or function != keys.HASH:
        await client.aclose()
        raise UnstuckError(
            f"The store at {without_password(url)} is in format {version}, which is newer than this version of "
            f"Unstuck reads ({keys.FORMAT}). Upgrade Unstuck."
        )
    return client, int(partitions)


def without_password(url: str) -> str:
    return re.sub(r"(?<=password=)[^&]*|(?<=//).*(?=@)", "***", url)


def _client(url: str) -> Client:
    try:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=96,
            timeout=10,
            protocol=2,
            decode_responses=True,
            encoding_errors="replace",
            socket_connect_timeout=2,
            socket_timeout=5,
            # One retry replaces a connection that a restart left dead. Every write is safe to send twice.
            retry=Retry(ConstantBackoff(0.05), 1),
        )
    except ValueError as error:
        raise UnstuckError(f"{without_password(url)} is not a Redis address: {error}.") from None
    return Redis.from_pool(pool)
