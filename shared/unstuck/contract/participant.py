"""Where one person stands in a conversation, and every transition of it.

`rules.table` chooses a step, the probe records it as events, and `after` says where each event leaves the person.
Their one open question is derived here too:

    RoundShown                       opens the round's question
    DeskAnswered with `offers`       opens an offer of a person
    PersonReminded                   opens an offer of a line that was put off
    SituationRecognized, declined    opens the question whether to run it after all
    SkillReplied with `more`         opens the skill's own question
    any other outcome of their turn  closes it, except that a skill's question waits for that skill
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from unstuck.contract import events as e
from unstuck.contract.run import Exchange, PendingRound, Run, RunMemory
from unstuck.contract.values.acts import Act, ActKind
from unstuck.contract.values.desk import Says
from unstuck.contract.values.gathering import MAX_POINTERS
from unstuck.contract.values.judge_input import LOOK_BACK, RoundStanding
from unstuck.contract.values.questions import Asks, Question
from unstuck.contract.values.rounds import Answered, Line, SkillRun
from unstuck.contract.values.steps import KeepLines, Pass, Recognize, Redraw, StartRun
from unstuck.contract.values.turns import Turn

MAX_EXCHANGES = 12
_TELLING_NOTHING = (ActKind.STOP, ActKind.GREET, ActKind.THANKS, ActKind.ABILITIES, ActKind.YES, ActKind.NO)
_HESITATING = (ActKind.UNSURE, ActKind.UNSETTLED, ActKind.ASK)
_ADDING = (ActKind.TROUBLE, ActKind.UNEASE, ActKind.ME_TOO, ActKind.REQUEST)


class ParticipantState(NamedTuple):
    waiting: tuple[int, ...] = ()
    """Their turns that have no result yet."""
    run: Run | None = None
    pending: PendingRound | None = None
    question: Question | None = None
    act: Act | None = None
    """What their latest turns were read as."""
    served: str | None = None
    """The dispatch that their latest matter ended in."""
    put_off: tuple[Line, ...] = ()
    """Lines that were theirs too, when they took another first."""
    declined_at: int | None = None
    """The turn in which they said that nothing is to be run, unless they have taken that back."""
    passed_over: Question | None = None
    """The last question that they had about a skill that acts, until that skill runs."""
    stopped_at: int = -1
    since: int = 0
    """The turn after their last recognition."""
    about_lines: frozenset[int] = frozenset()
    """Their turns that only spoke about a round's lines or were a courtesy, and so ground nothing."""
    pointed_at: tuple[str, ...] = ()
    """Paths and URLs in their turns that have not been read yet."""
    exchanges: tuple[Exchange, ...] = ()
    """The latest exchanges about their matter, which the investigation cycle reads."""

    @property
    def standing(self) -> RoundStanding:
        """Where the latest round stands with them."""
        if self.run is None or self.run.dormant:
            return RoundStanding.DORMANT
        if self.question and self.question.turn == self.run.round.turn:
            return RoundStanding.FRESH
        return RoundStanding.DIGRESSED

    @property
    def last_drawn(self) -> e.RoundShown | None:
        """The latest round whose lines were drawn, and not kept from the one before."""
        outcomes = (exchange.outcome for exchange in reversed(self.exchanges))
        return next((shown for shown in outcomes if isinstance(shown, e.RoundShown) and shown.drawing), None)

    def exchanges_with(self, latest: Exchange) -> tuple[Exchange, ...]:
        """A run that starts on a new matter starts a new list."""
        step = latest.read.step
        if isinstance(step, StartRun) and not (step.is_second_try or self.run):
            return (latest,)
        return (*self.exchanges[1 - MAX_EXCHANGES :], latest)


def memory_for_next_round(person: ParticipantState) -> RunMemory:
    memory = person.run.memory if person.run else RunMemory()
    if person.pending is None:
        return memory
    step = person.pending.step
    if isinstance(step, StartRun):
        memory = RunMemory(opened=step)
    elif isinstance(step, Redraw):
        memory = replace(memory, set_aside=memory.set_aside + step.set_aside)
    if person.pending.read.act.kind is ActKind.SEVERAL:
        memory = replace(memory, wants_several=True)
    if person.pending.gathered:
        memory = replace(memory, offer=person.pending.gathered.offer)
    return memory


