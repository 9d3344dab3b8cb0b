"""A conversation's log as one process knows it, and a change to it. Nothing here reaches Redis."""

import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unstuck.contract.events import Event, TurnReceived
from unstuck.contract.fold import evolve, fold
from unstuck.contract.moves import Move, moves
from unstuck.contract.state import State
from unstuck.store.log.entries import StoredEvent, events_of, new_mark
from unstuck.telemetry.traces import traceparent

_BYTES_BESIDE_A_BODY = 400
"""About what an entry takes in memory, once folded, beyond its stored body."""

Write = tuple[str, str, Sequence[str | int | float]]
"""A command, its key in the conversation's partition, and its arguments."""


@dataclass(frozen=True, slots=True)
class Change:
    """Events, and the writes that must happen with them or not at all."""

    events: Sequence[Event]
    writes: Sequence[Write] = ()
    copied: bool = False
    """The events happened elsewhere, and were counted there."""
    new_work: bool = False
    """It may be refused, where the probe is far behind or Redis is nearly full."""


@dataclass(frozen=True)
class Log:
    """A conversation's state as of one position. Position 0 is a conversation that does not exist."""

    conversation: str
    incarnation: str = ""
    """A random id that tells this conversation from an erased one of the same name."""
    state: State = field(default_factory=State)
    size: int = 0
    """About how many bytes it holds."""
    arrivals: Mapping[int, StoredEvent] = field(default_factory=dict)
    """The turns that have no result yet, for their times and traces."""
    entry_ids: tuple[str, ...] = ("",)
    """The id of the entry at each position."""

    @property
    def position(self) -> int:
        return len(self.entry_ids) - 1

    @property
    def last(self) -> str:
        """The id of its last entry. An append succeeds only if the stored log still ends in this one."""
        return self.entry_ids[-1]

    @property
    def owner(self) -> str | None:
        return self.state.started.owner if self.state.started else None

    @cached_property
    def due(self) -> Sequence[Move]:
        return moves(self.state)

    def continues(self, earlier: "Log") -> bool:
        """Nothing that was read from `earlier` has since been erased, or lost in a fail-over.

        Only the ids can tell: another message with the same words may have taken a lost one's place.
        """
        return self.incarnation == earlier.incarnation and earlier.last in self.entry_ids

    def with_entries(self, entries: Sequence[StoredEvent]) -> "Log":
        """The log with these stored entries at its end."""
        return self._with(self.incarnation, entries, fold(events_of(entries), self.state))

    def after_adding(self, events: Iterable[Event]) -> tuple["Log", list[StoredEvent]]:
        """The log as it will be once these events are appended, and the entries that are to hold them."""
        now = time.time_ns() // 10**6
        mark = new_mark()
        parent = traceparent()
        state = self.state
        entries = []
        for position, event in enumerate(events, self.position + 1):
            state = evolve(state, event)
            entries.append(StoredEvent.of(event, position, mark, len(state.turns) - 1, now, parent))
        incarnation = self.incarnation or secrets.token_hex(8)
        return self._with(incarnation, entries, state), entries

    def _with(self, incarnation: str, entries: Sequence[StoredEvent], state: State) -> "Log":
        received = [entry for entry in entries if entry.type == TurnReceived.__name__]
        arrived = [*self.arrivals.values(), *received]
        return Log(
            conversation=self.conversation,
            incarnation=incarnation,
            state=state,
            size=self.size + sum(len(entry.body) + _BYTES_BESIDE_A_BODY for entry in entries),
            arrivals={entry.turn: entry for entry in arrived if entry.turn not in state.results},
            entry_ids=(*self.entry_ids, *(entry.id for entry in entries)),
        )
