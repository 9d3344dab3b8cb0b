"""The conversation tests on a real three-node cluster, and through a real Sentinel fail-over."""

import asyncio
from contextlib import contextmanager

import pytest

from tests.support import ROOT
from tests.support.redis_servers import RedisServer, cluster, free_port, sentinel, wait_until
from tests.support.servers import UNSTUCK, await_ready, eventually, process, system, unstuck
from unstuck import Client
from unstuck.contract.events import ConversationStarted
from unstuck.runtime.consumer import Consumer
from unstuck.sdk.requests import NewTurn
from unstuck.store.log.intake import submit
from unstuck.store.log.store import Store
from unstuck.store.redis.replicas import NotReplicated
from unstuck_cli.checking.conversations import run_one
from unstuck_cli.checking.script import read_script

CONVERSATIONS = read_script(ROOT / "tests/conversations/helpdesk.yaml").conversations


@contextmanager
def served(redis):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with process(UNSTUCK, "serve", "--redis", redis, "--port", port), Client(url) as client:
        await_ready(url)
        yield client


def failures(client, numbers):
    return [it for number in numbers if (it := run_one(client, CONVERSATIONS[number], f"c{number}").failure)]


def test_a_cluster_holds_conversations_on_every_node_and_outlasts_a_nodes_restart(tmp_path):
    with cluster(tmp_path) as nodes, served(nodes[0].url) as client:
        assert failures(client, range(20)) == []
        nodes[1].kill()
        nodes[1].start()
        wait_until(lambda: "state:ok" in nodes[1].client.execute_command("CLUSTER", "INFO"))
        assert failures(client, range(20, len(CONVERSATIONS))) == []
        assert all(node.client.keys("*:log:*") for node in nodes)
        assert unstuck("forget", "c0", "--redis", nodes[2].url).returncode == 0
        exported = unstuck("export", "--redis", nodes[2].url).stdout
    assert f"imported: {len(CONVERSATIONS) - 1}." in unstuck("import", "--data", tmp_path, input=exported).stdout


def test_a_conversation_goes_on_through_a_sentinel_fail_over(tmp_path):
    with (
        sentinel(tmp_path) as (watcher, master, replica),
        served(f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{watcher.port}/main") as client,
    ):
        assert failures(client, range(15)) == []
        client.send("across", '/probe Saves fail with "no space left".')
        written = master.client.info("replication")["master_repl_offset"]
        wait_until(lambda: replica.client.info("replication")["slave_repl_offset"] >= written)
        master.kill()
        assert client.send("across", "it's the disk one").recognition.skill == "disk-full"
        assert failures(client, range(15, len(CONVERSATIONS))) == []
        assert unstuck("replay", "across", "--redis", watcher.url).returncode == 0


@pytest.mark.parametrize(("replicas", "status"), [(None, 503), (0, 200)])
async def test_a_master_that_is_cut_off_acknowledges_nothing_unless_told_to(tmp_path, replicas, status):
    with (
        RedisServer(tmp_path, "repl-diskless-sync-delay 0") as master,
        RedisServer(tmp_path, f"replicaof 127.0.0.1 {master.port}") as replica,
    ):
        wait_until(lambda: master.client.info("replication").get("slave0", {}).get("state") == "online")
        async with system(master.url, replicas=replicas) as running:
            await running.say("/probe disk-full")
            replica.client.replicaof("NO", "ONE")
            assert (await running.post("take disk-full", wait=5)).status_code == status
            ran = await eventually(lambda: running.turns("reply")) if status == 200 else await running.turns("reply")
            assert bool(ran) == (status == 200)
            assert "take disk-full" not in str(replica.client.xrange(running.store.partition("c").log("c")))


async def test_a_cached_log_whose_end_was_lost_is_read_again(tmp_path):
    with RedisServer(tmp_path) as server:
        async with system(server.url) as running:
            await running.say("/probe disk-full")
            store, log = running.store, running.store.partition("c").log("c")
            whole = await store.load("c")
            server.client.xdel(log, whole.last)
            shorter = await store.load("c")
            assert (shorter.position, bool(shorter.due)) == (whole.position - 1, True)


async def test_a_lost_turn_is_not_acknowledged_because_the_same_words_took_its_place(tmp_path):
    with RedisServer(tmp_path) as server:
        async with system(server.url, services=["gateway"]) as running:
            key = running.store.partition("c").log("c")
            await running.post("/probe disk-full", wait=0)
            on_the_replica = server.client.xrange(key)
            waiting = asyncio.create_task(running.post("take disk-full", id="lost", wait=5))
            await eventually(lambda: server.client.xlen(key) > len(on_the_replica))

            fail_over = server.client.pipeline().delete(key)
            for entry_id, fields in on_the_replica:
                fail_over.xadd(key, fields, entry_id)
            fail_over.execute()
            await submit(running.store, "c", NewTurn(text="take disk-full", id="other"), ConversationStarted())

            assert (await waiting).status_code == 503
            assert (await running.post("take disk-full", id="lost", wait=0)).json() == {"turn": 2}


async def test_a_promoted_master_acknowledges_only_what_it_holds(tmp_path):
    with RedisServer(tmp_path) as server:
        async with system(server.url) as running:
            server.client.replicaof("127.0.0.1", free_port())
            server.client.replicaof("NO", "ONE")
            await running.say("/probe disk-full")
            log = await running.store.load("c")
            server.client.xdel(running.store.partition("c").log("c"), log.last)
            with pytest.raises(NotReplicated):
                await running.store.replicated(log)


async def test_work_that_spans_a_fail_over_is_not_acknowledged(tmp_path, quick_retries):
    attempts = []

    async def handle(message):
        attempts.append(message.attempt)
        if len(attempts) == 1:
            server.client.replicaof("127.0.0.1", free_port())
            server.client.replicaof("NO", "ONE")

    with RedisServer(tmp_path) as server:
        async with Store.open(server.url) as store, Consumer(store, ["inbox"], "group", handle, None, 1).running():
            server.client.xadd("inbox", {"work": "1"})

            async def is_done():
                return not await store.redis.xlen("inbox")

            await eventually(is_done)
    assert attempts == [1, 2]


async def test_a_cluster_waits_for_the_replicas_that_it_is_told_to(tmp_path):
    with cluster(tmp_path) as nodes:
        async with system(nodes[0].url, services=["gateway"], replicas=1) as running:
            assert "No replica" in (await running.post("hello", wait=0)).text
