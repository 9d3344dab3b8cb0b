"""The sentence encoder: downloaded once, then run offline on one thread."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.enable_truncation(128)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_fetch("onnx/model_quantized.onnx"), options)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text. Each runs alone: quantization makes a batch's results depend on each other."""
        vectors = np.zeros((len(texts), 384), dtype=np.float32)
        for row, text in enumerate(texts):
            ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = self._session.run(None, feed)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors


@cache
def shared_encoder() -> Encoder:
    return Encoder()


def _fetch(name: str) -> str:
    cached = try_to_load_from_cache(MODEL, name)
    return cached if isinstance(cached, str) else hf_hub_download(MODEL, name)
