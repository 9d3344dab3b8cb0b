"""The positions that the numbers in a reply could name. The model is told of them, and decides if they are meant so."""

import re

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ORDINAL = rf"{'|'.join(_ORDINALS)}|\d{{1,2}}(?:st|nd|rd|th)|top|middle|bottom|last|final"
_ANY_POSITION = re.compile(rf"\b(?:{_ORDINAL}|former|latter|\d|two|three|four|(?<=number )one|(?<=option )one)\b")
_LETTERS = "abcd"
_LETTER = re.compile(rf"(?:^(?=\w\W*(?:please\W*)?$)|option )([{_LETTERS}])\b")


def possible_positions(text: str, count: int) -> set[int]:
    """From 0, in a round of `count` lines. They may lie outside it."""
    text = text.casefold()
    by_letter = {_LETTERS.index(letter) for letter in _LETTER.findall(text)}
    return by_letter | {_position(word, count) for word in _ANY_POSITION.findall(text)}


def _position(word: str, count: int) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh")) - 1
    if word in _NUMBERS:
        return _NUMBERS.index(word)
    if word in _ORDINALS:
        return _ORDINALS.index(word)
    if word in ("top", "former"):
        return 0
    if word == "middle":
        return 1 if count == 3 else -1
    return count - 1
