"""Whether a sentence has one of a few meanings, by the examples in `meanings.toml` that are nearest to it."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from unstuck_probe.encoder import Encoder, Vectors
from unstuck_probe.message_encoding import Tokens, encode_together, lines_of, pieces_of, sentences_of

_CLAUSE_END = re.compile(r"(?i)[.,;:!?]+| - | (?:and|but|so|though) ")
_MAX_PARTS = 8
_MAX_CHARACTERS = 1500
_SHORT_TEXT = 200
_DILUTION = 0.3
"""How far the words around a part may pull its cosine below the floor. In the training messages none passes 0.25."""


class _Part(NamedTuple):
    text: str
    in_context: Vectors
    """The sum of its tokens' vectors, from the pass over the whole message."""


class Meanings:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def means(self, text: str, meaning: str) -> bool:
        return self.closeness(text, meaning) > 0

    def has_a_clause_that_means(self, text: str, meaning: str) -> bool:
        clauses = [clause for sentence in self._sentences(text) for clause in _clauses(*sentence)]
        return self._any_means(clauses[:_MAX_PARTS], meaning)

    def has_a_sentence_that_means(self, text: str, meaning: str) -> bool:
        """A short text counts as one too, since "I wrote last week. Anything?" has its meaning only as a whole."""
        sentences = [_Part(sentence, tokens.vectors.sum(axis=0)) for sentence, tokens in self._sentences(text)]
        if len(sentences) > 1 and len(text) <= _SHORT_TEXT:
            sentences.append(_Part(text, np.sum([sentence.in_context for sentence in sentences], axis=0)))
        return self._any_means(sentences[-_MAX_PARTS - 1 :], meaning)

    def closeness(self, text: str, meaning: str) -> float:
        """The cosine to its nearest example. It is 0 where that is under the floor, or a counter-example is nearer."""
        entry = _entries()[meaning]
        nearest = self._nearest(text, entry["like"])
        if nearest < entry["floor"] or nearest <= self._nearest(text, entry.get("unlike", ())):
            return 0
        return nearest

    def _nearest(self, text: str, examples: list[str]) -> float:
        return self._nearest_to(self._encoder.vector(text.strip()), examples)

    def _nearest_to(self, vector: Vectors, examples: list[str]) -> float:
        return max((float(vector @ _vector(self._encoder, example)) for example in examples), default=0)

    def _sentences(self, text: str) -> list[tuple[str, Tokens]]:
        """They are cut as the reader and the drawer cut them, so this costs no pass of its own."""
        whole = [sentence for line in lines_of(text[:_MAX_CHARACTERS]) for sentence in sentences_of(line)]
        pieces = list(dict.fromkeys(piece for sentence in whole for piece in pieces_of(sentence)))
        return list(zip(pieces, encode_together(self._encoder, pieces), strict=True))

    def _any_means(self, parts: Sequence[_Part], meaning: str) -> bool:
        """A part is encoded by itself only if it comes near to the meaning where it stands."""
        entry = _entries()[meaning]
        for part in parts:
            least = (entry["floor"] - _DILUTION) * float(np.linalg.norm(part.in_context))
            if self._nearest_to(part.in_context, entry["like"]) >= least and self.means(part.text, meaning):
                return True
        return False


def _clauses(sentence: str, tokens: Tokens) -> Iterator[_Part]:
    """Those of more than one word."""
    start = 0
    for clause in _CLAUSE_END.split(sentence):
        start = sentence.index(clause, start)
        stop = start + len(clause)
        if len(clause.split()) > 1:
            own_tokens = slice(bisect_left(tokens.starts, start - 1), bisect_left(tokens.starts, stop))
            yield _Part(clause, tokens.vectors[own_tokens].sum(axis=0))
        start = stop


@cache
def _vector(encoder: Encoder, example: str) -> Vectors:
    vector: Vectors = encoder.vector(example)
    return vector


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("meanings.toml").read_text("utf-8"))
