"""Says what one clause does: softmax regression on its sentence vector and its words, fitted on first start."""

import contextlib
import itertools
import tempfile
import zipfile
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from unstuck_probe.local.encoder import MODEL, Vectors, shared_encoder
from unstuck_probe.local.reading import phrasebook
from unstuck_probe.local.reading.phrasebook import Act
from unstuck_probe.local.reading.words import POINTER, SOURCE, TOPIC, Phrase, listed, listed_phrases, opening, slips

_ACTS = tuple(Act)
_STANCES = (Act.TAKE, Act.FILLER, Act.THANKS, Act.DENY, Act.NONE, Act.WITHDRAW)
_TROUBLE, _ERRAND = (Act.SYMPTOM, Act.UNEASE), (Act.PROCEED, Act.REQUEST)
_SPOKEN = {POINTER: "that option", TOPIC: "the thing", SOURCE: "the file"}
_BUCKETS = 1 << 15
_EPOCHS = 12
_MEANING = 3.0
"""The sentence vector's weight beside the words."""


class Classifier:
    def __init__(self, folder: Path) -> None:
        fitted = _load_or_fit(folder / f"reader-{zlib.crc32(MODEL.encode()):x}-{phrasebook.fingerprint()}.npz")
        self._by_meaning, self._by_words = fitted["meaning"], fitted["words"]
        lines = fitted["phrases"].tobytes().decode().split("\n")
        self.known = {tuple(line.split()): _ACTS[act] for line, act in zip(lines, fitted["acts"].tolist(), strict=True)}
        self.vocabulary = listed("heads").union(listed("topic_heads"), listed("hedges"), *self.known)
        self.stance_words = listed("grammar").union(*(said for said, act in self.known.items() if act in _STANCES))
        """The words with which people judge a line. None of them names one."""
        self.slips = slips(self.stance_words | {"first", "second", "third", "fourth", "last", "latter", "bottom"})
        takes = [said for said, act in self.known.items() if act is Act.TAKE and listed("negations").isdisjoint(said)]
        self._take_pairs = frozenset(pair for said in takes for pair in _pairs(said))
        self.urging_words = frozenset().union(*takes, *(said for said, act in self.known.items() if act is Act.PROCEED))
        self._take_words = frozenset(itertools.chain.from_iterable(takes))

    def classify(self, said: Phrase) -> tuple[Act, float]:
        """The likeliest act and its probability. A phrase from the files is certain."""
        if said in self.known:
            return self.known[said], 1.0
        odds = _softmax(_MEANING * meaning(_spoken(said)) @ self._by_meaning + _word_scores(self._by_words, _ids(said)))
        # Being torn between two kindred acts is no doubt about the clause.
        urges = opening(said, listed_phrases("urgings"))
        for acts in (_TROUBLE, (*_ERRAND, Act.TAKE) if urges else _ERRAND):
            kin = [_ACTS.index(act) for act in acts]
            pooled, likeliest = odds[kin].sum(), kin[int(odds[kin].argmax())]
            odds[kin] = 0
            odds[likeliest] = pooled
        return _ACTS[int(odds.argmax())], min(float(odds.max()), 0.99)

    def reads_as_take(self, said: Phrase, sure: float) -> bool:
        """Nothing in the clause is unexplained: its words are those of takes, and stand much as they do there."""
        new = [pair for pair in _pairs(said) if pair not in self._take_pairs]
        if not new:
            return True
        if said[0] in listed("questions") or not self._take_words.issuperset(said):
            return False
        if POINTER not in said and TOPIC not in said:
            return sure >= 0.85
        # A topic turns praise into denial: "the second one is fine", but "the disk is fine".
        judges_topic = TOPIC in said and said[-1] != TOPIC and said[-2] != TOPIC
        return sure >= 0.95 and len(new) <= 2 and not judges_topic and not any(TOPIC in pair for pair in new)


@cache
def shared_classifier() -> Classifier:
    return Classifier(user_cache_path("unstuck"))


@lru_cache(maxsize=2048)
def meaning(text: str) -> Vectors:
    vector: Vectors = shared_encoder().encode([text])[0]
    return vector


def _spoken(said: Phrase) -> str:
    return " ".join(_SPOKEN.get(word, word) for word in said)


def _pairs(said: Phrase) -> list[tuple[str, str]]:
    return list(itertools.pairwise(("^", *said, "$")))


def _ids(said: Phrase) -> NDArray[np.intp]:
    features = {"", *said, *map(" ".join, _pairs(said)), "^ " + " ".join(said[:2])}
    return np.unique([zlib.crc32(feature.encode(errors="replace")) % _BUCKETS for feature in features])


def _word_scores(weights: Vectors, ids: NDArray[np.intp]) -> Vectors:
    scores: Vectors = weights[ids].sum(axis=0) * (2 / len(ids) ** 0.5)
    return scores


def _softmax(scores: Vectors) -> Vectors:
    raised: Vectors = np.exp(scores - scores.max())
    return raised / float(raised.sum())


def _fit() -> dict[str, NDArray[Any]]:
    known, sample = phrasebook.phrases()
    vectors = _MEANING * shared_encoder().encode([_spoken(said) for said in sample])
    examples = [(vector, _ids(said), _ACTS.index(known[said])) for vector, said in zip(vectors, sample, strict=True)]
    by_meaning = np.zeros((vectors.shape[1], len(_ACTS)), dtype=np.float32)
    by_words = np.zeros((_BUCKETS, len(_ACTS)), dtype=np.float32)
    chance = np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        rate = 0.25 * (1 - epoch / _EPOCHS)
        for row in chance.permutation(len(examples)):
            vector, ids, act = examples[row]
            error = _softmax(vector @ by_meaning + _word_scores(by_words, ids))
            error[act] -= 1
            by_meaning -= np.outer(vector, 0.5 * rate * error)
            by_words[ids] -= (2 * rate / len(ids) ** 0.5) * error
    return {
        "meaning": by_meaning,
        "words": by_words,
        "phrases": np.frombuffer("\n".join(map(" ".join, known)).encode(), dtype=np.uint8),
        "acts": np.array([_ACTS.index(act) for act in known.values()], dtype=np.uint8),
    }


def _load_or_fit(path: Path) -> dict[str, NDArray[Any]]:
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        stored = np.load(file)
        return {name: stored[name] for name in ("meaning", "words", "phrases", "acts")}
    fitted = _fit()
    # A cache that cannot be written only makes the next start slower.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            np.savez(draft, allow_pickle=False, **fitted)
            draft.replace(path)
    return fitted
