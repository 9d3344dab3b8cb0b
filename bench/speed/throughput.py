"""Turns a second, against LangGraph and against bare Redis."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from redis.asyncio import Redis

from bench.speed.report import Ratio
from bench.speed.rig import FREE, Served, served
from unstuck.store.redis.embedded_address import embedded_url

AT_ONCE = 50
HOPS = (4, 3, 3)
"""The appends of an opening round, a later round, and a take with its skill's reply."""


async def flow(server: Served, conversation: str) -> None:
    await server.say("/probe It may be disk-full", conversation)
    await server.say("or else vpn-drops", conversation)
    await server.say("take disk-full", conversation, "recognized")


async def turns_a_second(server: Served, each: int) -> float:
    async def one_after_another() -> None:
        for _ in range(each):
            await flow(server, secrets.token_hex(8))

    began = time.perf_counter()
    await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE)))
    seconds = time.perf_counter() - began
    server.hang_up()
    return 3 * each * AT_ONCE / seconds


async def bare(redis: Any, each: int) -> float:
    """Each hop adds 50 entries in one pipeline, reads them in a group and acknowledges them. There is no HTTP."""
    await redis.xgroup_create("bare", "group", mkstream=True)
    began = time.perf_counter()
    for _ in range(each * sum(HOPS)):
        pipeline = redis.pipeline(transaction=False)
        for _ in range(AT_ONCE):
            pipeline.xadd("bare", {"body": "x" * 500})
        await pipeline.execute()
        ((_, entries),) = await redis.xreadgroup("group", "only", {"bare": ">"})
        await redis.xack("bare", "group", *(id_ for id_, _ in entries))
    seconds = time.perf_counter() - began
    await redis.delete("bare")
    return 3 * each * AT_ONCE / seconds


async def throughput(peers: Path, repeats: int) -> AsyncIterator[Ratio]:
    graph = (peers, Path(__file__).parents[1] / "peers/graph.py", "{port}", "{folder}/checkpoints.sqlite")
    against_graph = Ratio("Turns a second, against LangGraph", "/s", at_least=3)
    against_redis = Ratio("Turns a second, against pipelined redis-py", "/s")
    async with (
        served(FREE) as ours,
        served(graph) as theirs,
        Redis.from_url(embedded_url(ours.folder), protocol=2) as redis,
    ):
        await turns_a_second(ours, 1)
        await turns_a_second(theirs, 1)
        for _ in range(repeats):
            rate = await turns_a_second(ours, 10)
            await asyncio.sleep(0.2)  # the last replies
            against_graph.add(rate, await turns_a_second(theirs, 4))
            against_redis.add(rate, await bare(redis, 10))
    yield against_graph
    yield against_redis
