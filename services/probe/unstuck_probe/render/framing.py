"""A behaviour in words: how a round opens, and what it asks for. The lines are already fixed."""

import re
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
"""How many questions there are for a round with no lines."""


@dataclass(frozen=True, slots=True)
class Framing:
    opening: str
    would_help: str | None


def frame(now: Cycle, exchanges: Sequence[Exchange], judge_input: JudgeInput, say: Wording) -> Framing:
    """Frames the round of the last exchange."""
    *earlier, latest = exchanges
    assert isinstance(latest.outcome, RoundShown)
    step, shown, framing = latest.read.step, latest.outcome.round, say(f"behaviour.{now.behaviour.name}")
    opening = f"{_heard(now, judge_input, say)} {framing}".strip() if earlier else framing
    if isinstance(step, Keep) and step.why is Why.OWED:
        # An objection quotes the person already, so they are not quoted twice.
        return Framing(framing if step.objection else opening, None)
    asked = [each.outcome.round.would_help for each in earlier if isinstance(each.outcome, RoundShown)]
    if shown.lines:
        questions = [] if INVENTORY[now.behaviour.name].new_angle else _checks(latest.outcome, judge_input, say)
    else:
        questions = [say(f"angle.{number}") for number in range(_ANGLES)]
    return Framing(opening, next((it for it in (shown.would_help, *questions) if it and it not in asked), None))


def _heard(now: Cycle, judge_input: JudgeInput, say: Wording) -> str:
    words = " ".join(turn.text[:400].removeprefix("/probe") for turn in judge_input.latest).strip()
    adds = any(each.change == "introduced" and each.supports for each in now.narrative.evidence)
    how = "asked" if now.narrative.latest == "asked" else "added" if adds else "said"
    return (
        say(f"heard.{how}", quote=inline(words.rstrip(".?" if how == "asked" else "."), 120))
        if words
        else say("heard.again")
    )


def _checks(shown: RoundShown, judge_input: JudgeInput, say: Wording) -> list[str]:
    """Questions that would each rule out one of the lines that rest on the same words, the most telling first.

    Lines on different words are different problems, and there is nothing to tell apart. The check that shares least
    with the other lines is the one whose answer leaves them standing.
    """
    lines, skills = shown.round.lines, judge_input.catalog.by_name
    quotes = [each.quote for line in lines for each in line.grounds]
    rivals = [line for line in lines if any(quotes.count(each.quote) > 1 for each in line.grounds)]
    by_model = shown.judgment is not None and shown.judgment.judge != "local"
    # A condition that was quoted from a description is no check that a person can make.
    checkable = [it for it in rivals if by_model or (it.skill in skills and skills[it.skill or ""].rules_out)]

    def overlap(line: Line) -> int:
        others = " ".join(f"{it.situation} {it.rules_out}" for it in rivals if it is not line).casefold()
        return sum(word in others for word in re.findall(r"\w{4,}", line.rules_out.casefold()))

    conditions = (say("angle.check", condition=it.rules_out.rstrip(".")) for it in sorted(checkable, key=overlap))
    return [say("angle.apart", checks=condition) for condition in conditions if condition]
