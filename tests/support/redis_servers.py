"""Real Redis servers on loopback, alone, as a cluster or under Sentinel, that can be killed and started again."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from unstuck_cli.embedded.program import server_program


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


def wait_until(look: Callable[[], Any], seconds: float = 120) -> Any:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(redis.RedisError):
            if found := look():
                return found
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


class RedisServer:
    def __init__(self, folder: Path, *settings: str, sentinel: bool = False) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client: Any = redis.Redis(
            "127.0.0.1", self.port, decode_responses=True, protocol=2, retry=Retry(NoBackoff(), 1)
        )
        (own := folder / str(self.port)).mkdir(parents=True)
        durable = () if sentinel else ('save ""', "appendonly yes", "appendfsync always")
        lines = ("bind 127.0.0.1", f"port {self.port}", f'dir "{own}"', "logfile log", *durable, *settings)
        (own / "conf").write_text("\n".join(lines) + "\n")
        self._command = [str(server_program()), str(own / "conf"), *(["--sentinel"] if sentinel else [])]

    def __enter__(self) -> "RedisServer":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self, *options: str) -> None:
        self.process = subprocess.Popen([*self._command, *options])
        wait_until(self.client.ping)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.client.close()


@contextmanager
def cluster(folder: Path) -> Iterator[list[RedisServer]]:
    with ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        nodes = [
            stack.enter_context(RedisServer(folder, "cluster-enabled yes", f"cluster-port {bus}")) for bus in buses
        ]
        for number, node in enumerate(nodes):
            slots = (16384 * number // 3, 16384 * (number + 1) // 3 - 1)
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
            node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
        wait_until(lambda: all("state:ok" in node.client.execute_command("CLUSTER", "INFO") for node in nodes))
        yield nodes


@contextmanager
def sentinel(folder: Path) -> Iterator[tuple[RedisServer, RedisServer, RedisServer]]:
    """The sentinel, the master and its replica."""
    with (
        RedisServer(folder, "repl-diskless-sync-delay 0") as master,
        RedisServer(folder, f"replicaof 127.0.0.1 {master.port}") as replica,
    ):
        wait_until(lambda: replica.client.info("replication")["master_link_status"] == "up")
        watch = (f"sentinel monitor main 127.0.0.1 {master.port} 1", "sentinel down-after-milliseconds main 1000")
        with RedisServer(folder, *watch, "sentinel failover-timeout main 3000", sentinel=True) as watcher:
            wait_until(lambda: [it["master-link-status"] for it in watcher.client.sentinel_slaves("main")] == ["ok"])
            yield watcher, master, replica
