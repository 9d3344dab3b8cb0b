"""Where a conversation stands. Every field is a fold of its log, and none is ever changed in place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from unstuck.contract.events import (
    ConversationStarted,
    SkillCalled,
    SkillDispatched,
    TurnReceived,
)
from unstuck.contract.handover import Handovers
from unstuck.contract.participant import ParticipantState, memory_for_next_round
from unstuck.contract.values.acts import Act
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding
from unstuck.contract.values.results import Result
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.turns import Author, Origin, Turn

_EMPTY: Mapping[Any, Any] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Delivery:
    """One dispatch to a skill, and what has become of it."""

    dispatched: SkillDispatched
    position: int
    """How many turns the conversation had when it was dispatched."""
    replies: frozenset[str] = frozenset()
    """The ids of the replies that are recorded, so that none is recorded twice."""
    via: str | None = None
    """How it reached its skill. None until it has."""
    failed: bool = False
    erased: bool = False
    helped: bool | None = None
    """What the person said of it afterwards, if anything."""
    reminder: str | None = None
    """What is still to be said once the skill has answered."""
    answer: Act | None = None
    """Where it carries the answer to a question that the skill itself asked, what that answer was read as."""
    continues: str | None = None
    """The continuation of the reply that this dispatch answers."""
    continuation: str | None = None
    """What the skill's latest reply needs in order to go on once the person has answered."""
    called: SkillCalled | None = None
    """Set once a tool or an agent may have run, so that a retry does not call it again."""


class State(NamedTuple):
    """All that is known of one conversation. `fold` builds it from the events, and `moves` and the rules read it.

    An `int` that is a key or a member here is a turn's number, which is its index in `turns`. This is a named tuple
    because every event copies it, and a frozen dataclass is slow to copy.
    """

    started: ConversationStarted | None = None
    turns: Sequence[Turn] = ()
    received: Mapping[int, TurnReceived] = _EMPTY
    """The turns that were sent in from outside, with all that came with them."""
    ids: Mapping[str, int] = _EMPTY
    """The turn that has each caller-given id."""
    results: Mapping[int, Result] = _EMPTY
    """What came of each received turn. A turn that is missing here is still being worked on."""
    participants: Mapping[Author, ParticipantState] = _EMPTY
    """Each person's waiting turns, run and open question."""
    unread: tuple[int, ...] = ()
    """Turns whose attachments are not yet evidence."""
    reads: Mapping[str, int] = _EMPTY
    """The files, pages and earlier conversations that are evidence, each with the turn that brought it."""
    deliveries: Mapping[str, Delivery] = _EMPTY
    """By dispatch id, oldest first."""
    undelivered: tuple[str, ...] = ()
    """The ids of the deliveries on which the dispatcher has work to do."""
    unfetched: tuple[int, ...] = ()
    """Turns whose attachments an adapter has yet to download."""
    handovers: Handovers = _EMPTY
    erased: frozenset[int] = frozenset()
    """Turns that have lost their words."""
    erasures: int = 0
    """How many times words have been erased."""

    def participant(self, person: Author) -> ParticipantState:
        return self.participants.get(person) or ParticipantState()

    def is_held(self, person: Author) -> bool:
        """An operator holds them, or they wait for one within the deadline."""
        return person in self.handovers and not self.handovers[person].lapsed

    def private_to(self, person: Author) -> bool:
        """The person is named, and as far as the log knows no one else reads along."""
        if person is None or (self.started and self.started.shared):
            return False
        for turn in self.received.values():
            if turn.origin is Origin.PEER or (turn.origin is Origin.PERSON and turn.author != person):
                return False
        return True

    def result(self, turn: int) -> Result | None:
        """Turns that were answered together share one result. Each gets it under its own number."""
        result = self.results.get(turn)
        if result is None or result.turn == turn:
            return result
        return result.model_copy(update={"turn": turn})

    def last_delivery(self, person: Author) -> Delivery | None:
        for delivery in reversed(list(self.deliveries.values())):
            if delivery.dispatched.person == person:
                return delivery
        return None

    def judge_input(
        self, person: Author, answers: tuple[int, ...], catalog: Catalog, *, new_run: bool = False
    ) -> JudgeInput:
        """What a judge may know as it answers these turns. With `new_run`, it is shown no round and no question."""
        participant = self.participant(person)
        memory = memory_for_next_round(participant)
        run = participant.run
        question = participant.question
        if new_run:
            run = None
            question = None
        since = memory.opened.since
        if since is None:
            since = participant.since
        withdrawn: frozenset[str] = frozenset()
        if participant.pending:
            withdrawn = frozenset(participant.pending.read.rules.withdrawn)
        return JudgeInput(
            catalog=catalog,
            turns=self._turns_seen_by(person),
            latest=tuple(self.turns[turn] for turn in answers),
            round=run.round if run else None,
            standing=participant.standing if run else RoundStanding.FRESH,
            is_a_menu=run is not None and run.memory.opened.is_a_menu,
            question=question,
            set_aside=memory.set_aside,
            about_lines=participant.about_lines,
            since=since,
            only_since=memory.opened.since is not None,
            tried=memory.opened.tried,
            withdrawn=withdrawn,
        )

    def _turns_seen_by(self, person: Author) -> Sequence[Turn]:
        if len(self.participants) < 2:
            return self.turns
        return tuple(turn.seen_by(person) for turn in self.turns)
