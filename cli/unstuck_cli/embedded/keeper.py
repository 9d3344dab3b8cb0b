"""Runs the server for as long as anyone uses it. Started as a script: `keeper.py LOCK COMMAND...`.

Each user holds a shared lock on LOCK, which the system releases however that user ends. So nothing is left
running even after a kill -9, and a newcomer waits for a shutdown in progress.
"""

import fcntl
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

EXITED = "The server exited with status"


def keep(lock: Path, command: list[str]) -> int:
    unused = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: unused.set())
    with lock.open() as users:

        def await_last_user() -> None:
            fcntl.flock(users, fcntl.LOCK_EX)
            unused.set()

        threading.Thread(target=await_last_user, daemon=True).start()
        server = subprocess.Popen(command)
        while not unused.wait(0.2):
            if (status := server.poll()) is not None:
                with suppress(OSError):  # A full disk is one reason to be here.
                    os.write(1, f"{EXITED} {status}, and is started again.\n".encode())
                time.sleep(0.2 if status <= 0 else 1)
                server = subprocess.Popen(command)
        server.terminate()
        try:
            return server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()  # every write is on disk already
            return server.wait()


if __name__ == "__main__":
    sys.exit(keep(Path(sys.argv[1]), sys.argv[2:]))
