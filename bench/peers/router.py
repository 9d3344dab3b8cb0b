"""semantic-router on the local judge's encoder: python router.py SKILLS. For each line of input, a call's seconds."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options)
tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.no_padding()


def encoded(text: str) -> Any:
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = session.run(None, feed)[0][0].mean(axis=0)
    return (vector / np.linalg.norm(vector)).tolist()


class MiniLM(DenseEncoder):  # type: ignore[misc]
    def __call__(self, docs: list[str]) -> list[Any]:
        return list(map(encoded, docs))


def router_for(file: str) -> Any:
    skills = map(json.loads, Path(file).read_text().splitlines())
    routes = [Route(name=it["name"], utterances=[it["description"], *it.get("examples", ())]) for it in skills]
    return IndexedRouter(encoder=MiniLM(name=MODEL), routes=routes)


if __name__ == "__main__":
    router = router_for(sys.argv[1])
    for line in sys.stdin:
        began = time.perf_counter()
        router(json.loads(line))
        print(time.perf_counter() - began, flush=True)
