"""A language model as the judge, with the local judge to shortlist for it, check its takes and stand in."""

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from unstuck.contract.values.desk import Intent
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import Drawing, Judgment, Shown, TurnReading
from unstuck.contract.values.skills import Catalog
from unstuck.llm.call import Model, Usage
from unstuck.llm.faults import ModelFailed
from unstuck.llm.prompts import prompt
from unstuck_probe.judge import JudgeFailed
from unstuck_probe.llm import briefing
from unstuck_probe.llm.shapes import DrawingReply, ReadingReply
from unstuck_probe.local_judge import LocalJudge

logger = logging.getLogger(__name__)

T = TypeVar("T")
Judging = Callable[[JudgeInput], Awaitable[tuple[T, Judgment]]]


class ModelJudge:
    def __init__(self, model: Model, local: LocalJudge) -> None:
        self._model, self._local = model, local

    async def prepare(self, catalog: Catalog) -> None:
        await self._local.prepare(catalog)

    async def read(self, judge_input: JudgeInput) -> tuple[TurnReading, Judgment]:
        return await self._or_stand_in(self._read, self._local.read, judge_input)

    async def draw(self, judge_input: JudgeInput) -> tuple[Drawing, Judgment]:
        return await self._or_stand_in(self._draw, self._local.draw, judge_input)

    async def read_invocation(self, judge_input: JudgeInput) -> TurnReading:
        return await self._local.read_invocation(judge_input)

    async def answer(self, judge_input: JudgeInput) -> tuple[str, Judgment] | None:
        try:
            return await self._model.write(prompt(__package__, "answer"), briefing.for_answering(judge_input))
        except ModelFailed as failure:
            logger.warning("A question about a line gets the skill's description: %s.", failure)
            return None

    async def _read(self, judge_input: JudgeInput, usage: Usage) -> tuple[TurnReading, Judgment]:
        reading, judgment = await self._model.ask(
            prompt(__package__, "read"),
            briefing.for_reading(judge_input),
            ReadingReply,
            lambda it: it.reading(judge_input),
            usage,
        )
        if reading.answer and not briefing.sees_latest_whole(judge_input):
            return reading.model_copy(update={"unsettled": True}), judgment
        if isinstance(reading.answer, Shown) and self._model.settings.second_opinion:
            return await self._local.threads.run(self._seconded, reading, reading.answer, judge_input), judgment
        return await self._local.threads.run(self._guarded, reading, judge_input), judgment

    def _guarded(self, reading: TurnReading, judge_input: JudgeInput) -> TurnReading:
        """A yes to the desk's offer and a request for a person run a skill too, so the local reader checks them."""
        runs = reading.intent is Intent.PERSON or (reading.intent is Intent.YES and judge_input.offered)
        if not (runs and self._model.settings.second_opinion and self._local.understands(judge_input)):
            return reading
        local = self._local.reader.read(judge_input)
        if local.intent in (Intent.PERSON, Intent.YES, Intent.MAYBE):
            return reading
        if reading.intent is Intent.YES:
            return reading.model_copy(update={"intent": Intent.MAYBE})
        return reading if local.intent in (Intent.REQUEST, Intent.SMALL_TALK, Intent.NOT_HELPED) else local

    def _seconded(self, reading: TurnReading, take: Shown, judge_input: JudgeInput) -> TurnReading:
        """Where the local reader knows the language, a skill runs at once only if it sees a lean to the same line."""
        if not self._local.understands(judge_input):
            return reading
        local = self._local.reader.read(judge_input)
        consent = {
            "declines": reading.declines or local.declines_a_run,
            "self_harm": reading.self_harm or local.self_harm,
            "lifts_decline": reading.lifts_decline and local.lifts_decline,
        }
        if isinstance(local.answer, Shown) and local.answer.line == take.line:
            # Work that cannot be undone needs a yes that both have read.
            take = take.model_copy(
                update={"tentative": take.tentative or (judge_input.confirming and local.answer.tentative)}
            )
            return reading.model_copy(
                update=consent | {"answer": take, "objection": reading.objection or local.objection}
            )
        other = local.answer is not None and not (isinstance(local.answer, Shown) and local.answer.tentative)
        if other or local.unsettled or local.stops or take.line in (*local.sets_aside, *local.asks_about):
            return reading.model_copy(update=consent | {"unsettled": True})
        return reading.model_copy(update=consent | {"answer": take.model_copy(update={"tentative": True})})

    async def _draw(self, judge_input: JudgeInput, usage: Usage) -> tuple[Drawing, Judgment]:
        skills = list(judge_input.catalog.candidates.values())
        if len(skills) > briefing.SHORTLIST:
            skills = await self._local.threads.run(self._local.drawer.shortlist, judge_input, briefing.SHORTLIST)
        data = briefing.for_drawing(judge_input, skills)
        return await self._model.ask(
            prompt(__package__, "draw"), data, DrawingReply, lambda it: it.drawing(judge_input), usage
        )

    async def _or_stand_in(
        self,
        judge: Callable[[JudgeInput, Usage], Awaitable[tuple[T, Judgment]]],
        stand_in: Judging[T],
        judge_input: JudgeInput,
    ) -> tuple[T, Judgment]:
        start, usage = time.monotonic(), Usage()
        try:
            return await judge(judge_input, usage)
        except ModelFailed as failure:
            if not self._model.settings.stand_in:
                raise JudgeFailed(str(failure)) from None
            logger.warning("The local judge stands in: %s.", failure)
            proposal, judgment = await stand_in(judge_input)
            why = {"stands_in_for": self._model.name, "cause": str(failure)}
            seconds = round(time.monotonic() - start, 3)
            return proposal, judgment.model_copy(update={**why, **vars(usage), "seconds": seconds})
