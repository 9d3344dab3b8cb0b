"""The trained model: a pretrained DeBERTa from the hub with our own adapter added, run by onnxruntime."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from unstuck_probe.onnx_models import HubModel, single_threaded
from unstuck_probe.reader.hints import hints
from unstuck_probe.reader.labels import ACTS, FLAGS, MARKS, QUOTED, Act, Flag, LineMark
from unstuck_probe.reader.thresholds import LIKELY
from unstuck_probe.reader.tokens import LineInput, tokenize

BASE = HubModel("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
WEIGHTS = Path(__file__).with_name("weights")
_LARGEST_WEIGHT = 63
"""Weights are rounded to seven bits, since eight can overflow on processors that have only AVX2."""

_loading = threading.Lock()


@dataclass(frozen=True)
class Prediction:
    """Probabilities: of each act, each flag, each mark for each line, and of each word being one to quote."""

    acts: dict[Act, float]
    flags: dict[Flag, float]
    marks: list[dict[LineMark, float]]
    quoted: dict[int, float]
    whole: bool

    def chance(self, *acts: Act) -> float:
        return sum(self.acts[act] for act in acts)

    def likely(self, *acts: Act) -> bool:
        return self.chance(*acts) >= LIKELY

    def marked(self, mark: LineMark) -> tuple[int, ...]:
        return tuple(at for at, marks in enumerate(self.marks) if marks[mark] >= LIKELY)

    @property
    def names_a_line(self) -> bool:
        return len(self.marked(LineMark.UNMENTIONED)) < len(self.marks)


class Network:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        tokenizer, base = BASE.file("tokenizer.json"), BASE.file("model.safetensors")
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer)
            options = single_threaded()
            tensors = {name: onnxruntime.OrtValue.ortvalue_from_numpy(it) for name, it in _tensors(base, weights)}
            options.add_external_initializers(list(tensors), list(tensors.values()))
            self._session = onnxruntime.InferenceSession(weights / "graph.onnx", options, ["CPUExecutionProvider"])
            # The embeddings are two thirds of the file, and a message needs a few rows, so they stay on disk.
            self._embeddings = safe_open(base, "numpy").get_slice(EMBEDDINGS)
        except Exception as error:  # None of these libraries has a narrower base class.
            raise BASE.damaged(error) from error

    def predict(self, words: Sequence[str], lines: Sequence[LineInput]) -> Prediction:
        tokens = tokenize(self._tokenizer, words, lines)
        embedded = np.concatenate([self._embeddings[token : token + 1] for token in tokens.ids])
        feed = {"embedded": embedded[None], "hints": tokens.spread(hints(words, lines))[None]}
        scores = self._session.run(None, feed)[0][0]
        return Prediction(
            acts=dict(zip(Act, _softmax(scores[0, ACTS]), strict=True)),
            flags=dict(zip(Flag, _sigmoid(scores[0, FLAGS]), strict=True)),
            marks=[dict(zip(LineMark, _softmax(scores[line, MARKS].mean(0)), strict=True)) for line in tokens.lines],
            quoted=dict(zip(tokens.words, _sigmoid(scores[1:, QUOTED]), strict=False)),
            whole=tokens.whole,
        )


def shared_network() -> Network:
    with _loading:
        return _loaded()


@cache
def _loaded() -> Network:
    return Network()


def _tensors(base: str, weights: Path) -> Iterator[tuple[str, NDArray[np.generic]]]:
    """What the graph leaves out: the base's weights, each matrix with its adapter added and rounded to bytes."""
    adapter = {name: it.astype(np.float32) for name, it in load_file(weights / "adapter.safetensors").items()}
    names: list[str] = safe_open(base, "numpy").keys()
    for name in filter(is_attached, names):
        # Opening the file afresh for each tensor keeps the pages already read from counting as memory in use.
        tensor, layer = safe_open(base, "numpy").get_tensor(name), name.removesuffix(".weight")
        if f"{layer}.up" not in adapter:
            yield name, tensor
            continue
        merged = tensor + adapter[f"{layer}.up"] @ adapter[f"{layer}.down"]
        scales = np.abs(merged).max(axis=1) / _LARGEST_WEIGHT
        yield name, np.rint(merged.T / scales).astype(np.int8, order="C")
        yield f"{layer}.scales", scales


def is_attached(name: str) -> bool:
    return name.startswith(("deberta.encoder.", "deberta.embeddings.LayerNorm."))


def _softmax(scores: NDArray[np.float32]) -> list[float]:
    powers = np.exp(scores - scores.max())
    return list(map(float, powers / powers.sum()))


def _sigmoid(scores: NDArray[np.float32]) -> list[float]:
    return list(map(float, 1 / (1 + np.exp(-scores))))
