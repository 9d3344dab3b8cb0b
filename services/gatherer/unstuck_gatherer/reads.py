"""What a read gives, and how it fails."""

from dataclasses import dataclass

from unstuck.contract.values.gathering import Refusal
from unstuck.text.decoding import as_text

SECONDS = 10


@dataclass(frozen=True)
class Content:
    text: str
    first_line: int = 1


class Unreadable(Exception):
    def __init__(self, why: Refusal) -> None:
        self.why = why


def content_of(raw: bytes, first_line: int = 1) -> Content:
    if (text := as_text(raw)) is None:
        raise Unreadable(Refusal.NOT_TEXT)
    return Content(text, first_line)
