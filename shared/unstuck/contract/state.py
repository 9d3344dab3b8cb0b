"""Where a conversation stands. Every field is a fold of its log, and none is ever changed in place."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

from unstuck.contract.events import (
    ConversationStarted,
    GatheringFinished,
    Raised,
    RoundShown,
    SituationRecognized,
    SkillDispatched,
    TurnPassed,
    TurnRead,
    TurnReceived,
)
from unstuck.contract.outbox import Outbox
from unstuck.contract.values.gathering import Offer
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding, SetAside
from unstuck.contract.values.results import Result
from unstuck.contract.values.rounds import Line, Round
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Keep, Open, Redraw
from unstuck.contract.values.turns import Author, Origin, Turn

MAX_EXCHANGES = 12

_EMPTY: Mapping[Any, Any] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Run:
    catalog: str
    asked: bool
    shown: RoundShown
    standing: RoundStanding = RoundStanding.FRESH
    set_aside: tuple[SetAside, ...] = ()
    offer: Offer = field(default_factory=Offer)
    """All that could be offered. A round may show only part of it."""
    question: Keep | None = None
    """What the latest round asked about the line at issue."""
    declined: bool = False
    objections: tuple[tuple[Line | None, Raised], ...] = ()
    """All that were raised in this run, each with the line that it was against."""

    @property
    def round(self) -> Round:
        return self.shown.round


@dataclass(frozen=True, slots=True)
class PendingRound:
    """A reading that awaits its round. The run changes only once that round is shown."""

    read: TurnRead
    catalog: str | None
    gathered: GatheringFinished | None = None


@dataclass(frozen=True, slots=True)
class Exchange:
    read: TurnRead
    outcome: RoundShown | SituationRecognized | TurnPassed


class ParticipantState(NamedTuple):
    """One person's place in a conversation."""

    waiting: tuple[int, ...] = ()
    """Their turns that have no result yet."""
    run: Run | None = None
    pending: PendingRound | None = None
    asking: str | None = None
    """The skill whose last reply asked them for more."""
    about_lines: frozenset[int] = frozenset()
    since: int = 0
    pointed_at: tuple[str, ...] = ()
    """Paths and URLs in their turns that no pass has read yet."""
    exchanges: tuple[Exchange, ...] = ()
    """The latest of their investigation, which runs from a round to a recognition."""

    def exchanges_with(self, latest: Exchange) -> tuple[Exchange, ...]:
        return (*self.exchanges[1 - MAX_EXCHANGES :], latest) if self.run else (latest,)

    @property
    def must_gather(self) -> bool:
        if self.pending is None or self.pending.gathered:
            return False
        read = self.pending.read
        offers, admits = (
            isinstance(read.step, Open) and read.may_offer,
            isinstance(read.step, Redraw) and read.step.admits,
        )
        return bool(self.pointed_at) or read.reading.changed or offers or admits

    @property
    def offer(self) -> Offer:
        """What the next round could offer to read."""
        if self.pending and self.pending.gathered:
            return self.pending.gathered.offer
        opens = self.pending is not None and isinstance(self.pending.read.step, Open)
        return self.run.offer if self.run and not opens else Offer()

    @property
    def declined(self) -> bool:
        """A decline stands for the next round. It outlives a fresh `/probe`, but not a run that was left."""
        read = self.pending.read if self.pending else None
        if read is None or not isinstance(read.step, Open):
            return self.run is not None and self.run.declined
        carried = self.run is not None and self.run.declined and self.run.standing is not RoundStanding.DORMANT
        return read.step.skill is None and (carried or read.reading.declines_a_run)

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """What the next round must leave out."""
        step = self.pending.read.step if self.pending else None
        if self.run is None or isinstance(step, Open):
            return ()
        return self.run.set_aside + (step.set_aside if isinstance(step, Redraw) else ())


@dataclass(frozen=True, slots=True)
class Delivery:
    dispatched: SkillDispatched
    position: int
    """How many turns the conversation had when it was dispatched."""
    replies: frozenset[str] = frozenset()
    via: str | None = None
    failed: bool = False
    attempts: int = 0
    postponed: bool = False
    erased: bool = False


class State(NamedTuple):
    """A tuple, as `ParticipantState` is, since every event copies both and a frozen dataclass is slow to copy."""

    started: ConversationStarted | None = None
    turns: tuple[Turn, ...] = ()
    received: Mapping[int, TurnReceived] = _EMPTY
    ids: Mapping[str, int] = _EMPTY
    results: Mapping[int, Result] = _EMPTY
    participants: Mapping[Author, ParticipantState] = _EMPTY
    unread: tuple[int, ...] = ()
    """Turns whose attachments are not yet evidence."""
    reads: Mapping[str, int] = _EMPTY
    """What has been read, with the turn that brought it."""
    deliveries: Mapping[str, Delivery] = _EMPTY
    undelivered: tuple[str, ...] = ()
    unfetched: tuple[int, ...] = ()
    outbox: Outbox = Outbox()
    erased: frozenset[int] = frozenset()
    erasures: int = 0

    def participant(self, person: Author) -> ParticipantState:
        return self.participants.get(person) or ParticipantState()

    def private_to(self, person: Author) -> bool:
        """The person is named, and as far as the log knows no one else reads along."""
        people = (turn for turn in self.received.values() if turn.origin in (Origin.PERSON, Origin.PEER))
        alone = all((turn.origin, turn.author) == (Origin.PERSON, person) for turn in people)
        return person is not None and alone and not (self.started and self.started.shared)

    def result(self, turn: int) -> Result | None:
        result = self.results.get(turn)
        return result if result is None or result.turn == turn else result.model_copy(update={"turn": turn})

    def judge_input(
        self, person: Author, answers: tuple[int, ...], catalog: Catalog, *, new_run: bool = False
    ) -> JudgeInput:
        participant = self.participant(person)
        run = None if new_run else participant.run
        question = run.question if run and run.standing is RoundStanding.FRESH else None
        return JudgeInput(
            catalog=catalog,
            turns=self.turns if len(self.participants) < 2 else tuple(turn.seen_by(person) for turn in self.turns),
            latest=tuple(self.turns[turn] for turn in answers),
            round=run.round if run else None,
            standing=run.standing if run else RoundStanding.FRESH,
            line_to_confirm=question.line if question else None,
            confirming=bool(question and question.confirm),
            declined=participant.declined,
            set_aside=participant.set_aside,
            about_lines=participant.about_lines,
            since=participant.since,
        )
