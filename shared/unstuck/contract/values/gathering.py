"""Reads beyond the conversation: those that are offered, and those that could not be made."""

from enum import StrEnum

from unstuck.contract.values.turns import Value

MAX_POINTERS = 8
EARLIER = "conversation:"
"""How the locator of evidence from an earlier conversation begins."""


class Offer(Value):
    """Exactly what an admission would read."""

    files: tuple[str, ...] = ()
    conversations: tuple[str, ...] = ()


class Refusal(StrEnum):
    NOT_ALLOWED = "not_allowed"
    NOT_FOUND = "not_found"
    NOT_TEXT = "not_text"
    TOO_SLOW = "too_slow"


class Unread(Value):
    source: str
    why: Refusal
