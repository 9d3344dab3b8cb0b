"""Responding to a turn that needs lines: what is asked of the judge, and the events that come of it."""

from collections.abc import Callable
from dataclasses import dataclass

from unstuck.contract.events import Event, Raised, RoundShown
from unstuck.contract.participant import memory_for_next_round
from unstuck.contract.rules.checks import arrange, check
from unstuck.contract.rules.drawn import instead_of_a_round, plan_round
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.run import PendingRound
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.gathering import Offer
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import Drawing, Judgment
from unstuck.contract.values.rounds import Line, Round
from unstuck.contract.values.steps import KeepLines, Pass, Recognize, StartRun
from unstuck_probe.judge import Judge
from unstuck_probe.lines.derived import line_texts
from unstuck_probe.outcomes import Occasion, passed, recognized
from unstuck_probe.render import asides
from unstuck_probe.render.framing import most_telling_check
from unstuck_probe.render.round_text import worded

Shuffle = Callable[[list[int]], None]


@dataclass(frozen=True)
class JudgedRound:
    drawing: Drawing | None = None
    """None where the lines are kept, or there is only a skill to confirm."""
    judgment: Judgment | None = None
    answer: str | None = None
    """To a question about the lines."""


async def judged_round(judge: Judge, pending: PendingRound, judge_input: JudgeInput) -> JudgedRound:
    step = pending.step
    if isinstance(step, StartRun) and step.skill:
        return JudgedRound()
    if not isinstance(step, KeepLines):
        drawing, judgment = await judge.draw(judge_input)
        return JudgedRound(drawing, judgment)
    if pending.read.act.kind is ActKind.ASK and (answered := await judge.answer(judge_input)):
        return JudgedRound(answer=answered[0], judgment=answered[1])
    return JudgedRound()


def desk_answer(
    utterance: Utterance, pending: PendingRound, judge_input: JudgeInput, judged: JudgedRound
) -> Pass | None:
    """What the desk does in place of a round, if anything."""
    if judged.drawing is None:
        return None
    lines, _ = check(judged.drawing, judge_input)
    return instead_of_a_round(utterance, pending.step, judged.drawing, lines)


def responded(
    occasion: Occasion, judge_input: JudgeInput, judged: JudgedRound, answer: Pass | None, shuffle: Shuffle
) -> list[Event]:
    """The round or the desk's answer, after the trace of a run that the turn has closed."""
    pending = occasion.utterance.participant.pending
    assert pending
    step = pending.read.step
    if isinstance(step, Recognize) and answer:
        return recognized(occasion, step.model_copy(update={"reply": answer.reply}))
    if answer:
        return passed(occasion, answer, judged.drawing, judged.judgment)
    closing = recognized(occasion, step, continues=True) if isinstance(step, Recognize) else []
    turn = occasion.next_turn + len(closing)
    return [*closing, _round(occasion, pending, judge_input, judged, turn, shuffle)]


def _round(
    occasion: Occasion, pending: PendingRound, judge_input: JudgeInput, judged: JudgedRound, turn: int, shuffle: Shuffle
) -> RoundShown:
    utterance, step = occasion.utterance, pending.step
    if isinstance(step, KeepLines):
        shown = _kept(occasion, step, turn)
    elif isinstance(step, StartRun) and step.skill:
        shown = _unworded(occasion, Round(turn=turn, lines=(_line_to_confirm(occasion, step),)))
    else:
        shown = _drawn(occasion, judge_input, judged.drawing or Drawing(), turn, shuffle)
    shown = shown.model_copy(update={"judgment": judged.judgment})
    lines = shown.round.lines
    weak = bool(judged.drawing and judged.drawing.weak)
    checkable = most_telling_check(lines, occasion.catalog, by_model=asides.is_by_model(utterance, shown))
    plan = plan_round(utterance, step, lines, weak=weak, checkable=checkable)
    if plan.at_issue is not None or plan.offers or plan.checks is not None:
        # A message asks one thing, so no read is offered beside a yes-or-no question.
        shown = shown.model_copy(update={"offer": Offer()})
    telling = tuple(line.skill for line in lines if line.skill and line.skill in utterance.rules.telling)
    planned = shown.model_copy(update={**vars(plan), "telling": telling})
    return worded(planned, utterance, judge_input, occasion.say, judged.answer)


def _drawn(occasion: Occasion, judge_input: JudgeInput, drawing: Drawing, turn: int, shuffle: Shuffle) -> RoundShown:
    utterance = occasion.utterance
    lines, dropped = check(drawing, judge_input)
    arranged = arrange(lines, judge_input.round.lines if judge_input.round else (), shuffle)
    memory = memory_for_next_round(utterance.participant)
    offer = memory.offer
    if len(lines) == 1 or not utterance.state.private_to(utterance.person):
        # Every returning person has earlier conversations, and beside one line that offer would spoil a plain yes.
        offer = Offer(files=offer.files)
    raised = tuple(memory.objections_to(arranged))
    dissent = (*(text for text in drawing.dissent if text.strip()), *(objection.text for objection in raised))
    shown = Round(turn=turn, lines=arranged, would_help=(drawing.would_help or "").strip() or None, dissent=dissent)
    drawn = {"offer": offer, "raised": raised, "drawing": drawing, "dropped": tuple(dropped)}
    return _unworded(occasion, shown).model_copy(update=drawn)


def _kept(occasion: Occasion, step: KeepLines, turn: int) -> RoundShown:
    before = occasion.utterance.run.shown
    raised = before.raised
    dissent = before.round.dissent
    if step.objection:
        text = asides.objection(step.objection, occasion.say)
        raised += (Raised(line=step.line, kind=step.objection.kind, text=text),)
        dissent += (text,)
    shown = Round(turn=turn, lines=before.round.lines, dissent=dissent, would_help=before.round.would_help)
    refused_the_read = occasion.utterance.act.kind is ActKind.NO
    offer = Offer() if refused_the_read else before.offer
    return _unworded(occasion, shown).model_copy(update={"offer": offer, "raised": raised})


def _line_to_confirm(occasion: Occasion, step: StartRun) -> Line:
    """The one line of a run that only asks whether to run a skill."""
    assert step.skill
    skill = occasion.catalog.by_name.get(step.skill)
    if skill is None:
        title = asides.title(step.skill, occasion.catalog)
        situation = occasion.say("confirm.situation", skill=title)
    else:
        situation = line_texts([skill], occasion.say)[skill.name].situation
    grounds = step.grounds or (occasion.utterance.own_ground,)
    return Line(situation=situation, grounds=grounds, rules_out=occasion.say("confirm.rules_out"), skill=step.skill)


def _unworded(occasion: Occasion, shown: Round) -> RoundShown:
    return RoundShown(**occasion.addressed, turn=shown.turn, round=shown, text="")
