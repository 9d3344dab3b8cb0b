"""The Redis under a chaos run: one server, or a master and a replica under Sentinel."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import redis

from tests.support.redis_servers import RedisServer, free_port, wait_until


class Single(ExitStack):
    kinds = {"kill -9 of Redis": 2}  # noqa: RUF012

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.master = self.enter_context(RedisServer(folder))
        self.url = self.master.url

    def suffer(self, kind: str) -> None:
        self.master.kill()
        self.master.start()


class Link:
    """A relay on loopback to a server's port, which can be cut as a network can: silently."""

    def __init__(self, target: int) -> None:
        self.port, self.target, self.cut = free_port(), target, False
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", self.target))
                except OSError:
                    near.close()
                    continue
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._relay, args=pair, daemon=True).start()

    def _relay(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError), source:
            while data := source.recv(2**16):
                if not self.cut:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


class Replicated(ExitStack):
    """The run decides each fail-over and tells the sentinel, so that the seed fixes which server is promoted.

    The replica reaches its master through a `Link`. Cutting that leaves a master which still takes writes.
    """

    kinds = {"fail-over": 0.5, "master cut off": 0.5}  # noqa: RUF012

    def __init__(self, folder: Path) -> None:
        super().__init__()
        quick = "repl-diskless-sync-delay 0"
        self.master, self.replica = (self.enter_context(RedisServer(folder, quick)) for _ in range(2))
        self.watcher = self.enter_context(RedisServer(folder, sentinel=True))
        self.url = f"redis+sentinel://127.0.0.1:{self.watcher.port}/main"
        self.link: Link
        self._attach()
        self._announce()

    def suffer(self, kind: str) -> None:
        self.link.cut = True
        if kind == "master cut off":
            time.sleep(2.5)
        self.master.kill()
        self.master, self.replica = self.replica, self.master
        self.master.client.replicaof("NO", "ONE")
        self.watcher.client.sentinel_remove("main")
        self._announce()
        self.replica.start("--replicaof", "127.0.0.1", str(self.link.port))
        self._attach()

    def _announce(self) -> None:
        self.watcher.client.sentinel_monitor("main", "127.0.0.1", self.master.port, 2)

    def _attach(self) -> None:
        self.link = Link(self.master.port)
        self.callback(self.link.close)
        with suppress(redis.RedisError):
            self.replica.client.replicaof("127.0.0.1", self.link.port)
        wait_until(lambda: self.replica.client.info("replication").get("master_link_status") == "up")
        # Each process has to have seen the replica before it can be expected to wait for it.
        time.sleep(2.5)
