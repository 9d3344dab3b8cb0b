"""A person's run, and every transition of it. No other module changes one.

`rules.decide` chooses a step, the probe records it as events, and `after` says where each event leaves the person:

    no run ── TurnRead(Open), CatalogPinned, RoundShown ──▶ fresh
    any    ── TurnRead(Redraw or Keep), RoundShown ───────▶ fresh
    fresh  ── TurnPassed, if they had asked for the run ──▶ digressed
    any    ── TurnPassed otherwise, or a skill's question ▶ dormant
    any    ── SituationRecognized ────────────────────────▶ no run
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unstuck.contract import events as e
from unstuck.contract.rules.checks import position_of
from unstuck.contract.values.gathering import MAX_POINTERS, Offer
from unstuck.contract.values.judge_input import LOOK_BACK, RoundStanding, SetAside
from unstuck.contract.values.rounds import Answered, Line, Round
from unstuck.contract.values.steps import Keep, Open, Redraw, Step, Why
from unstuck.contract.values.turns import Turn

MAX_EXCHANGES = 12

CONFIRM_ONLY_LINE = Keep(why=Why.OWED, line=0, confirm=True)
"""The question of a run that was opened only to confirm a skill."""


@dataclass(frozen=True, slots=True)
class RunMemory:
    """What a run keeps from one round to the next."""

    set_aside: tuple[SetAside, ...] = ()
    offer: Offer = field(default_factory=Offer)
    """All the reads that could be offered. A round may show only some of them."""
    declined: bool = False
    """The person has said that nothing is to be run, and has not taken that back."""
    objections: tuple[tuple[Line | None, e.Raised], ...] = ()
    """Each with the line that it was raised against."""
    opened: Open = field(default_factory=lambda: Open(asked=False))
    wants_several: bool = False

    def objections_to(self, lines: Sequence[Line]) -> Iterator[e.Raised]:
        """An objection follows its line to wherever that line stands in a new round."""
        for line, raised in self.objections:
            position = None if line is None else position_of(line, lines)
            if line is None or position is not None:
                yield raised.model_copy(update={"line": position})


@dataclass(frozen=True, slots=True)
class Run:
    catalog: str
    asked: bool
    """The person asked for it, so it survives a digression."""
    shown: e.RoundShown
    memory: RunMemory
    question: Keep | None = None
    """The yes-or-no question about one line that the latest round asked."""
    standing: RoundStanding = RoundStanding.FRESH

    @property
    def round(self) -> Round:
        return self.shown.round


@dataclass(frozen=True, slots=True)
class PendingRound:
    """A turn reading that awaits its round. The run's lines change only once that round is shown."""

    read: e.TurnRead
    catalog: str | None
    gathered: e.GatheringFinished | None = None


@dataclass(frozen=True, slots=True)
class Exchange:
    read: e.TurnRead
    outcome: e.RoundShown | e.SituationRecognized | e.TurnPassed


class Offered(NamedTuple):
    """A skill that the desk has asked about. The question stands until their next turn is answered."""

    skill: str
    turn: int


class ParticipantState(NamedTuple):
    """Where one person stands in a conversation."""

    waiting: tuple[int, ...] = ()
    """Their turns that have no result yet."""
    run: Run | None = None
    pending: PendingRound | None = None
    asking: str | None = None
    """The skill whose last reply asked them for more."""
    about_lines: frozenset[int] = frozenset()
    """Their turns that only spoke about a round's lines, and so ground nothing."""
    since: int = 0
    """The turn after their last recognition."""
    pointed_at: tuple[str, ...] = ()
    """Paths and URLs in their turns that have not been read yet."""
    exchanges: tuple[Exchange, ...] = ()
    """The latest exchanges of their run, which the investigation cycle reads."""
    offered: Offered | None = None
    put_off: tuple[Line, ...] = ()
    """Lines that were theirs too, when they took another first."""

    def exchanges_with(self, latest: Exchange) -> tuple[Exchange, ...]:
        return (*self.exchanges[1 - MAX_EXCHANGES :], latest) if self.run else (latest,)


def memory_for_next_round(person: ParticipantState) -> RunMemory:
    run, pending = person.run, person.pending
    memory = run.memory if run else RunMemory()
    if pending is None:
        return memory
    match pending.read.step:
        case Open(skill=skill) as opened:
            # A decline outlives a fresh `/probe`, but not a run that the person had left.
            carried = run is not None and memory.declined and run.standing is not RoundStanding.DORMANT
            declined = skill is None and (carried or pending.read.reading.declines_a_run)
            memory = RunMemory(declined=declined, opened=opened)
        case Redraw(set_aside=set_aside):
            memory = replace(memory, set_aside=memory.set_aside + set_aside)
    return replace(memory, offer=pending.gathered.offer) if pending.gathered else memory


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
            about = _about_lines(person, () if event.recognition.answer is Answered.REWORDED else event.answers)
            return _answered(person, event)._replace(run=None, asking=None, since=event.turn + 1, about_lines=about)
        case e.TurnPassed():
            survives = person.run is not None and person.run.asked and not event.stops
            person = _left(_answered(person, event), RoundStanding.DIGRESSED if survives else RoundStanding.DORMANT)
            return person._replace(asking=None) if event.stops else person
        case e.TurnNoted() | e.TurnFailed():
            return _answered(person, event)
        case e.DeskAnswered(offers=str(skill)):
            return person._replace(offered=Offered(skill, event.turn))
        case e.LinesPutOff():
            return person._replace(put_off=event.lines)
    return person