def after(person: ParticipantState, event: e.Answering, turns: Sequence[Turn]) -> ParticipantState:
    match event:
        case e.TurnRead():
            return _after_reading(person, event, turns)
        case e.CatalogPinned() if person.pending:
            return person._replace(pending=replace(person.pending, catalog=event.version))
        case e.GatheringFinished() if person.pending:
            return person._replace(pending=replace(person.pending, gathered=event), pointed_at=())
        case e.RoundShown():
            return _after_round(person, event)
        case e.SituationRecognized():
            return _after_recognition(person, event)
        case e.TurnPassed():
            return _after_passing(person, event)
        case e.TurnNoted() | e.TurnFailed():
            return _settled(person, event)
        case e.DeskAnswered():
            return _after_desk(person, event)
        case e.SkillDispatched():
            served = None if event.handoff or event.fallback else event.id
            has_run = person.passed_over is not None and person.passed_over.skill == event.skill
            return person._replace(served=served, put_off=(), passed_over=None if has_run else person.passed_over)
        case e.LinesPutOff(offers=True):
            return person._replace(put_off=event.lines)
    return person


def after_sending(person: ParticipantState, turns: Sequence[int]) -> ParticipantState:
    """These turns of theirs have arrived, or an operator has handed them back."""
    return person._replace(waiting=tuple(sorted({*person.waiting, *turns})))


def after_skills_question(
    person: ParticipantState, dispatched: e.SkillDispatched, reply: e.SkillReplied
) -> ParticipantState:
    question = Question(
        Asks.SKILL,
        reply.turn,
        skill=dispatched.skill,
        situation=dispatched.situation,
        grounds=dispatched.grounds,
        wants_a_yes=bool(reply.yes_or_no),
    )
    return _leaving_the_run(person)._replace(question=question)


def after_skills_end(person: ParticipantState, skill: str) -> ParticipantState:
    """The skill has had its last word, or has failed."""
    if person.question and person.question.asks is Asks.SKILL and person.question.skill == skill:
        return person._replace(question=None)
    return person


def after_handover(person: ParticipantState) -> ParticipantState:
    return _leaving_the_run(person)._replace(question=None, served=None, put_off=())


def after_reminder(person: ParticipantState, turn: int) -> ParticipantState:
    """The reminder offers the first line that was put off. That displaces whatever they were asked meanwhile."""
    if not person.put_off:
        return person
    line = person.put_off[0]
    offer = Question(Asks.OFFER, turn, skill=line.skill, situation=line.situation, grounds=line.grounds)
    return person._replace(question=replace(offer, needs_a_word=True))


def _after_reading(person: ParticipantState, event: e.TurnRead, turns: Sequence[Turn]) -> ParticipantState:
    pending = PendingRound(event, catalog=None)
    step = pending.step
    if person.run and not isinstance(step, StartRun):
        pending = replace(pending, catalog=person.run.catalog)
    if event.act.kind in _TELLING_NOTHING or (event.act.kind is ActKind.DENY and isinstance(step, Redraw)):
        person = _speaking_of_lines(person, event.answers)
    if isinstance(step, StartRun) and step.is_second_try:
        person = _speaking_of_lines(person, event.answers)
    elif isinstance(step, StartRun) and person.question and person.question.asks is Asks.OFFER:
        # They have passed over the offer for a new matter, and it is not made again.
        others = tuple(line for line in person.put_off if line.skill != person.question.skill)
        person = person._replace(put_off=others)
    if person.question and event.rules.does_work(person.question.skill):
        person = person._replace(passed_over=person.question)
    # Whatever a judge says, only what stands in the person's own turns has been pointed at.
    theirs = [name for name in event.act.points_at if any(turns[turn].says(name) for turn in event.answers)]
    pointed_at = tuple(dict.fromkeys((*person.pointed_at, *theirs)))
    return person._replace(
        pending=pending, act=event.act, pointed_at=pointed_at[-MAX_POINTERS:], declined_at=_declined_at(person, event)
    )


def _declined_at(person: ParticipantState, event: e.TurnRead) -> int | None:
    """A decline stands until it is lifted. One that comes with the take that closes a run is about that take alone."""
    if isinstance(event.step, Pass) and not _is_said_to_us(person, event, event.step):
        return person.declined_at
    closes_on_a_line = isinstance(event.step, Recognize) and event.step.recognition.answer is Answered.SHOWN
    if event.act.declines and not closes_on_a_line:
        return event.answers[-1]
    if event.act.asks_to_run or event.act.kind is ActKind.INVOKE:
        return None
    return person.declined_at


def _is_said_to_us(person: ParticipantState, event: e.TurnRead, step: Pass) -> bool:
    """A passed turn's "I'll do it myself" is mostly a goodbye, or is meant for a skill or for the platform."""
    if step.stops or (person.question and person.question.asks in (Asks.OFFER, Asks.SKILL)):
        return False
    if person.standing is not RoundStanding.DORMANT:
        return True
    return event.rules.desk and step.call is None and person.served is None


