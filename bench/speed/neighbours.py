"""A short turn beside other work: another key's long turns, and a search of a large store."""

import asyncio
import json
import random
import secrets
import time
from collections.abc import AsyncIterator
from statistics import median

from redis.asyncio import Redis

from bench.speed.report import Ratio
from bench.speed.rig import UNSTUCK, Served, served
from unstuck.store.redis.embedded_address import embedded_url
from unstuck.store.redis.keys import partitions

_WORDS = "disk network memory slow query page build fails again when the and after not, so. login token review".split()  # noqa: SIM905
_COPY = """
for number = ARGV[1], ARGV[1] + 999 do
  redis.call('COPY', KEYS[1], KEYS[1] .. number)
  redis.call('ZADD', KEYS[2], ARGV[2] - number, 'first' .. number)
end
"""


async def _short_turns(ours: Served, count: int = 5) -> float:
    texts = (f"/probe Saves fail with no space left, {secrets.randbelow(9000)} times." for _ in range(count))
    return 1000 * median([await ours.say(text, token="quiet") for text in texts])


async def beside_another_key(repeats: int) -> AsyncIterator[Ratio]:
    ratio = Ratio("A short turn behind another key's 40 turns of 6.4 kB, against alone", "ms", at_most=20)
    keys = json.dumps([{"name": name, "token": name} for name in ("loud", "quiet")])
    async with served(UNSTUCK, UNSTUCK_KEYS=keys) as ours:
        for _ in range(repeats):
            alone, paths = await _short_turns(ours), [f"/v1/conversations/{secrets.token_hex(8)}" for _ in range(40)]
            for path in paths:
                text = "/probe " + " ".join(random.choices(_WORDS, k=1300))[:6400]
                await ours.request(f"POST {path}/turns?wait=0", json.dumps({"text": text}).encode(), "loud")
            ratio.add(await _short_turns(ours, 1), alone)
            for path in paths:
                await ours.request(f"GET {path}/turns/0?wait=600", token="loud")
    yield ratio


async def beside_a_search(repeats: int) -> AsyncIterator[Ratio | str]:
    ratio, seconds = Ratio("A turn during a search of 100,000 conversations, against alone", "ms"), []
    async with served(UNSTUCK) as ours, Redis.from_url(embedded_url(ours.folder), protocol=2) as redis:
        await ours.say("/probe Saves fail with no space left, and the intranet vanishes at home.", "first")
        await ours.say("It's the disk one.", "first", "recognized")
        (partition,) = partitions(1)
        await redis.config_set("appendonly", "no")  # Copying, and not searching, would otherwise take the time.
        for start in range(0, 100_000, 1000):
            await redis.eval(_COPY, 2, partition.log("first"), partition.by_time, start, time.time_ns() // 10**6)
        for _ in range(repeats):
            alone, began = await _short_turns(ours), time.perf_counter()
            search = asyncio.create_task(ours.request("GET /v1/conversations?q=payslip"))
            ratio.add(await _short_turns(ours), alone)
            await search
            seconds.append(time.perf_counter() - began)
    yield ratio
    yield f"That search, for a word that none of them has: {median(seconds):.1f} s"
