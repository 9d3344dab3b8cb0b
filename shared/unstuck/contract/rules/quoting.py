"""Telling a person's own words from ours, where they quote a round or their mail program does."""

import re
from collections.abc import Sequence

from unstuck.contract.values.turns import Origin, Turn

_LOOK_BACK = 20
_MIN_WORDS = 4
"""A shorter sentence may be the same as ours by chance."""

_SENTENCE = re.compile(r"[^.!?\n“”\"]+[.!?]*")
_QUOTED_LINE = re.compile(r"^[ \t]*(?:>|&gt;).*", re.MULTILINE)
_THEIR_WORDS = re.compile(r"“[^”]*”")


def own_words(turn: Turn, turns: Sequence[Turn]) -> str:
    """The turn's text, with line breaks in place of whatever repeats what we said before it."""
    before = turns[max(0, turn.turn - _LOOK_BACK) : turn.turn]
    ours = "\n".join(each.text for each in before if each.origin is Origin.ASSISTANT)
    if not ours:
        return turn.text
    text = turn.text
    if _QUOTED_LINE.search(text):
        # Mail programs wrap what they quote, so a quoted line may be any stretch of ours.
        everything = plain_words(ours)
        text = _QUOTED_LINE.sub(lambda line: _blank(line[0], plain_words(line[0]) in everything), text)
    # What we put in quotation marks was the person's to begin with, and they may say it again.
    sentences = set(map(plain_words, _SENTENCE.findall(_THEIR_WORDS.sub("\n", ours))))
    long_enough = {each for each in sentences if len(each.split()) >= _MIN_WORDS}
    return _SENTENCE.sub(lambda sentence: _blank(sentence[0], plain_words(sentence[0]) in long_enough), text)


def plain_words(text: str) -> str:
    """Without case, punctuation or markup, none of which survives being shown and copied."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold().replace("&gt;", "")))


def _blank(text: str, is_ours: bool) -> str:
    return "\n" * len(text) if is_ours else text
