"""What the probe asks of a judge."""

from typing import Protocol

from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import Drawing, Judgment, TurnReading
from unstuck.contract.values.skills import Catalog
from unstuck.errors import Unavailable


class JudgeFailed(Unavailable):
    """The judge has no answer. That is never the same as an answer with no lines."""


class Judge(Protocol):
    async def prepare(self, catalog: Catalog) -> None:
        """Do ahead of time whatever the first round on this catalog would otherwise wait for."""

    async def read(self, judge_input: JudgeInput) -> tuple[TurnReading, Judgment]: ...

    async def draw(self, judge_input: JudgeInput) -> tuple[Drawing, Judgment]: ...

    async def read_invocation(self, judge_input: JudgeInput) -> TurnReading:
        """A turn that is known to start a run: only what it points at, and whether it declines a run, are open."""

    async def answer(self, judge_input: JudgeInput) -> tuple[str, Judgment] | None:
        """An answer to a question about the lines. With None, the skills' descriptions answer it."""
