"""The round that follows a reading: what is asked of the judge for it, and its event."""

from collections.abc import Callable
from typing import NamedTuple

from unstuck.contract.events import RoundShown, TurnRead
from unstuck.contract.state import State
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment
from unstuck.contract.values.steps import Keep, Open
from unstuck_probe.desk.rounds import at_the_desk
from unstuck_probe.judge import Judge
from unstuck_probe.render.events import confirming_round, drawn_round, kept_round, preface
from unstuck_probe.render.renderer import RoundRenderer


class JudgedRound(NamedTuple):
    drawing: Drawing = Drawing()
    judgment: Judgment | None = None
    answer: str | None = None
    """To a question about the lines."""


async def judged_round(judge: Judge, read: TurnRead, judge_input: JudgeInput) -> JudgedRound:
    match read.step:
        case Open(skill=str()):
            return JudgedRound()
        case Open(line=line) if line:
            return JudgedRound(Drawing(lines=(DraftLine.model_validate(line.model_dump()),)))
        case Keep():
            answered = await judge.answer(judge_input) if read.reading.asks_about else None
            return JudgedRound(answer=answered[0], judgment=answered[1]) if answered else JudgedRound()
    return JudgedRound(*await judge.draw(judge_input))


def next_round(
    state: State,
    read: TurnRead,
    judge_input: JudgeInput,
    judged: JudgedRound,
    renderer: RoundRenderer,
    shuffle: Callable[[list[int]], None],
) -> RoundShown:
    if isinstance(read.step, Open) and read.step.skill is not None:
        return confirming_round(state, read, judge_input, renderer)
    if isinstance(read.step, Keep):
        shown = kept_round(state, read, judge_input, renderer, (judged.answer, judged.judgment))
    else:
        shown = drawn_round(state, read, judge_input, (judged.drawing, judged.judgment), renderer, shuffle)
    before = preface(state, read, judge_input, renderer, judged.judgment, judged.answer)
    return at_the_desk(state, read, judge_input, shown, renderer.say, before)
