"""Whether a server is set up to keep what it has acknowledged."""

from redis.exceptions import ResponseError

from unstuck.store.redis.connection import RedisClient

_WANTED = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


async def durability_warning(redis: RedisClient) -> str | None:
    wanted = ", ".join(f"{name} {value}" for name, value in _WANTED.items())
    try:
        found = {name: (await redis.config_get(name)).get(name) for name in _WANTED}
    except ResponseError:
        return (
            f"Redis does not show its settings, as hosted services often do not. Unless it has {wanted}, a crash or a "
            "full memory can lose acknowledged turns. Where those cannot be set, set noeviction and give it a replica."
        )
    wrong = ", ".join(f"{name} {found[name]}" for name, value in _WANTED.items() if found[name] != value)
    return f"Redis has {wrong}, so it can lose acknowledged turns. Set {wanted}." if wrong else None
