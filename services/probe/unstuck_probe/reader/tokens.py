"""A message and a round's lines as the model's tokens. Training and reading share this, so they cannot drift apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import emoji
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

MAX_MESSAGE_TOKENS = 128
_MAX_SITUATION_TOKENS = 48
_MAX_HINT_TOKENS = 24
_MAX_CHARACTERS = 400
_START, _SEPARATOR = 1, 2
ORDINALS = ("first", "second", "third", "fourth")


@dataclass(frozen=True)
class LineInput:
    position: int
    count: int
    """How many lines the round has."""
    situation: str
    skill: str = ""
    ground: str = ""
    rules_out: str = ""


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    words: list[int]
    """For each token of the message, the word that it comes from. Those tokens follow the start token."""
    lines: list[slice]
    whole: bool

    def spread(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """A row for each token: its line's, or zeros."""
        spread = np.zeros((len(self.ids), rows.shape[1]), np.float32)
        for line, row in zip(self.lines, rows, strict=True):
            spread[line] = row
        return spread


def tokenize(tokenizer: Tokenizer, words: Sequence[str], lines: Sequence[LineInput]) -> Tokens:
    spelled = [_spelled(word) for word in words[: MAX_MESSAGE_TOKENS + 1]]
    message = tokenizer.encode(spelled, is_pretokenized=True, add_special_tokens=False)
    ids, spans = [_START, *message.ids[:MAX_MESSAGE_TOKENS], _SEPARATOR], []

    def encoded(text: str, most: int) -> list[int]:
        return list(tokenizer.encode(_spelled(text), add_special_tokens=False).ids[:most])

    for line in lines:
        start = len(ids)
        ids += encoded(f"{_place(line)}: {line.situation}", _MAX_SITUATION_TOKENS)
        skill = line.skill.replace("-", " ").replace("_", " ")
        for frame, hint in (("({})", skill), ('"{}"', line.ground), ("unless {}", line.rules_out)):
            ids += encoded(frame.format(hint), _MAX_HINT_TOKENS) if hint else []
        ids.append(_SEPARATOR)
        spans.append(slice(start, len(ids)))
    sources = [word or 0 for word in message.word_ids[:MAX_MESSAGE_TOKENS]]
    return Tokens(ids, sources, spans, len(message.ids) <= MAX_MESSAGE_TOKENS)


def _place(line: LineInput) -> str:
    if line.count == 1:
        return "only"
    where = " last" if line.position == line.count - 1 else " middle" if (line.position, line.count) == (1, 3) else ""
    return f"{ORDINALS[line.position]} {line.position + 1}{where}"


def _spelled(text: str) -> str:
    """In lower case, which also keeps "[SEP]" from being a separator, and with each emoji as its name."""
    text = text[:_MAX_CHARACTERS].encode(errors="replace").decode().lower().translate(_STRAIGHT_QUOTES)
    return text if text.isascii() else emoji.replace_emoji(text, _emoji_name).strip()


def _emoji_name(_: str, data: dict[str, str]) -> str:
    return f" ({data['en'].strip(':').replace('_', ' ').lower()}) "


_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