def after_sending(person: ParticipantState, turns: Sequence[int]) -> ParticipantState:
    """These turns of theirs have arrived, or an operator has handed them back."""
    return person._replace(waiting=tuple(sorted({*person.waiting, *turns})))


def after_skill(person: ParticipantState, skill: str, *, asks_for_more: bool) -> ParticipantState:
    """A skill has replied to them or failed. If it asks something, their next yes is not for the round."""
    if asks_for_more:
        return _left(person, RoundStanding.DORMANT)._replace(asking=skill)
    return person._replace(asking=None) if person.asking == skill else person


def _after_reading(person: ParticipantState, event: e.TurnRead, turns: Sequence[Turn]) -> ParticipantState:
    run, step, reading = person.run, event.step, event.reading
    # Whatever a judge says, only what stands in the person's own turns has been pointed at.
    theirs = (each for each in reading.points_at if any(turns[turn].says(each) for turn in event.answers))
    # To be asked for a confirmation, the person must already have asked for the run.
    lifted = isinstance(step, Keep | Redraw) and (reading.lifts_decline or (isinstance(step, Keep) and step.confirm))
    if run and (reading.declines_a_run or lifted):
        run = replace(run, memory=replace(run.memory, declined=reading.declines_a_run))
    if run and reading.wants_several:
        run = replace(run, memory=replace(run.memory, wants_several=True))
    put_off = person.put_off
    if isinstance(step, Open) and not step.tried:
        put_off = tuple(line for line in put_off if step.line and line != step.line)
    return person._replace(
        run=run,
        put_off=put_off,
        about_lines=_about_lines(person, event.answers if isinstance(step, Open) and step.tried else ()),
        pending=PendingRound(event, run.catalog if run and not isinstance(step, Open) else None),
        pointed_at=tuple(dict.fromkeys((*person.pointed_at, *theirs)))[-MAX_POINTERS:],
    )


def _after_round(person: ParticipantState, event: e.RoundShown) -> ParticipantState:
    assert person.pending and person.pending.catalog, "a round follows its reading and its pin"
    step, reading, memory = person.pending.read.step, person.pending.read.reading, memory_for_next_round(person)
    if isinstance(step, Keep) and step.objection:
        against = None if step.line is None else event.round.lines[step.line]
        memory = replace(memory, objections=(*memory.objections, (against, event.raised[-1])))
    asked = step.asked if isinstance(step, Open) else bool(person.run and person.run.asked) or reading.reopens
    only_about_lines = isinstance(step, Keep) or not (isinstance(step, Open) or reading.adds)
    return _answered(person, event)._replace(
        run=Run(person.pending.catalog, asked, event, memory, _question(step, event)),
        asking=None,
        offered=Offered(event.offers, event.turn) if event.offers else None,
        about_lines=_about_lines(person, event.answers if only_about_lines else ()),
    )


def _about_lines(person: ParticipantState, more: tuple[int, ...]) -> frozenset[int]:
    """No judge looks further back than `LOOK_BACK`, so older turns are forgotten."""
    return (
        frozenset(it for it in (*person.about_lines, *more) if it > more[-1] - LOOK_BACK)
        if more
        else person.about_lines
    )


def _question(step: Step, shown: e.RoundShown) -> Keep | None:
    if isinstance(step, Open) and step.skill is not None:
        return CONFIRM_ONLY_LINE
    if isinstance(step, Keep) and step.line is not None:
        return step
    return None if shown.at_issue is None else Keep(why=Why.OWED, line=shown.at_issue)


def _answered(person: ParticipantState, event: e.Answering) -> ParticipantState:
    exchanges = person.exchanges
    if person.pending and (
        isinstance(event, e.RoundShown) or (person.run and isinstance(event, e.SituationRecognized | e.TurnPassed))
    ):
        exchanges = person.exchanges_with(Exchange(person.pending.read, event))
    waiting = tuple(turn for turn in person.waiting if turn not in event.answers)
    return person._replace(waiting=waiting, pending=None, exchanges=exchanges, offered=None)


def _left(person: ParticipantState, standing: RoundStanding) -> ParticipantState:
    """The person has turned from their round to something else. Only reopening wakes a dormant run."""
    if person.run is None or person.run.standing is RoundStanding.DORMANT:
        return person
    return person._replace(run=replace(person.run, standing=standing))
