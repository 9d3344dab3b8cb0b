"""What comes of the lines once they are drawn and checked: an answer at once, or a round and its one question."""

from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.participant import memory_for_next_round
from unstuck.contract.rules.gate import Basis, Wish, gate
from unstuck.contract.rules.put_off import other_problems
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.desk import DeskReply, Says
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.readings import Drawing
from unstuck.contract.values.rounds import Line, WayOn
from unstuck.contract.values.steps import Cause, KeepLines, KeepReason, Pass, SkillCall, StartRun, Step
from unstuck.contract.values.turns import Kind

_NAMED_BY_THE_PERSON = (Cause.TROUBLE, Cause.REQUEST, Cause.STATUS)


@dataclass(frozen=True)
class RoundPlan:
    """What a round asks. At most one of `at_issue`, `checks` and `offers` is set, so a yes has one meaning."""

    brief: bool = False
    at_issue: int | None = None
    checks: int | None = None
    offers: str | None = None
    way_on: WayOn | None = None


def instead_of_a_round(utterance: Utterance, step: Step, drawing: Drawing, lines: Sequence[Line]) -> Pass | None:
    """The desk's answer, where a new run needs no round. `lines` are the checked ones, best supported first."""
    if not isinstance(step, StartRun):
        return None
    rules = utterance.rules
    if step.cause in _NAMED_BY_THE_PERSON and (answer := _answer_at_once(utterance, drawing, lines)):
        return answer
    nothing_fits = drawing.weak or not lines
    if step.cause is Cause.STATUS and not rules.fallback:
        return Pass(reply=DeskReply(says=Says.NO_STATUS, offers=rules.handoff))
    if rules.fallback and (step.cause is Cause.STATUS or (step.cause is Cause.REQUEST and nothing_fits)):
        call = gate(utterance, Wish(rules.fallback, Basis.FALLBACK))
        return Pass(call=call) if isinstance(call, SkillCall) else None
    has_no_next = step.cause is Cause.NONE_FIT and (not lines or _refuses_what_fitted(utterance))
    if has_no_next or (step.cause is Cause.REWORDED and nothing_fits):
        return Pass(reply=DeskReply(says=Says.NOTHING_FITS, offers=rules.handoff))
    return None


def plan_round(
    utterance: Utterance, step: Step, lines: Sequence[Line], *, weak: bool, checkable: int | None
) -> RoundPlan:
    """`lines` are in the order shown. `checkable` is the one whose rules-out condition best tells them apart."""
    rules = utterance.rules
    opened = memory_for_next_round(utterance.participant).opened
    handoff = rules.handoff if rules.offers else None
    if isinstance(step, KeepLines) and step.line is not None:
        return RoundPlan(brief=True, at_issue=step.line)
    if isinstance(step, KeepLines) and step.why in (KeepReason.ASKED, KeepReason.UNSEEN):
        return RoundPlan(brief=True)
    if not isinstance(step, StartRun) and _is_no_further(utterance, step, lines):
        return _way_on(utterance, step, lines, checkable, handoff)
    # A short offer shows no grounds, and they need to see which line of their file a reading rests on.
    cited = [utterance.state.turns[ground.turn] for line in lines for ground in line.grounds]
    has_one_reading = opened.cause is Cause.TROUBLE and len(lines) == 1 and not weak
    if not (opened.brief or has_one_reading) or any(turn.kind is Kind.EVIDENCE for turn in cited):
        return RoundPlan()
    needs_a_person = opened.cause is Cause.NOT_HELPED or (weak and opened.cause is Cause.REQUEST)
    if not lines or (handoff and needs_a_person and isinstance(step, StartRun)):
        return RoundPlan(brief=True, offers=handoff)
    return RoundPlan(brief=True, at_issue=0 if len(lines) == 1 else None)


def _answer_at_once(utterance: Utterance, drawing: Drawing, lines: Sequence[Line]) -> Pass | None:
    if not (drawing.clear and lines):
        return None
    best = lines[0]
    if best.skill is None or best.skill != drawing.lines[0].skill:
        return None
    call = gate(utterance, Wish(best.skill, Basis.MATCH, best.grounds, best.situation))
    if not isinstance(call, SkillCall) or call.handoff:
        return None
    from_before = tuple(line for line in utterance.participant.put_off if line.skill != best.skill)
    return Pass(call=call, put_off=other_problems(utterance, best, lines, drawing) or from_before)


def _refuses_what_fitted(utterance: Utterance) -> bool:
    """They refuse the offer to do the one thing that clearly fitted their words. The next nearest are far off."""
    question = utterance.participant.question
    drawn = utterance.participant.last_drawn
    if question is None or question.asks is not Asks.GO_ON or question.skill in utterance.rules.telling:
        return False
    fitted_clearly = drawn is not None and drawn.drawing is not None and drawn.drawing.clear
    return fitted_clearly and len(utterance.run.round.lines) == 1 and utterance.act.kind is not ActKind.NONE


def _is_no_further(utterance: Utterance, step: Step, lines: Sequence[Line]) -> bool:
    """The lines are those that the person has already been shown."""
    if isinstance(step, KeepLines):
        return True
    return [line.situation for line in lines] == [line.situation for line in utterance.run.round.lines]


def _way_on(
    utterance: Utterance, step: Step, lines: Sequence[Line], checkable: int | None, handoff: str | None
) -> RoundPlan:
    """The first way on that applies, after the one that was tried last."""
    is_unsure = isinstance(step, KeepLines) and step.why is KeepReason.UNSURE
    was_asked_twice = utterance.participant.question is not None and utterance.question.repeated
    # They would say yes to a person as readily, and mean the line.
    is_willing = was_asked_twice and utterance.act.kind in (ActKind.TAKE, ActKind.YES)
    applies = {
        WayOn.AGAIN: bool(lines) and not is_unsure and not was_asked_twice,
        WayOn.CHECK: is_unsure and checkable is not None,
        WayOn.AREAS: not lines,
        WayOn.PERSON: handoff is not None and not is_willing,
    }
    ways = list(WayOn)
    last = utterance.run.shown.way_on
    untried = ways[ways.index(last) + 1 :] if last else ways
    way_on = next((way for way in untried if applies.get(way)), WayOn.REST)
    return RoundPlan(
        brief=True,
        checks=checkable if way_on is WayOn.CHECK else None,
        offers=handoff if way_on is WayOn.PERSON else None,
        way_on=way_on,
    )
