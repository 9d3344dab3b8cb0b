"""Changing an operator's file so that no reader sees half of it."""

import os
import shutil
import tempfile
from pathlib import Path

from unstuck.errors import UnstuckError


def replace_file(path: Path, content: bytes, *, expected: bytes) -> None:
    """Replace the file, or the one that it links to, unless someone has changed it since it was read."""
    path = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".unstuck-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(path, draft)
            if path.read_bytes() != expected:
                raise UnstuckError(f"{path} has changed meanwhile, and is left as it is. Run the command again.")
            draft.replace(path)
    except OSError as error:
        raise UnstuckError(f"{path} cannot be written: {error.strerror}.") from None
