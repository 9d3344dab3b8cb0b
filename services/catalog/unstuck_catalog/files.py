"""Finding a source's files, and reading one without hanging on a pipe or filling the memory."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from unstuck.errors import UnstuckError
from unstuck.text.decoding import decode

MAX_FOLDERS = 100_000
_MIB = 1024 * 1024
MAX_BYTES = 64 * _MIB
_SKIPPED_FOLDERS = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", "__MACOSX"}


@dataclass(frozen=True)
class CatalogProblem:
    where: str
    cause: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


@dataclass(frozen=True)
class CatalogFile:
    """Equal to an earlier look at the same path only while the file is unchanged."""

    path: Path
    identity: tuple[int, int]
    stamp: tuple[int, int, int]
    parts: tuple["CatalogFile", ...] = ()
    """The files that are read with it, as a Dialogflow agent's intents are with its agent.json."""


Listing = tuple[CatalogFile | CatalogProblem, ...]


def listing(source: Path) -> Listing:
    if not os.path.isdir(source):  # noqa: PTH112 - never raises
        return (_stat(source),)
    found = tuple(_walk(source))
    # An agent among folders of skills is one skill's asset, so only a source with no SKILL.md can be a wrapper.
    wraps = not any(isinstance(each, CatalogFile) for each in found)
    return found + (tuple(_agents(source, "agent.json")) or (tuple(_agents(source, "*/agent.json")) if wraps else ()))


def text_of(path: Path) -> str:
    return decode(content_of(path))


def content_of(path: Path) -> bytes:
    limit = _MIB if path.suffix.lower() == ".md" else MAX_BYTES
    try:
        _must_be_plain(path.stat(), limit)  # Merely opening a device can set something off.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            _must_be_plain(os.fstat(file.fileno()), limit)
            return file.read(limit)
    except OSError as error:
        raise UnstuckError(f"it cannot be read: {error.strerror}") from None


def _must_be_plain(status: os.stat_result, limit: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise UnstuckError("it is a pipe, socket or device, and not a file")
    if status.st_size > limit:
        raise UnstuckError(f"it is larger than the limit of {limit // _MIB} MiB")


def _stat(path: Path) -> CatalogFile | CatalogProblem:
    try:
        status = path.stat()
    except OSError as error:
        broken = os.path.islink(path)  # noqa: PTH114 - never raises
        return CatalogProblem(
            str(path), f"{'its link leads nowhere' if broken else 'it cannot be read'}: {error.strerror}"
        )
    return CatalogFile(path, (status.st_dev, status.st_ino), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _agents(source: Path, pattern: str) -> Iterator[CatalogFile | CatalogProblem]:
    try:
        for path in sorted(source.glob(pattern)):
            if path.parent != source and path.parent.name.startswith(".."):
                continue
            folder = path.parent / "intents"
            paths = sorted(each for depth in ("", "*/", "*/trainingPhrases/") for each in folder.glob(f"{depth}*.json"))
            parts = list(map(_stat, paths))
            yield from (each for each in parts if isinstance(each, CatalogProblem))
            if files := tuple(each for each in parts if isinstance(each, CatalogFile)):
                yield replace(agent, parts=files) if isinstance(agent := _stat(path), CatalogFile) else agent
    except OSError as error:
        yield CatalogProblem(str(source), f"it cannot be read: {error.strerror}")


def _walk(source: Path) -> Iterator[CatalogFile | CatalogProblem]:
    """In the order of their paths, with linked folders last, so that a skill is found under its own path."""
    folders, links, seen = [source], list[Path](), set[tuple[int, int]]()
    # A link to a folder above the source is a loop too, and would take in all of the source's neighbours.
    seen |= {
        above.identity for above in map(_stat, Path(os.path.realpath(source)).parents) if isinstance(above, CatalogFile)
    }
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield CatalogProblem(str(folder), f"it cannot be read: {error.strerror}")
            continue
        if len(seen) > MAX_FOLDERS:
            yield CatalogProblem(str(source), f"it has more than {MAX_FOLDERS:,} folders; name those that hold skills")
            return
        inside = []
        for entry in entries:
            # Kubernetes keeps a volume's versions in folders that start with two dots, and links to the current one.
            if entry.name in _SKIPPED_FOLDERS or entry.name.startswith(".."):
                continue
            if entry.is_dir(follow_symlinks=False):
                inside.append(folder / entry.name)
            elif entry.name.upper() == "SKILL.MD":
                yield _stat(folder / entry.name)
            elif entry.is_symlink():
                target = _stat(link := folder / entry.name)
                if isinstance(target, CatalogProblem) and not link.suffix:
                    yield CatalogProblem(target.where, target.cause, warning=True)
                elif isinstance(target, CatalogFile) and link.is_dir():
                    links.append(link)
        folders += reversed(inside)
