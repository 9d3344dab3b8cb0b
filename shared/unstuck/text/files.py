"""Writing a file so that no reader sees half of it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from unstuck.errors import UnstuckError


@contextmanager
def replacing(path: Path, *, expected: bytes | None = None) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place once it is whole and on disk, if the file still holds what is `expected`."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".unstuck-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if expected is not None and path.read_bytes() != expected:
                raise UnstuckError(f"{path} has changed meanwhile, and is left as it is. Run the command again.")
            draft.replace(path)
    except OSError as error:
        raise UnstuckError(f"{path} cannot be written: {error.strerror}.") from None


def replace_file(path: Path, content: bytes, *, expected: bytes) -> None:
    """Replace the file, or the one that it links to, unless someone has changed it since it was read."""
    path = path.resolve()
    with replacing(path, expected=expected) as file:
        file.write(content)
        shutil.copymode(path, file.name)
