"""Real processes, under what took them down."""

import json
import os
import resource
import signal
import sqlite3
import sys
from contextlib import closing

import httpx
import psutil
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.cli.test_processes import using
from tests.support import ROOT
from tests.support.redis_servers import free_port, wait_until
from tests.support.servers import UNSTUCK, await_ready, process, unstuck
from unstuck import Client
from unstuck_cli.embedded.program import server_program

FREE = (sys.executable, "-m", "tests.support.worker")
MIB = 2**20


@pytest.fixture
def url():
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def serve(tmp_path, url):
    def started(*more, command=FREE, **variables):
        arguments = ("serve", "--data", tmp_path, "--port", url.rpartition(":")[2], *more)
        return process(*command, *arguments, cwd=ROOT, stderr=log, env=os.environ | variables)

    with (tmp_path / "log").open("w") as log:
        yield started


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux, to cap another process")
def test_huge_bodies_are_refused_under_a_cap_on_memory_and_time(serve, url):
    turns, chat = "/v1/conversations/c/turns", "/v1/chat/completions"
    bodies = [
        (turns, '{"text":"a","attachments":[' + "{}," * 10**6 + "{}]}", 413),
        (turns, '{"text":"a","context":{"a":[' + "[]," * 10**7 + "[]]}}", 413),
        (turns, '{"text":"a","context":{"a":[' + '"",' * 10**7 + "0]}}", 413),
        (turns, '{"text":"a","context":' + '{"a":' * 500 + "1" + "}" * 501, 400),
        (chat, '{"messages":[{"role":"user","content":[' + "{}," * 10**6 + "{}]}]}", 413),
        (turns, json.dumps({"text": "a", "attachments": [{"name": "a.json", "text": '[{"a": 1},' * 10**5}]}), 200),
    ]
    with (
        serve() as server,
        httpx.Client(base_url=url, headers={"content-type": "application/json"}, timeout=60) as http,
    ):
        await_ready(url)
        running = psutil.Process(server.pid)
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (running.memory_info().data + 400 * MIB,) * 2)
        resource.prlimit(server.pid, resource.RLIMIT_CPU, (int(sum(running.cpu_times()[:2])) + 8,) * 2)
        assert [http.post(path, content=body).status_code for path, body, _ in bodies] == [it[2] for it in bodies]


def test_the_embedded_server_comes_back_after_sigterm_and_a_cut_file_and_says_so(serve, url, tmp_path):
    with serve(), Client(url) as client:
        await_ready(url)
        first = client.send("c", "/probe disk-full", id="1")
        (redis,) = [each for each in using(tmp_path) if "keeper" not in " ".join(each.cmdline())]
        redis.suspend()
        with next(tmp_path.glob("redis/*/*incr.aof")).open("a") as file:
            file.write("*3\r\n$3\r\nSE")
        redis.kill()
        wait_until(lambda: "truncat" in (tmp_path / "log").read_text().lower())
        await_ready(url)
        (redis,) = [each for each in using(tmp_path) if "keeper" not in " ".join(each.cmdline())]
        redis.terminate()
        wait_until(lambda: "exited with status 0" in (tmp_path / "log").read_text())
        assert client.send("c", "/probe disk-full", id="1") == first


def test_a_large_new_catalog_shows_progress_answers_health_checks_and_stops(serve, url, tmp_path):
    rows = (
        {"name": f"skill-{n}", "description": f"Mends part {n} of the machine in hall {n % 97}."} for n in range(10_000)
    )
    (tmp_path / "many.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "cache").mkdir()
    keeping_models = {"HF_HUB_CACHE": HF_HUB_CACHE, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    path = f"{server_program().parent}{os.pathsep}{os.environ['PATH']}"
    with serve("--skills", tmp_path / "many.jsonl", command=[UNSTUCK], PATH=path, **keeping_models) as server:
        wait_until(lambda: "Indexing the catalog" in (tmp_path / "log").read_text())
        statuses = [httpx.get(url + it, trust_env=False, timeout=30).status_code for it in ("/healthz", "/readyz")]
        server.send_signal(signal.SIGTERM)
        assert (statuses, server.wait(60)) == ([200, 503], 0)
    with closing(sqlite3.connect(next((tmp_path / "cache").rglob("*.sqlite")))) as cache:
        assert cache.execute("SELECT count(*) FROM encodings").fetchone()[0] < 20_000


def test_workers_are_started_again_and_end_with_their_parent(serve, url):
    def workers():
        found = (it for it in psutil.process_iter(["ppid", "cmdline"]) if it.info["ppid"] == server.pid)
        return [it for it in found if "spawn_main" in " ".join(it.info["cmdline"] or ())]

    with serve("--workers", 2, command=[UNSTUCK]) as server:
        await_ready(url)
        (first,) = wait_until(workers)
        first.kill()
        (second,) = wait_until(lambda: [it for it in workers() if it != first])
        server.kill()
        wait_until(lambda: not second.is_running() or second.status() == "zombie")


def test_an_export_holds_no_raw_control_character(serve, url, tmp_path):
    with serve(), Client(url) as client:
        await_ready(url)
        client.send("c", text := "a\x9b31m\x85\u202eb")
        exported = unstuck("export", "--data", tmp_path).stdout
    assert exported.isascii() and json.dumps(text).strip('"') in exported
