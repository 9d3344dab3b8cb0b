"""Finds the paths and URLs in a turn."""

import re
from collections.abc import Iterator

from unstuck_probe.local.reading.words import listed

_RUN = re.compile(r"[^\s<>\"“”`]+")
_LONGEST = 2048


def sources(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, without the sentence's punctuation around it."""
    for run in _RUN.finditer(text):
        if len(run[0]) <= _LONGEST and ("/" in run[0] or "." in run[0]):
            opened = run[0].rpartition("](")[2].lstrip("([{'‘*")
            name = _trimmed(opened)
            if _is_source(name):
                start = run.end() - len(opened)
                yield start, start + len(name)


def _trimmed(name: str) -> str:
    bare = name.rstrip(".,;:!?'’*]})…")
    # A bracket that the name itself opened belongs to it, as in a Wikipedia address.
    return bare + ")" if bare.count("(") > bare.count(")") and name[len(bare) :].startswith(")") else bare


def _is_source(name: str) -> bool:
    if "://" in name:
        scheme, _, rest = name.partition("://")
        return scheme.lower() in ("http", "https") and bool(rest)
    base, _, ending = name.rstrip("0123456789").rstrip(".").rpartition(".")
    if base and ending.lower() in listed("file_endings") and "@" not in name:
        return name.lower() not in listed("not_files")
    # One slash and a word is a command, as in "/probe".
    return (name.startswith(("~/", "./", "../")) and name[-1] != ".") or (name.startswith("/") and "/" in name[2:])