def _after_round(person: ParticipantState, event: e.RoundShown) -> ParticipantState:
    pending = person.pending
    assert pending and pending.catalog, "a round follows its reading and its pin"
    step, act = pending.step, pending.read.act
    memory = memory_for_next_round(person)
    if isinstance(step, KeepLines) and step.objection:
        against = None if step.line is None else event.round.lines[step.line]
        memory = replace(memory, objections=(*memory.objections, (against, event.raised[-1])))
    if isinstance(step, StartRun):
        asked = step.asked
    else:
        asked = bool(person.run and person.run.asked) or act.reopens
    if isinstance(step, KeepLines) or (isinstance(step, Redraw) and act.kind not in _ADDING):
        person = _speaking_of_lines(person, event.answers)
    run = Run(pending.catalog, asked, event, memory)
    question = replace(_question_of(event, pending), needs_a_word=act.kind in _HESITATING)
    put_off = (*person.put_off, *pending.read.other_lines)
    return _settled(person, event)._replace(run=run, question=question, served=None, put_off=put_off)


def _question_of(shown: e.RoundShown, pending: PendingRound) -> Question:
    step, lines = pending.step, shown.round.lines
    if shown.offers:
        return Question(Asks.OFFER, shown.turn, skill=shown.offers)
    if shown.checks is not None:
        return Question(Asks.CHECK, shown.turn, line=shown.checks)
    if shown.at_issue is None:
        return Question(Asks.READ if shown.round.offered_read else Asks.WHICH_LINE, shown.turn)
    line = lines[shown.at_issue]
    question = Question(Asks.GO_ON, shown.turn, shown.at_issue, line.skill, line.situation, line.grounds)
    if isinstance(step, KeepLines):
        return replace(question, confirms=step.confirm, tentative=step.tentative, repeated=step.repeated)
    return replace(question, confirms=isinstance(step, StartRun) and step.skill in pending.read.rules.confirm)


def _after_recognition(person: ParticipantState, event: e.SituationRecognized) -> ParticipantState:
    if event.recognition.answer is not Answered.REWORDED:
        person = _speaking_of_lines(person, event.answers)
    closed = _settled(person, event)._replace(run=None, question=None, since=event.turn + 1)
    if person.run and event.recognition.run is SkillRun.DECLINED:
        closed = closed._replace(question=_withheld(person.run, event))
    if event.continues:
        return closed._replace(pending=person.pending, waiting=person.waiting)
    return closed


def _withheld(run: Run, event: e.SituationRecognized) -> Question:
    taken = event.recognition
    grounds = next((line.grounds for line in run.round.lines if line.skill == taken.skill), ())
    return Question(Asks.WITHHELD, event.turn, skill=taken.skill, situation=taken.situation, grounds=grounds)


def _after_passing(person: ParticipantState, event: e.TurnPassed) -> ParticipantState:
    person = _settled(person, event)
    if event.holds:
        return person
    person = person._replace(put_off=())
    if event.stops:
        return _leaving_the_run(person)._replace(question=None, stopped_at=event.answers[-1])
    is_a_new_matter = event.drawing is not None
    if person.run and (is_a_new_matter or not person.run.asked):
        person = _leaving_the_run(person)
    if person.question and person.question.asks is Asks.SKILL and not is_a_new_matter:
        return person
    return person._replace(question=None)


def _after_desk(person: ParticipantState, event: e.DeskAnswered) -> ParticipantState:
    if event.offers:
        return person._replace(question=Question(Asks.OFFER, event.turn, skill=event.offers))
    if event.put_off:
        return after_reminder(person._replace(put_off=event.put_off), event.turn)
    if event.says == Says.OFFER_STANDS and person.question:
        return person._replace(question=replace(person.question, repeated=True))
    if event.says == Says.STILL_OPEN and person.question:
        return person._replace(question=replace(person.question, needs_a_word=True))
    return person


def _settled(person: ParticipantState, event: e.Answering) -> ParticipantState:
    """These turns have their outcome."""
    is_in_a_run = person.run is not None or isinstance(event, e.RoundShown)
    if person.pending and is_in_a_run and isinstance(event, e.RoundShown | e.SituationRecognized | e.TurnPassed):
        person = person._replace(exchanges=person.exchanges_with(Exchange(person.pending.read, event)))
    waiting = tuple(turn for turn in person.waiting if turn not in event.answers)
    return person._replace(waiting=waiting, pending=None)


def _speaking_of_lines(person: ParticipantState, turns: tuple[int, ...]) -> ParticipantState:
    """No judge looks further back than `LOOK_BACK`, so older turns are forgotten."""
    recent = (turn for turn in (*person.about_lines, *turns) if turn > turns[-1] - LOOK_BACK)
    return person._replace(about_lines=frozenset(recent))


def _leaving_the_run(person: ParticipantState) -> ParticipantState:
    """Only reopening reaches the run from here on."""
    if person.run is None:
        return person
    return person._replace(run=replace(person.run, dormant=True))
