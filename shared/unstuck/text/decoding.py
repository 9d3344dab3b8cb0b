"""The one place where bytes become text."""

import codecs
import re
from pathlib import Path

import chardet

from unstuck.errors import UnstuckError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = ("cp874", "cp932", "cp949", "gb18030", "big5", *(f"cp{page}" for page in range(1250, 1259)))


def encoding_of(raw: bytes) -> str:
    """Among those that editors and spreadsheets save in. Plain ASCII counts as UTF-8."""
    found = chardet.detect(raw, include_encodings=_UNICODE + _WINDOWS, max_bytes=len(raw) + 1)["encoding"]
    return "utf-8" if found in (None, "ascii") else codecs.lookup(str(found)).name


def decode(raw: bytes) -> str:
    """With every kind of line end as a newline."""
    return re.sub(r"\r\n?", "\n", raw.decode(encoding_of(raw), "replace").lstrip("\ufeff"))


def as_text(raw: bytes) -> str | None:
    """None for a picture, an archive or anything else that is no text."""
    text = decode(raw)
    sample = text[:4096]
    garbled = sum(mark == "\ufffd" or not (mark.isprintable() or mark.isspace() or mark == "\x1b") for mark in sample)
    return None if garbled > len(sample) / 50 or text.startswith("%PDF") else text


def encode_like(original: bytes, text: str) -> bytes:
    """In the original's encoding and line ends, so that even a wrong guess leaves the other bytes unchanged."""
    ended = text.replace("\n", "\r\n") if re.search(rb"\r\0?\n", original) else text
    try:
        return ended.encode(encoding := encoding_of(original))
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise UnstuckError(f"A skill's file is in {encoding}, which has no {letter!r}. Save it as UTF-8.") from None


def bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnstuckError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(bytes_of(path))
