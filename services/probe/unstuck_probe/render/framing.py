"""A behaviour in words: how a round opens, and what it asks for. The lines are already fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.events import RoundShown
from unstuck.contract.run import Exchange
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.steps import Keep, Why
from unstuck.investigation.cycle import Cycle
from unstuck.investigation.inventory import INVENTORY
from unstuck.text.markdown import inline
from unstuck.text.wording import Wording

_ANGLES = 11
"""How many stock questions there are. It is prime, so a behaviour that recurs does not recur with one question."""


@dataclass(frozen=True, slots=True)
class Framing:
    opening: str
    would_help: str | None


def frame(now: Cycle, exchanges: Sequence[Exchange], judge_input: JudgeInput, say: Wording) -> Framing:
    """Frames the round of the last exchange. An objection already quotes the person, so they are not quoted twice."""
    *earlier, latest = exchanges
    assert isinstance(latest.outcome, RoundShown)
    step, shown, framing = latest.read.step, latest.outcome.round, say(f"behaviour.{now.behaviour.name}")
    if isinstance(step, Keep) and step.why is Why.OWED:
        return Framing(framing if step.objection else f"{_heard(now, judge_input, say)} {framing}", None)
    asked = [each.outcome.round.would_help for each in earlier if isinstance(each.outcome, RoundShown)]
    apart = None if INVENTORY[now.behaviour.name].new_angle else _apart(shown.lines, latest.outcome, judge_input, say)
    angles = sorted((say(f"angle.{number}") for number in range(_ANGLES)), key=lambda it: _last(asked, it))
    question = next((each for each in (shown.would_help, apart) if each and each not in asked), angles[0])
    return Framing(f"{_heard(now, judge_input, say)} {framing}" if earlier else framing, question)


def _heard(now: Cycle, judge_input: JudgeInput, say: Wording) -> str:
    words = " ".join(turn.text[:400].removeprefix("/probe") for turn in judge_input.latest).strip()
    adds = any(each.change == "introduced" and each.supports for each in now.narrative.evidence)
    how = "asked" if now.narrative.latest == "asked" else "added" if adds else "said"
    return (
        say(f"heard.{how}", quote=inline(words.rstrip(".?" if how == "asked" else "."), 120))
        if words
        else say("heard.again")
    )


def _apart(lines: Sequence[Line], shown: RoundShown, judge_input: JudgeInput, say: Wording) -> str | None:
    """Checks that would each rule a line out, for the lines that the words so far do least to separate.

    It is never put for one line, where a yes to the check could be mistaken for a take.
    """
    local = shown.judgment is None or shown.judgment.judge == "local"
    skills = judge_input.catalog.by_name
    # A condition that was derived from a description only repeats the line.
    checkable = [it for it in lines if not local or (it.skill in skills and skills[it.skill or ""].rules_out)]
    quotes = [each.quote for line in lines for each in line.grounds]
    entangled = [line for line in checkable if any(quotes.count(each.quote) > 1 for each in line.grounds)]
    checks = [
        say("angle.check", condition=it.rules_out.rstrip("."))
        for it in (entangled if len(entangled) > 1 else checkable)
    ]
    return say("angle.apart", checks=say("angle.between").join(checks)) if len(lines) > 1 and checks else None


def _last(asked: Sequence[str | None], question: str) -> int:
    return max((at for at, each in enumerate(asked) if each == question), default=-1)
