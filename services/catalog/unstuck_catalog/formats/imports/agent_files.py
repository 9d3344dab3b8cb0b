"""The files of a Dialogflow export, from a folder or from a zip. A zip is never unpacked to disk."""

import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from unstuck.errors import UnstuckError
from unstuck_catalog.files import MAX_BYTES, CatalogFile, content_of

MAX_FILES = 100_000
_WANTED = re.compile(r"agent\.json|intents/(?:[^/]+/(?:trainingPhrases/)?)?(?!\._)[^/]+\.json")


def contents(file: CatalogFile) -> dict[str, bytes]:
    """By each file's path from the folder of agent.json."""
    if not file.parts:
        try:
            return _unzipped(zipfile.ZipFile(io.BytesIO(content_of(file.path))))
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError) as error:
            raise UnstuckError(f"it is not a whole zip file ({error})") from None
    named = {each.path.relative_to(file.path.parent).as_posix(): each for each in (file, *file.parts)}
    wanted = {name: each for name, each in named.items() if _WANTED.fullmatch(name)}
    _must_fit([each.stamp[0] for each in wanted.values()])
    found = {}
    for name, each in wanted.items():
        try:
            found[name] = content_of(each.path)
        except UnstuckError as error:
            raise UnstuckError(f"{name}: {error}") from None
    return found


def _unzipped(archive: zipfile.ZipFile) -> dict[str, bytes]:
    members = {PurePosixPath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    roots = [path.parent for path in members if path.name == "agent.json" and "__MACOSX" not in path.parts]
    if not roots:
        raise UnstuckError("it is a zip with no agent.json, so it is no Dialogflow export; unpack it")
    depth = min(len(each.parts) for each in roots)
    root, *others = (each for each in roots if len(each.parts) == depth)
    if others:
        raise UnstuckError("it holds several agents; make a zip of each")
    named = {str(path.relative_to(root)): each for path, each in members.items() if path.is_relative_to(root)}
    wanted = {name: each for name, each in named.items() if _WANTED.fullmatch(name)}
    _must_fit([each.file_size for each in wanted.values()])
    found = {}
    for name, each in wanted.items():
        # Python bounds the output of no other method, so a false size could fill the memory.
        if each.flag_bits & 1 or each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnstuckError("it is encrypted, or not compressed with Deflate; unpack it, and name the folder")
        with archive.open(each) as member:
            found[name] = member.read(each.file_size)
    return found


def _must_fit(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise UnstuckError(f"its intents are over the limit of {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files")
