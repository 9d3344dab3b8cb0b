"""Real servers for tests: Redis, the services in this process, and the command in processes of its own."""

import asyncio
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import pytest

from tests.support.judges import WordJudge
from tests.support.redis_servers import wait_until
from unstuck.settings import Settings
from unstuck.store.log.store import Store
from unstuck_cli.embedded.server import embedded
from unstuck_cli.wiring import SERVICES, open_store, running

UNSTUCK = str(Path(sys.executable).with_name("unstuck"))


@cache
def docker_answers():
    if not (os.environ.get("DOCKER_HOST") or Path("/var/run/docker.sock").exists()):
        return False
    import docker

    with suppress(Exception):
        return docker.from_env(timeout=2).ping()
    return False


@contextmanager
def real_redis():
    if docker_answers():
        from testcontainers.community.redis import RedisContainer

        with RedisContainer("redis:7.0") as container:
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}"
    else:
        with tempfile.TemporaryDirectory() as folder, embedded(Path(folder), durable=False) as url:
            yield url


@dataclass
class System:
    url: str
    http: httpx.AsyncClient
    store: Store
    judge: WordJudge
    settings: Settings

    async def post(self, text, conversation="c", wait=20, headers=None, **fields):
        path = f"/v1/conversations/{conversation}/turns"
        return await self.http.post(path, json={"text": text, **fields}, params={"wait": wait}, headers=headers)

    async def say(self, text, conversation="c", **fields):
        response = await self.post(text, conversation, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    async def result(self, turn, conversation="c"):
        return (await self.http.get(f"/v1/conversations/{conversation}/turns/{turn}?wait=30")).json()

    async def turns(self, kind=None, conversation="c"):
        found = (await self.http.get(f"/v1/conversations/{conversation}")).json()["turns"]
        return [turn for turn in found if kind in (None, turn["kind"])]

    async def events(self, kind=None, conversation="c"):
        found = (await self.http.get(f"/v1/conversations/{conversation}/events")).json()["events"]
        return [event for event in found if kind in (None, event["type"])]


@asynccontextmanager
async def system(redis, services=SERVICES, judge=None, **settings):
    judge, settings = judge or WordJudge(), Settings(redis=redis, port=0, **settings)
    async with (
        running(settings, services, judge) as url,
        open_store(settings) as store,
        httpx.AsyncClient(base_url=url or "", timeout=60, trust_env=False) as http,
    ):
        yield System(url, http, store, judge, settings)


async def eventually(look, seconds=30):
    """What `look` gives once that is true. The limit only keeps a failing test from hanging."""
    async with asyncio.timeout(seconds):
        while True:
            found = look()
            if found := await found if inspect.isawaitable(found) else found:
                return found
            await asyncio.sleep(0.02)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
    return found


def unstuck(*arguments, **options):
    return subprocess.run([UNSTUCK, *map(str, arguments)], capture_output=True, timeout=200, **{"text": True} | options)


@contextmanager
def process(*command, **options):
    started = subprocess.Popen([*map(str, command)], **options)
    try:
        yield started
    finally:
        started.terminate()
        started.wait(60)


def await_ready(url):
    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/readyz", trust_env=False).is_success

    wait_until(ready)


async def everything_stored(redis):
    """Every key's name and content, as text."""
    read = {"string": redis.get, "hash": redis.hgetall, "set": redis.smembers, "stream": redis.xrange}
    found = {}
    async for key in redis.scan_iter():
        found[key] = await read.get(await redis.type(key), lambda key: redis.zrange(key, 0, -1))(key)
    return str(found)
