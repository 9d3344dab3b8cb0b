"""The word lists and patterns of `english.toml`, and text cut into words."""

import re
import tomllib
import zlib
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

_DATA = tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8"))

FUNCTION = frozenset[str](_DATA["words"]["function"].split())
LIGHT = FUNCTION.union(_DATA["words"]["light"].split())
VAGUE = frozenset[str](_DATA["words"]["vague"].split())
NEGATING = frozenset[str](_DATA["words"]["negating"].split())
ALARMING = frozenset[str](_DATA["words"]["alarming"].split())
DENIAL = re.compile(_DATA["patterns"]["denial"], re.VERBOSE)
CONTRAST = re.compile(_DATA["patterns"]["contrast"], re.VERBOSE)
MISGIVING = re.compile(_DATA["patterns"]["misgiving"], re.VERBOSE)
UNEASE: tuple[str, ...] = tuple(_DATA["idle"]["unease"])
COURTESY: tuple[str, ...] = tuple(_DATA["idle"]["courtesy"])

GRAM_SLOTS = 1 << 18
_WORD = re.compile(r"[^\W_]{1,40}")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("'", "").replace("’", ""))


def content(text: str) -> list[str]:
    """The words that could name a symptom."""
    return [word for word in words(text) if word not in LIGHT and word not in VAGUE and not word.isdigit()]


def grams(text: str) -> NDArray[np.int32]:
    """The distinct runs of three to five letters in the text's words, hashed. They survive typos and inflection."""
    return np.fromiter({gram for word in words(text) if word not in FUNCTION for gram in _grams(word)}, np.int32)


@lru_cache(maxsize=1 << 15)
def _grams(word: str) -> tuple[int, ...]:
    padded = f" {word} ".encode()
    runs = (padded[start : start + size] for size in (3, 4, 5) for start in range(len(padded) - size + 1))
    return tuple(zlib.crc32(run) % GRAM_SLOTS for run in runs)
