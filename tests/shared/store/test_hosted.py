"""Redis as hosted services have it: older, with commands withheld, with limits, and billed by the command."""

import asyncio
import time

import pytest
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from tests.support.redis_servers import RedisServer, cluster, wait_until
from tests.support.servers import system
from unstuck.contract.events import ConversationStarted
from unstuck.errors import UnstuckError
from unstuck.sdk.requests import NewTurn
from unstuck.settings import Settings
from unstuck.store.lifecycle.erase import erase
from unstuck.store.log.arrivals import Arrival
from unstuck.store.log.intake import change_for_arrivals
from unstuck.store.log.store import Store
from unstuck_cli.checking.checkup import checkup
from unstuck_cli.embedded.program import server_program


async def test_a_server_before_7_is_refused_at_the_start(redis, monkeypatch):
    async def as_6_2(self, script, *arguments):
        if script.startswith("#!"):
            raise ResponseError("Error compiling script (new function): user_script:1: unexpected symbol near '#'")

    monkeypatch.setattr(Redis, "eval", as_6_2)
    with pytest.raises(UnstuckError, match=r"older than 7\.0"):
        async with Store.open(redis):
            pass


@pytest.mark.parametrize(
    ("setting", "warning"),
    [("appendfsync everysec", "has appendfsync everysec"), ('rename-command CONFIG ""', "does not show"), ("", None)],
)
async def test_it_warns_once_of_a_server_that_may_not_keep_turns(tmp_path, caplog, setting, warning):
    with RedisServer(tmp_path, setting) as redis:
        async with system(redis.url) as running:
            await running.say("/probe disk-full")
    assert [warning in it for it in caplog.messages if "acknowledged" in it] == ([True] if warning else [])


async def test_a_server_with_a_replica_and_no_wait_takes_turns_and_is_warned_of(tmp_path, caplog):
    with (
        RedisServer(tmp_path, "repl-diskless-sync-delay 0", 'rename-command WAIT ""') as master,
        RedisServer(tmp_path, f"replicaof 127.0.0.1 {master.port}"),
    ):
        wait_until(lambda: master.client.info("replication").get("slave0", {}).get("state") == "online")
        async with system(master.url) as running:
            assert (await running.say("/probe disk-full"))["outcome"] == "round"
        assert "does not allow WAIT" in caplog.text
        for replicas, status in ((None, "warning"), (1, "fault")):
            finding = await anext(checkup(Settings(redis=master.url, replicas=replicas)))
            assert (finding.status, "WAIT" in finding.detail) == (status, True)


async def test_too_few_replicas_fail_the_doctor_and_readiness(redis, start):
    assert (await anext(checkup(Settings(redis=redis, replicas=1)))).status == "fault"
    running = await start(replicas=1)
    assert "No replica" in (await running.http.get("/readyz")).text


async def test_a_cluster_that_withholds_info_is_still_known_as_one(tmp_path):
    with cluster(tmp_path) as nodes:
        for node in nodes:
            node.client.execute_command("ACL", "SETUSER", "default", "-info")
        async with system(nodes[0].url) as running:
            assert (await running.say("/probe disk-full"))["outcome"] == "round"
            assert (await running.http.delete("/v1/conversations/c")).status_code == 204


def test_an_old_server_on_path_is_passed_over(tmp_path, monkeypatch):
    for name, version in (("redis-server", "Redis server v=6.0.16"), ("valkey-server", "Valkey server v=8.0.1")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version} sha=00000000:0\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert server_program() == tmp_path / "valkey-server"
    (tmp_path / "valkey-server").unlink()
    monkeypatch.setattr("unstuck_cli.embedded.program._installed", lambda: "our own")
    assert server_program() == "our own"


async def test_erasing_a_long_conversation_sends_no_long_command(redis, monkeypatch):
    sizes, send = [], Redis.execute_command
    arrivals = [Arrival(str(number), NewTurn(text="x", origin="external")) for number in range(4100)]
    async with Store.open(redis) as store:
        await store.commit("c", lambda log: change_for_arrivals(store, log, arrivals, ConversationStarted()))
        monkeypatch.setattr(
            Redis, "execute_command", lambda self, *it, **more: sizes.append(len(it)) or send(self, *it, **more)
        )
        assert await erase(store, "c")
        assert await store.redis.scard(store.partition("c").tombstone("c")) == 4100
    assert max(sizes) < 100


async def test_an_idle_server_sends_few_commands(tmp_path):
    seconds = 16  # It spans the slowest of the loops that an idle server runs.
    with RedisServer(tmp_path) as redis:
        async with system(redis.url, partitions=12) as idle:
            await idle.say("/probe disk-full")
            await asyncio.sleep(2)
            began = time.monotonic()
            before = redis.client.info("stats")["total_commands_processed"]
            await asyncio.sleep(seconds)
            sent = redis.client.info("stats")["total_commands_processed"] - before
            assert sent / (time.monotonic() - began) < 28
