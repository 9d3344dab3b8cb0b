"""Fits the adapter to the labelled replies, and writes the reader's weights."""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training.adapted import Adapted
from training.corpus import REPLIES, labelled_replies
from training.deberta import WIDTH, Deberta
from training.export import save_adapter, save_graph, saved_weights
from training.variants import Example, Variants
from unstuck_probe.encoder import Vectors
from unstuck_probe.reader.hints import HINTS, encode, hints
from unstuck_probe.reader.labels import ACTS, FLAGS, MARKS, QUOTED, Act, Flag, LineMark
from unstuck_probe.reader.network import BASE, WEIGHTS
from unstuck_probe.reader.tokens import Tokens, tokenize

SEED, EPOCHS, BATCH, LEARNING_RATE, WARM_UP = 0, 3, 20, 1.4e-3, 0.06
RESUMED_LEARNING_RATE = 6e-4

_encode_once = cache(encode)


@dataclass(frozen=True)
class Tokenized:
    example: Example
    tokens: Tokens
    hints: Vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument(
        "--resume",
        type=Path,
        nargs="+",
        default=[],
        metavar="NEW",
        help="go on from the shipped weights, at a lower rate and with these files of replies counted twice",
    )
    parser.add_argument("--float32", action="store_true", help="for a processor that has no bfloat16")
    options = parser.parse_args()
    torch.manual_seed(SEED)
    variants = Variants(list(labelled_replies([*REPLIES.glob("*.txt"), *options.resume])), SEED)
    tokenizer, order = Tokenizer.from_file(str(BASE.file("tokenizer.json"))), random.Random(SEED)
    batches = [batch for _ in range(options.epochs) for batch in _batches(variants.epoch(), tokenizer, order)]
    model = Deberta()
    if options.resume:
        model.load_state_dict(saved_weights(WEIGHTS / "adapter.safetensors", WEIGHTS / "graph.onnx"), strict=False)
    _fit(model, batches, RESUMED_LEARNING_RATE if options.resume else LEARNING_RATE, in_bfloat16=not options.float32)
    export(model, options.out)


def export(trained: Deberta, folder: Path) -> None:
    save_adapter(trained, folder / "adapter.safetensors")
    learnt = {name: weight.detach() for name, weight in trained.named_parameters() if weight.requires_grad}
    model = Deberta()
    model.load_state_dict(learnt, strict=False)
    save_graph(model, {"embedded": WIDTH, "hints": HINTS}, "scores", folder / "graph.onnx")


def _batches(examples: Sequence[Example], tokenizer: Tokenizer, order: random.Random) -> Iterator[list[Tokenized]]:
    """Examples of about one length go together, so that little time is spent on padding."""
    worded = [(example, example.reply.words()[0]) for example in examples]
    tokenized = [
        Tokenized(it, tokenize(tokenizer, words, it.lines), hints(words, it.lines, _encode_once))
        for it, words in worded
    ]
    tokenized.sort(key=lambda it: len(it.tokens.ids) + order.uniform(0, 4))
    starts = list(range(0, len(tokenized), BATCH))
    order.shuffle(starts)
    return (tokenized[start : start + BATCH] for start in starts)


def _fit(model: Deberta, batches: Sequence[list[Tokenized]], learning_rate: float, *, in_bfloat16: bool) -> None:
    for layer in model.modules():
        if in_bfloat16 and isinstance(layer, Adapted):
            layer.weight.data, layer.bias.data = layer.weight.bfloat16(), layer.bias.bfloat16()
    learnt = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(learnt, learning_rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / len(batches) / WARM_UP, (1 - step / len(batches)) / (1 - WARM_UP))
    )
    began, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        ids = pad_sequence([torch.tensor(it.tokens.ids) for it in batch], batch_first=True)
        hinted = [torch.from_numpy(it.tokens.spread(it.hints)) for it in batch]
        with torch.autocast("cpu", enabled=in_bfloat16):
            scores = model(model.embeddings[ids], pad_sequence(hinted, batch_first=True), (ids == 0)[:, None, None])
        loss = torch.stack([_loss(it, row) for it, row in zip(batch, scores.float(), strict=True)]).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 50 == 0:
            minutes = (time.monotonic() - began) / 60
            print(f"step {step} of {len(batches)}, {minutes:.1f} min, loss {sum(losses[-50:]) / 50:.3f}", flush=True)


def _loss(tokenized: Tokenized, scores: Tensor) -> Tensor:
    example, tokens, reply = tokenized.example, tokenized.tokens, tokenized.example.reply
    flags = torch.tensor([float(flag in reply.flags) for flag in Flag])
    quoted = reply.words()[1]
    loss = functional.binary_cross_entropy_with_logits(scores[0, FLAGS], flags, reduction="sum")
    if example.knows_act:
        loss = loss + functional.cross_entropy(scores[0, ACTS], torch.tensor(list(Act).index(reply.act)))
    for line, mark in zip(tokens.lines, example.marks, strict=False):
        loss = loss + 0.7 * functional.cross_entropy(
            scores[line, MARKS].mean(0), torch.tensor(list(LineMark).index(mark))
        )
    if any(quoted):
        wanted = torch.tensor([float(quoted[word]) for word in tokens.words])
        loss = loss + functional.binary_cross_entropy_with_logits(scores[1 : len(wanted) + 1, QUOTED], wanted)
    return loss


if __name__ == "__main__":
    main()
