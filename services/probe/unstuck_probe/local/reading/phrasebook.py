"""The phrases that the reader learns from: one file for each thing that a clause can do."""

import hashlib
import itertools
import random
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum, auto

from unstuck_probe.local.reading.words import DATA, POINTER, SOURCE, TOPIC, Phrase, plain

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"([$#@%])")
_SLOTS = {"$": (POINTER,), "#": (TOPIC,), "@": (POINTER, TOPIC), "%": (SOURCE,)}


class Act(StrEnum):
    """What a clause does. Where two files hold the same phrase, the earlier act here has it."""

    WITHDRAW = auto()
    DOUBT = auto()
    DENY = auto()
    NONE = auto()
    FILLER = auto()
    TAKE = auto()
    THANKS = auto()
    ASK = auto()
    STOP = auto()
    DECLINE = auto()
    TRIED = auto()
    PROCEED = auto()
    ASIDE = auto()
    BACK = auto()
    SYMPTOM = auto()
    ADMIT = auto()
    FORBID = auto()
    CHANGED = auto()
    PROBE = auto()
    FINE = auto()
    UNEASE = auto()
    REQUEST = auto()
    CHAT = auto()
    FOREIGN = auto()


def expand(template: str) -> Iterator[Phrase]:
    """Every phrase that a template stands for: `{a|b|}` is a choice, and `$`, `#`, `@` and `%` are slots."""
    parts = [part.split("|") if at % 2 else [part] for at, part in enumerate(_CHOICE.split(template))]
    for choice in itertools.product(*parts):
        pieces = _SLOT.split("".join(choice))
        slots = [[(name,) for name in _SLOTS[piece]] if at % 2 else [plain(piece)] for at, piece in enumerate(pieces)]
        yield from filter(None, (sum(words, ()) for words in itertools.product(*slots)))


def fingerprint() -> str:
    """Names the data and the code that reads it, so that a change to either fits the classifier again."""
    names = ["words.toml", "words.py", "phrasebook.py", "classifier.py", *(f"phrases/{act}.txt" for act in Act)]
    return hashlib.sha256(b"\0".join(DATA.joinpath(name).read_bytes() for name in names)).hexdigest()[:24]


def phrases() -> tuple[Mapping[Phrase, Act], list[Phrase]]:
    """Every phrase with its act, and a sample to fit on in which no template of many choices drowns the rest."""
    acts: dict[Phrase, Act] = {}
    sample: list[Phrase] = []
    for act in Act:
        for template in DATA.joinpath(f"phrases/{act}.txt").read_text(encoding="utf-8").splitlines():
            if not template.startswith("//"):
                new = [phrase for phrase in dict.fromkeys(expand(template)) if phrase not in acts]
                acts.update(dict.fromkeys(new, act))
                sample += random.Random(template).sample(new, min(len(new), round(2.5 * len(new) ** 0.55)))
    return acts, sample
