"""The faults, drawn from a seed."""

import asyncio
import random
import signal
from collections import Counter
from contextlib import suppress

from redis.exceptions import RedisError

from tests.support.chaos.fleet import STREAM_SKILL, Fleet
from tests.support.redis_servers import RedisServer
from unstuck.runtime.consumer import LEASE_MS
from unstuck.store.redis import keys

KINDS = {"kill -9": 8, "pause": 4, "SIGTERM": 2, "kill -9 of Redis": 2, "group deleted": 3}


async def inflict(fleet: Fleet, redis: RedisServer, seed: int, done: Counter[str], gap: float) -> None:
    """Every kind comes once, and then they come at random, until this is cancelled."""
    chance, (partition,) = random.Random(seed), keys.partitions(1)
    groups = [(partition.inbox(name), name) for name in ("catalog", "gatherer", "probe", "dispatcher")]
    groups.append((partition.skill(STREAM_SKILL), "skill"))
    while True:
        await asyncio.sleep(gap * chance.uniform(0.5, 1.5))
        kind = next((each for each in KINDS if each not in done), chance.choices(list(KINDS), list(KINDS.values()))[0])
        member = chance.choice(fleet.members)
        match kind:
            case "kill -9" | "SIGTERM":
                fleet.signal(member, signal.SIGKILL if kind == "kill -9" else signal.SIGTERM)
            case "pause":
                fleet.signal(member, signal.SIGSTOP)
                seconds = chance.uniform(0.2, 1.6) * LEASE_MS / 1000
                asyncio.get_running_loop().call_later(seconds, fleet.signal, member, signal.SIGCONT)
            case "kill -9 of Redis":
                redis.kill()
                redis.start()
            case _:
                with suppress(RedisError):
                    redis.client.xgroup_destroy(*chance.choice(groups))
        done[kind] += 1
