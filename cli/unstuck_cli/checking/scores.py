"""Scoring a judge on labelled sets. Its proposals pass through the contract, as they do in a conversation."""

from collections.abc import Iterable, Sequence
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from unstuck.contract.events import CatalogPinned, RoundShown, TurnRead, TurnReceived
from unstuck.contract.fold import fold
from unstuck.contract.rules.checks import check
from unstuck.contract.rules.decide import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.readings import Judgment, TurnReading
from unstuck.contract.values.rounds import MAX_LINES, Answered, Ground, Line, Round
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Keep, Open, Recognize, Redraw, Rules, Step
from unstuck_probe.judge import Judge

Scores = dict[str, int | float | None]

_OPENING = "Something is off."


class RoutingCase(BaseModel):
    text: str
    skill: str | None


class ReplyCase(BaseModel):
    options: list[str] = Field(min_length=1, max_length=MAX_LINES)
    reply: str
    gold: Literal["take", "none", "open"]
    index: int | None = None

    @model_validator(mode="after")
    def _take_has_a_line(self) -> Self:
        if self.gold == "take" and self.index not in range(len(self.options)):
            raise ValueError("a take needs the index of one of its options, from 0")
        return self


async def shown_for(judge: Judge, catalog: Catalog, text: str) -> tuple[list[Line], Judgment]:
    judge_input = fold([TurnReceived(turn=0, id="case", text=text)]).judge_input(None, (0,), catalog)
    drawing, judgment = await judge.draw(judge_input)
    return check(drawing, judge_input)[0], judgment


async def score_routing(judge: Judge, catalog: Catalog, cases: Iterable[RoutingCase]) -> Scores:
    judged = [(case, *await shown_for(judge, catalog, case.text)) for case in cases]
    rounds = [(case, lines) for case, lines, _ in judged]
    in_scope = [(case.skill, [line.skill for line in lines]) for case, lines in rounds if case.skill]
    return {
        "cases": len(rounds),
        "shown": _mean([skill in shown for skill, shown in in_scope]),
        "mean_lines": _mean([len(shown) for _, shown in in_scope]),
        "out_of_scope_empty": _mean([not lines for case, lines in rounds if not case.skill]),
        **_stood_in([judgment for *_, judgment in judged]),
    }


async def score_replies(judge: Judge, cases: Iterable[ReplyCase]) -> Scores:
    judged = [(case, *await _step_for(judge, case)) for case in cases]
    read = [(case, _read_as(case, step), _asked_about(step)) for case, step, _ in judged]
    takes = [(case.index, got, asked) for case, got, asked in read if case.gold == "take"]
    others = [(got, asked) for case, got, asked in read if case.gold != "take"]
    return {
        "cases": len(read),
        "accuracy": _mean([got == (case.index if case.gold == "take" else case.gold) for case, got, _ in read]),
        "take_found": _mean([got == index for index, got, _ in takes]),
        "take_asked": _mean([asked == index for index, _, asked in takes]),
        "wrong_take": _mean([isinstance(got, int) and got != index for index, got, _ in takes]),
        "false_take": _mean([isinstance(got, int) for got, _ in others]),
        "false_ask": _mean([asked is not None for _, asked in others]),
        **_stood_in([judgment for *_, judgment in judged]),
    }


async def _step_for(judge: Judge, case: ReplyCase) -> tuple[Step, Judgment]:
    catalog, grounds = Catalog.of([]), (Ground(turn=0, quote=_OPENING),)
    lines = tuple(Line(situation=option, grounds=grounds, rules_out="it is otherwise") for option in case.options)
    state = fold(
        [
            TurnReceived(turn=0, id="opening", text=_OPENING),
            TurnRead(answers=(0,), reading=TurnReading(invoked=True), step=Open(asked=True)),
            CatalogPinned(answers=(0,), version=catalog.version),
            RoundShown(answers=(0,), turn=1, round=Round(turn=1, lines=lines), text="\n".join(case.options)),
            TurnReceived(turn=2, id="reply", text=case.reply),
        ]
    )
    reading, judgment = await judge.read(state.judge_input(None, (2,), catalog))
    return decide(Utterance(state, None, (2,), reading, Rules())), judgment


def _read_as(case: ReplyCase, step: Step) -> int | str:
    """The position of the line taken, or "none", or "open"."""
    match step:
        case Recognize(recognition=found):
            return case.options.index(found.situation or "") if found.answer is Answered.SHOWN else "none"
        case Redraw(set_aside=set_aside) if len(set_aside) == len(case.options):
            return "none"
    return "open"


def _asked_about(step: Step) -> int | None:
    """The line that a yes would now take."""
    return step.line if isinstance(step, Keep) else None


def _stood_in(judgments: Sequence[Judgment]) -> Scores:
    """A model's score must not pass off the local judge's answers as its own."""
    local = all(each.judge == "local" and not each.stands_in_for for each in judgments)
    return {} if local else {"stood_in": _mean([bool(each.stands_in_for) for each in judgments])}


def _mean(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 4) if values else None
