"""What a read gives, and how it fails."""

from dataclasses import dataclass

from unstuck.contract.values.gathering import Refusal
from unstuck.text.decoding import decode

SECONDS = 10


@dataclass(frozen=True)
class Content:
    text: str
    first_line: int = 1


class Unreadable(Exception):
    def __init__(self, why: Refusal) -> None:
        self.why = why


def as_text(raw: bytes) -> str:
    text = decode(raw)
    sample = text[:4096]
    if sum(not (mark.isprintable() or mark.isspace() or mark == "\x1b") for mark in sample) > len(sample) / 20:
        raise Unreadable(Refusal.NOT_TEXT)
    return text
