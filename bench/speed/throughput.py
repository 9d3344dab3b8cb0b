"""Turns a second, against LangGraph and against bare Redis."""

import asyncio
import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from redis.asyncio import Redis

from bench.speed.report import Ratio
from bench.speed.rig import FREE, UNSTUCK, Served, served
from unstuck.settings import Settings
from unstuck.store.redis.embedded_address import embedded_url
from unstuck_cli.wiring import read_catalog

_GRAPH = ("-m", "bench.peers.graph", "{port}", "{folder}/checkpoints.sqlite")
AT_ONCE = 50
HOPS = (4, 3, 3)
"""The appends of an opening round, a later round, and a take with its skill's reply."""


async def flow(server: Served, conversation: str) -> None:
    await server.say("/probe It may be disk-full", conversation)
    await server.say("or else vpn-drops", conversation)
    await server.say("take disk-full", conversation, "recognized")


async def natural_flow(server: Served, conversation: str) -> None:
    """No opening is sent twice, since the local judge remembers what it has encoded."""
    count = secrets.randbelow(9000)
    await server.say(f'/probe Something feels off. Saves fail with "no space left", {count} times now.', conversation)
    await server.say(f"Also, the intranet vanishes when I work from home, {count} times so far.", conversation)
    await server.say("It's the disk one.", conversation, "recognized")


async def turns_a_second(server: Served, each: int, flow: Callable[[Served, str], Awaitable[None]] = flow) -> float:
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
    graph = (peers, *_GRAPH)
    against_graph = Ratio("Turns a second, against LangGraph", "/s", at_least=5)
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


async def with_real_judges(peers: Path, repeats: int) -> AsyncIterator[Ratio]:
    ratio = Ratio("Turns a second with the local judge, against LangGraph with semantic-router", "/s", at_least=1.5)
    with tempfile.NamedTemporaryFile("w") as skills:
        skills.write("\n".join(it.model_dump_json() for it in read_catalog(Settings()).candidates.values()))
        skills.flush()
        async with served(UNSTUCK) as ours, served((peers, *_GRAPH, skills.name)) as theirs:
            for repeat in range(repeats + 1):
                pair = [await turns_a_second(side, 2, natural_flow) for side in (ours, theirs)]
                if repeat:
                    ratio.add(*pair)
    yield ratio
