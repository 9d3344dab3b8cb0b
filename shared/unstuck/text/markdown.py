"""Putting other people's text into Markdown so that it stays text."""

import re

_MARKUP = re.compile(r"[\\`*\[\]<>~|$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the characters that steer a terminal or reverse a line."""
    return _CONTROL.sub("", text)


def escape_controls(json_text: str) -> str:
    """The same JSON, safe to print. JSON's writers leave the C1 controls as they are."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def inline(text: str, most: int = 400) -> str:
    """One line of at most about `most` characters, in which nothing is markup."""
    flat = printable(" ".join(text.split()))
    return _MARKUP.sub(r"\\\g<0>", flat if len(flat) <= most else flat[:most].rstrip() + "…")


def code(name: str) -> str:
    """A name that is safe between backticks."""
    return printable(" ".join(name.split())).replace("`", "'")
