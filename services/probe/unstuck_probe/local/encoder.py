"""The sentence encoder: downloaded once, then run offline on one thread."""

import logging
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils.tqdm import disable_progress_bars
from numpy.typing import NDArray
from tokenizers import Tokenizer

from unstuck.errors import UnstuckError

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
MOST_TOKENS = 128
_MOST_CHARACTERS = 16 * MOST_TOKENS

_loading = threading.Lock()


@dataclass(frozen=True)
class Encoding:
    """A text's unit vector, and for each of its tokens a unit vector, an id and where it starts in the text."""

    vector: Vectors
    tokens: Vectors
    ids: NDArray[np.uint16]
    starts: tuple[int, ...]


class Encoder:
    def __init__(self) -> None:
        tokenizer, model = _fetch("tokenizer.json"), _fetch("onnx/model_quantized.onnx")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer)
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a narrower base class.
            raise UnstuckError(
                f"The local judge's model cannot be loaded: {error}. "
                f"Delete {Path(tokenizer).parents[2]} and start again, to download it afresh."
            ) from error
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.no_padding()
        self.vocabulary: dict[str, int] = self._tokenizer.get_vocab()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text. Each runs alone: quantization makes a batch's results depend on each other."""
        return np.array([self.read(text).vector for text in texts], dtype=np.float32).reshape(-1, WIDTH)

    def read(self, text: str) -> Encoding:
        pieces = self._tokenizer.encode(text[:_MOST_CHARACTERS].encode(errors="replace").decode())
        ids = np.array([pieces.ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, feed)[0][0]
        inner = slice(1, -1) if len(states) > 2 else slice(1)
        return Encoding(
            vector=unit(states.mean(axis=0)),
            tokens=unit(states[inner]),
            ids=ids[0, inner].astype(np.uint16),
            starts=tuple(start for start, _ in pieces.offsets[inner]),
        )


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def shared_encoder() -> Encoder:
    with _loading:
        return _loaded()


@cache
def _loaded() -> Encoder:
    return Encoder()


def _fetch(name: str) -> str:
    cached = try_to_load_from_cache(MODEL, name)
    if isinstance(cached, str):
        return cached
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        disable_progress_bars("huggingface_hub")
    try:
        # One request first: with no connection, the download itself retries in silence for over twenty seconds.
        get_hf_file_metadata(hf_hub_url(MODEL, name))
        return hf_hub_download(MODEL, name)
    except Exception as error:  # The hub raises its own errors, its HTTP client's and the file system's.
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise UnstuckError(
            f"The local judge's model, {MODEL} (23 MB, needed once), could not be downloaded: {cause}. "
            "Check the connection and start again, or set HF_ENDPOINT to a mirror, "
            "or set HF_HOME to a writable Hugging Face cache or one that already holds the model."
        ) from error
