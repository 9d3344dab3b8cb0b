"""The local judge's two halves, kept off the event loop."""

import asyncio
import re
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import Drawing, Judgment, TurnReading
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.turns import Origin
from unstuck.text.wording import Wording
from unstuck_probe.drawer.drawer import Drawer
from unstuck_probe.encoder import shared_encoder
from unstuck_probe.reader.reader import Reader

T = TypeVar("T")

_WORD = re.compile(r"(?<![\w/.'’-])[^\W\d_]{2,}(?![\w/-])")
_ENGLISH = 0.75


class LocalJudge:
    def __init__(self, wording: Wording) -> None:
        self.reader, self.drawer = Reader(), Drawer(wording)

    async def prepare(self, catalog: Catalog) -> None:
        await asyncio.to_thread(self.drawer.prepare, catalog)

    async def read(self, judge_input: JudgeInput) -> tuple[TurnReading, Judgment]:
        return await _judged(self.reader.read, judge_input)

    async def draw(self, judge_input: JudgeInput) -> tuple[Drawing, Judgment]:
        return await _judged(self.drawer.draw, judge_input)

    async def read_invocation(self, judge_input: JudgeInput) -> TurnReading:
        return await asyncio.to_thread(self.reader.read_invocation, judge_input)

    async def answer(self, judge_input: JudgeInput) -> None:
        return None

    def understands(self, judge_input: JudgeInput) -> bool:
        return is_english(turn.text for turn in judge_input.turns[-20:] if turn.origin is Origin.PERSON)


def is_english(texts: Iterable[str], share: float = _ENGLISH) -> bool:
    """Going by the share of their words that the encoder knows whole."""
    words = _WORD.findall(" ".join(text[:500] for text in texts).casefold())
    return sum(word in shared_encoder().vocabulary for word in words) >= share * len(words)


async def _judged(judge: Callable[[JudgeInput], T], judge_input: JudgeInput) -> tuple[T, Judgment]:
    start = time.perf_counter()
    proposal = await asyncio.to_thread(judge, judge_input)
    return proposal, Judgment(judge="local", seconds=round(time.perf_counter() - start, 4))
