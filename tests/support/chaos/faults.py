"""The faults, drawn from a seed."""

import asyncio
import random
import signal
from collections import Counter
from contextlib import suppress

from redis.exceptions import RedisError

from tests.support.chaos.fleet import STREAM_SKILL, Fleet
from tests.support.chaos.stores import Replicated, Single
from unstuck.runtime.consumer import LEASE_MS
from unstuck.store.redis import keys

KINDS = {"kill -9": 8, "pause": 4, "SIGTERM": 2, "group deleted": 3}


async def inflict(fleet: Fleet, store: Single | Replicated, seed: int, done: Counter[str], gap: float) -> None:
    """Every kind comes once, and then they come at random, until this is cancelled."""
    chance, (partition,) = random.Random(seed), keys.partitions(1)
    groups = [(partition.inbox(name), name) for name in ("catalog", "gatherer", "probe", "dispatcher")]
    groups.append((partition.skill(STREAM_SKILL), "skill"))
    kinds = KINDS | store.kinds
    while True:
        await asyncio.sleep(gap * chance.uniform(0.5, 1.5))
        kind = next((each for each in kinds if each not in done), chance.choices(list(kinds), list(kinds.values()))[0])
        member = chance.choice(fleet.members)
        match kind:
            case "kill -9" | "SIGTERM":
                fleet.signal(member, signal.SIGKILL if kind == "kill -9" else signal.SIGTERM)
            case "pause":
                fleet.signal(member, signal.SIGSTOP)
                seconds = chance.uniform(0.2, 1.6) * LEASE_MS / 1000
                asyncio.get_running_loop().call_later(seconds, fleet.signal, member, signal.SIGCONT)
            case "group deleted":
                with suppress(RedisError):
                    store.master.client.xgroup_destroy(*chance.choice(groups))
            case _:
                suffering = asyncio.ensure_future(asyncio.to_thread(store.suffer, kind))
                while not suffering.done():  # A store is never left half failed over.
                    with suppress(asyncio.CancelledError):
                        await asyncio.shield(suffering)
                suffering.result()
        done[kind] += 1
