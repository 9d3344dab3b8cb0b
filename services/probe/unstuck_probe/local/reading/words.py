"""Turns text into plain words that remember where they were written."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

Phrase = tuple[str, ...]

DATA = files("unstuck_probe.local.reading")
LISTS = tomllib.loads((DATA / "words.toml").read_text(encoding="utf-8"))

POINTER, TOPIC, SOURCE = "<line>", "<topic>", "<source>"
"""What stands for a line that is pointed at ("the disk one"), for its subject ("the disk"), and for a path or URL."""

QUOTE = '"'
BREAKS = frozenset(",.;:!?\n—()…")

_TOKEN = re.compile(r"(?<!\w)/s\b|[^\W_]+(?:'[^\W_]+)?|(?<!\w)-+(?!\w)|--+|\n|[^\w\s]")
_PLAIN = str.maketrans("’‘´“”«»–？", '\'\'\'""""—?')
_SILENT = frozenset("-'`*/\ufe0f\ufeff\u200b🙂😊😅")
_SPELLINGS = {typed: tuple(plain.split()) for plain, forms in LISTS["spellings"].items() for typed in forms.split()}


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    turn: int = 0
    """Which of the utterance's turns holds it."""
    start: int = 0
    end: int = 0


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(LISTS[name].split())


@cache
def listed_phrases(name: str) -> frozenset[Phrase]:
    return frozenset(tuple(entry.split("_")) for entry in listed(name))


def opening(words: Sequence[str], phrases: Collection[Phrase], longest: int = 9) -> int:
    """The length of the longest of the phrases that the words begin with, or 0."""
    return next((size for size in range(min(len(words), longest), 0, -1) if tuple(words[:size]) in phrases), 0)


def split(text: str, turn: int = 0, offset: int = 0) -> list[Word]:
    """Words and punctuation, in lower case, with contractions and slang spelled out."""
    words: list[Word] = []
    for match in _TOKEN.finditer(text.translate(_PLAIN)):
        for plain in _spell_out(match[0].casefold()):
            if plain not in listed("softeners") or (words and words[-1].text in listed("negations")):
                words.append(Word(plain, turn, offset + match.start(), offset + match.end()))
    return words


def plain(text: str) -> Phrase:
    return tuple(word.text for word in split(text) if word.text not in BREAKS and word.text != QUOTE)


def _spell_out(typed: str) -> Phrase:
    if typed in _SPELLINGS:
        return _SPELLINGS[typed]
    if typed in _SILENT:
        return ()
    if typed.startswith("-"):
        return ("—",)
    for ending, word in LISTS["endings"].items():
        if typed.endswith(ending):
            return (typed.removesuffix(ending), word)
    return (typed,)


def stem(word: str) -> str:
    """Crude, but the same for "drops", "dropped" and "dropping"."""
    for ending in ("ing", "ies", "ied", "ed", "es", "ly", "s", "y", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def slips(words: Iterable[str]) -> Mapping[str, str]:
    """Each word, under itself and the ways that fingers miss it. `?` is any wrong letter."""
    ordered = sorted(words)
    return {slip: word for word in ordered for slip in _slips_of(word)} | {word: word for word in ordered}


def _slips_of(word: str) -> Iterator[str]:
    if len(word) < 3 or not word.isalpha():
        return
    for at in range(1, len(word)):
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
        if len(word) >= 5:
            yield word[:at] + "?" + word[at + 1 :]
        if len(word) >= 5 and (at < len(word) - 1 or len(word) >= 6):
            yield word[:at] + word[at + 1 :]


def repaired(typed: str, tables: Sequence[Mapping[str, str]]) -> str:
    """The word that an unknown one was meant to be, if one slip explains it."""
    places = range(1, len(typed)) if 5 <= len(typed) <= 20 else ()
    near = [typed[:at] + gap + typed[at + 1 :] for gap in ("?", "") for at in places]
    return next((table[form] for form in (typed, *near) for table in tables if form in table), typed)
