"""Deciding the step: one table takes the person's open question and their act to what happens next.

The table has a row for each kind of question. An act that a row does not list is no answer to that question, and
falls through: first to the row for a round, if one is within reach, and then to the row for no question at all.

A few things come before the table, because they hold whatever was asked: a human being who holds the conversation,
words of self-harm, a message that keeps repeating, and an edit.

Nothing here runs a skill. An entry that would run one asks `gate`, and says what happens if it is barred.
"""

from collections.abc import Callable, Iterator, Mapping

from unstuck.contract.rules import in_a_run, outside
from unstuck.contract.rules.quoting import plain_words
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.desk import DeskReply, Says
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.steps import Pass, Step
from unstuck.contract.values.turns import Author, Origin

MAX_REPEATS = 3
"""How often the desk answers the same message in a row."""

Entry = Callable[[Utterance], Step]
Row = Mapping[ActKind, Entry]

NO_QUESTION: Row = {
    **dict.fromkeys(ActKind, outside.stray_answer),
    ActKind.PROBE: outside.probe,
    ActKind.INVOKE: outside.invoke,
    ActKind.UNEASE: outside.trouble,
    ActKind.TROUBLE: outside.trouble,
    ActKind.ME_TOO: outside.me_too,
    ActKind.REQUEST: outside.request,
    ActKind.STATUS: outside.request,
    ActKind.FOLLOW_UP: outside.follow_up,
    ActKind.NOT_HELPED: outside.not_helped,
    ActKind.YES: outside.stray_yes,
    ActKind.NO: outside.refusal,
    ActKind.NONE: outside.refusal,
    ActKind.DENY: outside.refusal,
    ActKind.PERSON: outside.hand_off,
    ActKind.STOP: outside.stop,
    ActKind.GREET: outside.courtesy,
    ActKind.ABILITIES: outside.courtesy,
    ActKind.THANKS: outside.courtesy,
    ActKind.HELPED: outside.courtesy,
}

A_ROUND: Row = {
    ActKind.TAKE: in_a_run.take,
    ActKind.LEAN: in_a_run.take,
    ActKind.INVOKE: in_a_run.invoke,
    ActKind.SEVERAL: in_a_run.take_several,
    ActKind.NONE: in_a_run.none_fits,
    ActKind.REWORD: in_a_run.reword,
    ActKind.DENY: in_a_run.set_aside,
    ActKind.UNEASE: in_a_run.add,
    ActKind.TROUBLE: in_a_run.add,
    ActKind.ME_TOO: in_a_run.add,
    ActKind.ADMIT: in_a_run.admit,
    ActKind.ASK: in_a_run.ask,
    ActKind.UNSETTLED: in_a_run.unsettled,
    ActKind.UNSURE: in_a_run.unsure,
    ActKind.YES: in_a_run.aside,
    ActKind.NO: in_a_run.aside,
    ActKind.CHAT: in_a_run.aside,
    ActKind.NOT_HELPED: in_a_run.not_helped,
}

_NOT_FOR_THE_SKILL = (ActKind.PROBE, ActKind.INVOKE, ActKind.PERSON, ActKind.STOP)

QUESTIONS: Mapping[Asks, Row] = {
    Asks.WHICH_LINE: {ActKind.YES: in_a_run.take, ActKind.NO: in_a_run.none_fits},
    Asks.GO_ON: {
        ActKind.YES: in_a_run.take,
        ActKind.NO: in_a_run.turn_down,
        ActKind.DENY: in_a_run.turn_down,
        ActKind.NONE: in_a_run.turn_down,
        ActKind.ASK: in_a_run.ask_again,
        ActKind.UNSETTLED: in_a_run.ask_again,
        ActKind.UNSURE: in_a_run.ask_again,
        ActKind.THANKS: outside.courtesy_to_an_offer,
        ActKind.GREET: outside.courtesy_to_an_offer,
    },
    Asks.CHECK: {ActKind.YES: in_a_run.check_holds, ActKind.NO: in_a_run.check_fails},
    Asks.READ: {ActKind.YES: in_a_run.agree_to_read, ActKind.NO: in_a_run.refuse_read},
    Asks.OFFER: {
        ActKind.YES: outside.accept,
        ActKind.UNSETTLED: outside.accept_unless_a_position,
        ActKind.NO: outside.refuse,
        ActKind.UNSURE: outside.leave_open,
    },
    Asks.WITHHELD: {ActKind.YES: outside.run_after_all},
    Asks.SKILL: {kind: outside.answer_skill for kind in ActKind if kind not in _NOT_FOR_THE_SKILL},
}

_BRINGING_A_MATTER = (ActKind.PROBE, ActKind.UNEASE, ActKind.TROUBLE, ActKind.REQUEST)


def decide(utterance: Utterance) -> Step:
    """The step that comes of the utterance. It depends on nothing else."""
    question = utterance.participant.question
    holder = holder_of(utterance.state, utterance.person)
    if holder and utterance.act.kind is not ActKind.PROBE:
        return outside.while_held(utterance, holder)
    if utterance.act.self_harm:
        return outside.care(utterance)
    if utterance.rules.desk and _keeps_repeating(utterance) and not (question and utterance.plain):
        return Pass(holds=True)
    if utterance.is_edit and not _may_redraw(utterance):
        return Pass(holds=True, reply=DeskReply(says=Says.EDITED) if utterance.rules.desk else None)
    row = next(row for row in _rows(utterance) if utterance.act.kind in row)
    return row[utterance.act.kind](utterance)


def holder_of(state: State, person: Author) -> str | None:
    """The hand-off skill through which a human being has the person, or is about to."""
    if state.is_held(person):
        return state.handovers[person].dispatched.skill
    participant = state.participant(person)
    last = state.last_delivery(person)
    if last is None or not last.dispatched.handoff or last.dispatched.answers[-1] < participant.stopped_at:
        return None
    is_on_its_way = last.dispatched.id in state.undelivered
    wants_more = participant.question is not None and participant.question.asks is Asks.SKILL
    return last.dispatched.skill if is_on_its_way or wants_more else None


def _rows(utterance: Utterance) -> Iterator[Row]:
    person = utterance.participant
    if person.question and not (utterance.act.changes_subject or utterance.act.reopens):
        yield QUESTIONS[person.question.asks]
    if person.run and (utterance.act.reopens or not person.run.dormant):
        yield A_ROUND
    yield NO_QUESTION


def _may_redraw(utterance: Utterance) -> bool:
    """An edit answers no question, but its new words may call for other lines."""
    question = utterance.participant.question
    return utterance.act.kind in _BRINGING_A_MATTER and not (question and question.asks is Asks.SKILL)


def _keeps_repeating(utterance: Utterance) -> bool:
    """The same message has come several times in a row, as from an auto-responder."""
    said: list[str] = []
    for turn in reversed(utterance.state.turns[max(0, utterance.answers[-1] - 50) : utterance.answers[-1] + 1]):
        if turn.origin is Origin.PERSON and turn.author == utterance.person:
            said.append(plain_words(turn.text) or turn.text)
        if len(said) > MAX_REPEATS:
            return len(set(said)) == 1
        if len(set(said)) > 1:
            break
    return False
