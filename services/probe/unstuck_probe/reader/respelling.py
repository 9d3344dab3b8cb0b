"""Mends slips of the finger in a reply, where the word that was meant is one that the round has just shown."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from unstuck.contract.values.rounds import Line
from unstuck_probe.message import WrittenText
from unstuck_probe.reader.tokens import ORDINALS

_LONG_WORD = re.compile(r"[A-Za-z]{4,}")
_LEAST_LIKENESS = 0.8
"""Two swapped letters in a word of five come to just this."""


def respelled(message: WrittenText, lines: Sequence[Line], is_a_word: Callable[[str], bool]) -> WrittenText:
    """Only the model reads the result. Quotes and plain answers keep to what was written."""
    shown = {*ORDINALS, *_LONG_WORD.findall(" ".join(line.situation.lower() for line in lines))}

    def mended(found: re.Match[str]) -> str:
        written = found[0].lower()
        if written in shown or is_a_word(written):
            return found[0]
        # A slip seldom falls on the first letter, and "unpaid" must not become "paid".
        alike = [word for word in shown if word[0] == written[0] and abs(len(word) - len(written)) <= 1]
        return next(iter(get_close_matches(written, alike, 1, _LEAST_LIKENESS)), found[0])

    words = (replace(word, text=_LONG_WORD.sub(mended, word.text)) for word in message.words)
    return replace(message, words=tuple(words))
