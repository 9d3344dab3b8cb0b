"""Where the embedded server of a data folder listens."""

import os
from pathlib import Path
from urllib.parse import quote

from unstuck.errors import UnstuckError
from unstuck.store.redis.keys import digest

_LONGEST_SOCKET_PATH = 100


def embedded_folder(data: Path) -> Path:
    return data.resolve() / "redis"


def embedded_socket(data: Path) -> Path:
    """In the data folder, unless that makes a longer path than a socket may have."""
    socket = embedded_folder(data) / "socket"
    if len(os.fsencode(socket)) <= _LONGEST_SOCKET_PATH:
        return socket
    folder = Path(f"/tmp/unstuck-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise UnstuckError(f"{folder} is open to other users. Remove it, or choose a data folder with a shorter path.")
    return folder / digest(str(socket))


def embedded_url(data: Path) -> str:
    return f"unix://{quote(str(embedded_socket(data)))}"
