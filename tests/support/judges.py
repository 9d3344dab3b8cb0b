"""A judge that a test steers with its words, and can pause or break."""

import asyncio
import re

from unstuck.contract.values.readings import DraftLine, Drawing, Judgment, NoneShown, Shown, TurnReading
from unstuck.contract.values.rounds import Ground


class WordJudge:
    """A line for each skill whose name was mentioned. `take NAME`, `none`, `stop`, `aside`, `uneasy` and
    `person` steer it."""

    def __init__(self):
        self.may_answer = asyncio.Event()
        self.may_answer.set()
        self.calls = 0
        self.error = None

    async def prepare(self, catalog):
        pass

    async def read(self, judge_input):
        await self._called()
        text = judge_input.latest[-1].text
        skills = [line.skill for line in judge_input.round.lines] if judge_input.round else []
        taken = text.removeprefix("take ")
        answer = Shown(line=skills.index(taken), quote=text) if taken != text and taken in skills else None
        reading = TurnReading(
            unease=text.startswith("uneasy"),
            reaches=not text.startswith("aside"),
            stops=text == "stop",
            answer=NoneShown(quote=text) if text == "none" else answer,
            adds=text.startswith("also"),
            admits=text == "read it",
            changed="changed" in text,
            points_at=self._points_at(judge_input),
            intent=text if text in ("person", "abilities") else None,
        )
        return reading, Judgment(judge="words")

    async def draw(self, judge_input):
        await self._called()
        lines = {
            name: DraftLine(
                situation=f"It may be {name}.",
                grounds=(Ground(turn=turn.turn, quote=name),),
                rules_out="it is not",
                skill=name,
            )
            for turn in judge_input.turns
            for name in judge_input.catalog.candidates
            if turn.origin.may_ground and name in turn.text
        }
        return Drawing(lines=tuple(lines.values())), Judgment(judge="words")

    async def read_invocation(self, judge_input):
        return TurnReading(invoked=True, points_at=self._points_at(judge_input))

    def _points_at(self, judge_input):
        return tuple(re.findall(r"<(.+?)>", judge_input.latest[-1].text))

    async def answer(self, judge_input):
        return None

    async def _called(self):
        self.calls += 1
        await self.may_answer.wait()
        if self.error:
            raise self.error
