"""The local judge: a reader and a drawer, for English and for other languages, kept off the event loop."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from unstuck.contract.values.acts import Act
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.turns import Origin
from unstuck.text.wording import Wording
from unstuck_probe.detection import ENGLISH, is_english, language_of
from unstuck_probe.drawer.drawer import Drawer
from unstuck_probe.encoder import Encoder, multilingual_encoder, shared_encoder
from unstuck_probe.excerpts import section_answering
from unstuck_probe.languages import reader as other_languages
from unstuck_probe.matters import Matter
from unstuck_probe.reader.denial import denies
from unstuck_probe.reader.reader import Reader
from unstuck_probe.threads import Threads

T = TypeVar("T")

NEAREST = 5


class LocalJudge:
    def __init__(self, wording: Wording, *, multilingual: bool = False) -> None:
        self.reader = Reader()
        self.drawer = Drawer(wording, multilingual=multilingual, denies=denies)
        self.threads = Threads()
        self._multilingual = multilingual

    async def prepare(self, catalog: Catalog) -> None:
        self.drawer.stopping.clear()
        try:
            await asyncio.to_thread(self.drawer.prepare, catalog)
        except asyncio.CancelledError:
            # A thread cannot be cancelled, and the process would wait for it. What it has encoded is kept.
            self.drawer.stopping.set()
            raise

    async def read(self, judge_input: JudgeInput) -> tuple[Act, Judgment]:
        return await self._judged(self._read, judge_input)

    async def screen(self, judge_input: JudgeInput) -> Act:
        return await self.threads.run(self._screen, judge_input)

    async def draw(self, judge_input: JudgeInput) -> tuple[Drawing, Judgment]:
        return await self._judged(self._draw, judge_input)

    async def answer(self, judge_input: JudgeInput) -> None:
        return None

    async def excerpt(self, judge_input: JudgeInput, skill: SkillEntry, request: str) -> str:
        return await self.threads.run(lambda: section_answering(self._encoder(judge_input), skill, request))

    def understands(self, judge_input: JudgeInput) -> bool:
        return is_english(turn.text for turn in judge_input.turns[-20:] if turn.origin is Origin.PERSON)

    def _read(self, judge_input: JudgeInput) -> Act:
        read = other_languages.read if self._is_foreign(judge_input) else self.reader.read
        return Matter(self.drawer, self._encoder(judge_input), judge_input).placed(read(judge_input))

    def _screen(self, judge_input: JudgeInput) -> Act:
        screen = other_languages.screen if self._is_foreign(judge_input) else self.reader.screen
        return screen(judge_input)

    def _draw(self, judge_input: JudgeInput) -> Drawing:
        drawing = self.drawer.draw(judge_input)
        if drawing.lines:
            return drawing
        if standing := _left_standing(judge_input):
            return Drawing(lines=standing)
        nearest = self.drawer.shortlist(judge_input, NEAREST)
        return drawing.model_copy(update={"nearest": tuple(skill.name for skill in nearest)})

    def _is_foreign(self, judge_input: JudgeInput) -> bool:
        return self._multilingual and language_of(judge_input.turns) != ENGLISH

    def _encoder(self, judge_input: JudgeInput) -> Encoder:
        return multilingual_encoder() if self._is_foreign(judge_input) else shared_encoder()

    async def _judged(self, judge: Callable[[JudgeInput], T], judge_input: JudgeInput) -> tuple[T, Judgment]:
        start = time.perf_counter()
        proposal = await self.threads.run(judge, judge_input)
        return proposal, Judgment(judge="local", seconds=round(time.perf_counter() - start, 4))


def _left_standing(judge_input: JudgeInput) -> tuple[DraftLine, ...]:
    """Words about the line that they set aside can drown out the others, which they have said nothing against."""
    has_just_set_one_aside = any(aside.turn == judge_input.latest[-1].turn for aside in judge_input.set_aside)
    if judge_input.round is None or not has_just_set_one_aside:
        return ()
    gone = {aside.situation for aside in judge_input.set_aside}
    standing = [line for line in judge_input.round.lines if line.situation not in gone]
    return tuple(DraftLine.model_validate(line.model_dump()) for line in standing)
