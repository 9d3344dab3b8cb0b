"""Where a conversation stands. Every field is a fold of its log, and none is ever changed in place."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from unstuck.contract.events import ConversationStarted, RoundShown, SkillDispatched, TurnRead, TurnReceived
from unstuck.contract.results import Result
from unstuck.contract.rounds import Round
from unstuck.contract.scene import Scene, SetAside, Standing
from unstuck.contract.skills import Catalog
from unstuck.contract.steps import Open, Redraw
from unstuck.contract.turns import Author, Turn


@dataclass(frozen=True, slots=True)
class Run:
    catalog: str
    asked: bool
    shown: RoundShown
    standing: Standing = Standing.FRESH
    set_aside: tuple[SetAside, ...] = ()

    @property
    def round(self) -> Round:
        return self.shown.round


@dataclass(frozen=True, slots=True)
class Underway:
    """A reading that awaits its round. The run changes only once that round is shown."""

    read: TurnRead
    catalog: str | None


@dataclass(frozen=True, slots=True)
class Seat:
    """One person's place in a conversation."""

    waiting: tuple[int, ...] = ()
    """Their turns that have no result yet."""
    run: Run | None = None
    underway: Underway | None = None
    asking: str | None = None
    """The skill whose last reply asked them for more."""
    about_lines: frozenset[int] = frozenset()
    since: int = 0

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """What the next round must leave out."""
        step = self.underway.read.step if self.underway else None
        if self.run is None or isinstance(step, Open):
            return ()
        return self.run.set_aside + (step.set_aside if isinstance(step, Redraw) else ())


@dataclass(frozen=True, slots=True)
class Delivery:
    dispatched: SkillDispatched
    position: int
    """How many turns the conversation had when it was dispatched."""
    replies: frozenset[str] = frozenset()
    failed: bool = False


@dataclass(frozen=True, slots=True)
class State:
    started: ConversationStarted | None = None
    turns: tuple[Turn, ...] = ()
    received: Mapping[int, TurnReceived] = field(default_factory=dict)
    ids: Mapping[str, int] = field(default_factory=dict)
    results: Mapping[int, Result] = field(default_factory=dict)
    seats: Mapping[Author, Seat] = field(default_factory=dict)
    unread: tuple[int, ...] = ()
    """Turns whose attachments are not yet evidence."""
    deliveries: Mapping[str, Delivery] = field(default_factory=dict)
    undelivered: tuple[str, ...] = ()

    def seat(self, person: Author) -> Seat:
        return self.seats.get(person) or Seat()

    def result(self, turn: int) -> Result | None:
        result = self.results.get(turn)
        return result and result.model_copy(update={"turn": turn})

    def scene(self, person: Author, answers: tuple[int, ...], catalog: Catalog, *, new_run: bool = False) -> Scene:
        seat = self.seat(person)
        run = None if new_run else seat.run
        return Scene(
            catalog=catalog,
            turns=self.turns if len(self.seats) < 2 else tuple(turn.seen_by(person) for turn in self.turns),
            latest=tuple(self.turns[turn] for turn in answers),
            round=run.round if run else None,
            standing=run.standing if run else Standing.FRESH,
            at_issue=run.shown.at_issue if run and run.standing is Standing.FRESH else None,
            set_aside=seat.set_aside,
            about_lines=seat.about_lines,
            since=seat.since,
        )
