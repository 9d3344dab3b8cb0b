"""Whether the reply to a skill's question gives what was asked for, or only talks about the question.

People evade in endless ways, so no list of words would do. This is a ridge regression on the examples in
`evasions.toml`, fitted when it is first needed.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from unstuck_probe.encoder import Encoder, Vectors

_PENALTY = 1.0
_LEAST_SCORE = 0.2
"""Evasions are fitted to 1 and answers to -1. With each example left out in turn, 82% and 4% reach this."""


def evades(encoder: Encoder, text: str) -> bool:
    weights = _weights(encoder)
    return float(np.append(encoder.vector(text.strip()), 1) @ weights) >= _LEAST_SCORE


@cache
def _weights(encoder: Encoder) -> Vectors:
    """One for each dimension of a text's vector, and then a constant."""
    examples = tomllib.loads(files(__package__).joinpath("evasions.toml").read_text("utf-8"))
    texts = [*examples["evasions"], *examples["answers"]]
    wanted = np.where(np.arange(len(texts)) < len(examples["evasions"]), 1, -1)
    rows = np.array([np.append(encoder.encode(text).vector, 1) for text in texts])
    weights: Vectors = np.linalg.solve(rows.T @ rows + _PENALTY * np.eye(rows.shape[1]), rows.T @ wanted)
    return weights
