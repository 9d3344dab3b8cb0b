"""Writes the mean of several epochs' weights, which varies less on borderline replies than any one of them."""

import argparse
from pathlib import Path

import torch

from training.deberta import Deberta
from training.export import saved_weights
from training.train import export
from unstuck_probe.reader.network import WEIGHTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each resumed from the one before it")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    epochs = [saved_weights(folder / "adapter.safetensors", folder / "graph.onnx") for folder in options.folders]
    model = Deberta()
    learnt = [name for name, weight in model.named_parameters() if weight.requires_grad]
    mean = {name: torch.stack([epoch[name].float() for epoch in epochs]).mean(0) for name in learnt}
    model.load_state_dict(mean, strict=False)
    export(model, options.out)


if __name__ == "__main__":
    main()
