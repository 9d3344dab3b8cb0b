"""Reads an order for the work, whose details no list of phrases could hold: "book it for Tuesday at nine"."""

from unstuck_probe.local.reading.phrasebook import Act, expand
from unstuck_probe.local.reading.words import LISTS, POINTER, TOPIC, Phrase, listed, opening

_ORDERS = frozenset(phrase for template in LISTS["orders"] for phrase in expand(template))
_OFFERED = frozenset({("it",), ("that",), ("that", "one"), ("this", "one"), (POINTER,), (TOPIC,)})


def errand_in(said: Phrase) -> Act | None:
    """A take where what is ordered is the line itself, with no more than a time or a number after it."""
    size = opening(said, _ORDERS, 12)
    offered = opening(said[size:], _OFFERED) if size else 0
    return Act.TAKE if offered and all(map(_is_detail, said[size + offered :])) else None


def is_order(said: Phrase) -> bool:
    return bool(opening(said, _ORDERS, 12))


def _is_detail(word: str) -> bool:
    return word in listed("details") or word[0].isdigit()
