"""A round in the desk's words: as a short offer, or with the offer of a person. Its lines stay as they are."""

from collections.abc import Sequence

from unstuck.contract.events import RoundShown, TurnRead
from unstuck.contract.run import memory_for_next_round
from unstuck.contract.state import State
from unstuck.contract.values.desk import DeskRules
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.steps import Keep, Open
from unstuck.contract.values.turns import Kind
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_probe.desk.replies import summary


def at_the_desk(
    state: State, read: TurnRead, judge_input: JudgeInput, shown: RoundShown, say: Wording, preface: Sequence[str]
) -> RoundShown:
    desk, lines = read.rules.desk or DeskRules(), shown.round.lines
    opened = memory_for_next_round(state.participant(read.person)).opened
    # A question of the probe's own stands alone, since a yes could not answer two.
    if not desk.offers or shown.at_issue is not None or shown.round.offered_read:
        return shown
    person = say("desk.offer_person") if desk.handoff else ""
    choices = "\n".join(_choice(line, judge_input, shown, say) for line in lines)
    if isinstance(read.step, Open) and read.step.tried:
        or_person = say("desk.or_person") if person else ""
        closing = person or say("desk.nobody")
        parts = [say("desk.not_helped_lines"), choices, f"{say('desk.name_one')} {or_person}"] if lines else []
        return _reworded(shown, [*preface, *(parts or [f"{say('desk.not_helped')} {closing}"])], offers=desk.handoff)
    if not lines and opened.brief:
        text = f"{say('desk.not_covered')} {person or say('desk.try_again')}"
        return _reworded(shown, [*preface, text], offers=desk.handoff)
    if not lines:
        return shown.model_copy(update={"text": f"{shown.text} {person}".strip(), "offers": desk.handoff})
    stalled = isinstance(read.step, Keep) and not read.reading.wants_several
    doubtful = stalled or bool(shown.drawing and shown.drawing.weak)
    if desk.handoff and doubtful and len(lines) > 1 and _is_stuck(state, read, shown):
        closing = f"{say('desk.name_one')} {say('desk.or_person')}"
        return _reworded(shown, [*preface, say("desk.closest"), choices, closing], offers=desk.handoff)
    hint = f" {say('desk.ask_for_person')}" if desk.handoff and doubtful else ""
    # A short offer shows no grounds, and they need to see which line of their file a reading rests on.
    cites_a_file = any(judge_input.turns[it.turn].kind is Kind.EVIDENCE for line in lines for it in line.grounds)
    if not opened.brief or cites_a_file or judge_input.declined or shown.round.dissent or read.reading.wants_several:
        return shown.model_copy(update={"text": shown.text + hint})
    if len(lines) > 1:
        lead = shown.round.owed or say("desk.closest" if doubtful and not stalled else "desk.choices")
        return _reworded(shown, [*preface, lead, choices, say("desk.which") + hint])
    if lines[0].skill is None:
        return shown
    skill = code(lines[0].skill)
    offer = say("desk.offer_skill", skill=skill, summary=_summary(lines[0], judge_input, shown))
    question = say("desk.run_it", skill=skill)
    return _reworded(shown, [*preface, question if isinstance(read.step, Keep) else f"{offer} {question}"], at_issue=0)


def _is_stuck(state: State, read: TurnRead, shown: RoundShown) -> bool:
    """They have answered weak lines and got no better ones, or have got nowhere twice. A question is progress."""
    before = state.participant(read.person).exchanges
    if isinstance(read.step, Open) or not before or read.reading.asks_about or shown.round.dissent:
        return False
    drawings = [it.outcome.drawing for it in before if isinstance(it.outcome, RoundShown) and it.outcome.drawing]
    return bool(drawings and drawings[-1].weak) or isinstance(before[-1].read.step, Keep)


def _reworded(shown: RoundShown, paragraphs: Sequence[str], **changes: object) -> RoundShown:
    asks_nothing_else = shown.round.model_copy(update={"would_help": None})
    return shown.model_copy(update={"text": "\n\n".join(paragraphs).strip(), "round": asks_nothing_else, **changes})


def _choice(line: Line, judge_input: JudgeInput, shown: RoundShown, say: Wording) -> str:
    if line.skill is None:
        return f"- {inline(line.situation)}"
    return say("desk.choice", skill=code(line.skill), summary=_summary(line, judge_input, shown))


def _summary(line: Line, judge_input: JudgeInput, shown: RoundShown) -> str:
    """A language model's line is in the person's own language, which the description may not be."""
    if shown.judgment and shown.judgment.judge != "local":
        return inline(line.situation.rstrip("."), 160)
    return summary(judge_input.catalog.by_name[line.skill or ""])
