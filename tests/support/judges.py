"""A judge that a test steers with its words, and can pause or break."""

import asyncio
import re

from unstuck.contract.values.readings import Draft, Drawing, Judgment, NoneShown, Reading, Shown
from unstuck.contract.values.rounds import Ground


class WordJudge:
    """A line for each skill whose name was mentioned. `take NAME`, `none`, `stop`, `aside` and `uneasy` steer it."""

    def __init__(self):
        self.may_answer = asyncio.Event()
        self.may_answer.set()
        self.calls = 0
        self.error = None

    async def prepare(self, catalog):
        pass

    async def read(self, scene):
        await self._called()
        text = scene.latest[-1].text
        skills = [line.skill for line in scene.round.lines] if scene.round else []
        taken = text.removeprefix("take ")
        answer = Shown(line=skills.index(taken), quote=text) if taken != text and taken in skills else None
        reading = Reading(
            unease=text.startswith("uneasy"),
            reaches=not text.startswith("aside"),
            stops=text == "stop",
            answer=NoneShown(quote=text) if text == "none" else answer,
            adds=text.startswith("also"),
            admits=text == "read it",
            changed="changed" in text,
            points_at=self._points_at(scene),
        )
        return reading, Judgment(judge="words")

    async def draw(self, scene):
        await self._called()
        lines = {
            name: Draft(
                situation=f"It may be {name}.",
                grounds=(Ground(turn=turn.turn, quote=name),),
                rules_out="it is not",
                skill=name,
            )
            for turn in scene.turns
            for name in scene.catalog.candidates
            if turn.origin.may_ground and name in turn.text
        }
        return Drawing(lines=tuple(lines.values())), Judgment(judge="words")

    async def read_invocation(self, scene):
        return Reading(invoked=True, points_at=self._points_at(scene))

    def _points_at(self, scene):
        return tuple(re.findall(r"<(.+?)>", scene.latest[-1].text))

    async def answer(self, scene):
        return None

    async def _called(self):
        self.calls += 1
        await self.may_answer.wait()
        if self.error:
            raise self.error
