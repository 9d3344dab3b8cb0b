"""What an adapter has yet to post. It is a fold of the log, so posts keep their order and outlive a restart."""

from dataclasses import dataclass
from typing import Literal, Self

from unstuck.contract import events as e
from unstuck.contract.values.turns import Author


@dataclass(frozen=True, slots=True)
class Outgoing:
    kind: Literal["turn", "passed", "for_caller", "missed"]
    turn: int
    person: Author = None
    names: tuple[str, ...] = ()
    """The dispatch that is the caller's, or the files that were missed."""


@dataclass(frozen=True, slots=True)
class Outbox:
    due: tuple[Outgoing, ...] = ()
    done: tuple[tuple[Outgoing, str | None], ...] = ()
    """Each with its receipt, if it was posted."""

    def after(self, event: e.Event, turn: int) -> Self:
        match event:
            case e.Posted():
                return type(self)(self.due[1:], (*self.done, (self.due[0], event.receipt)))
            case e.PostRetried():
                added = self.done[event.number][0]
            case e.RoundShown() | e.SituationRecognized() | e.TurnFailed() | e.SkillWithheld() | e.DeskAnswered():
                added = Outgoing("turn", turn, event.person)
            case e.SkillReplied() | e.DispatchFailed() | e.PersonReminded():
                added = Outgoing("turn", turn)
            case e.TurnPassed():
                added = Outgoing("passed", event.answers[-1], event.person)
            case e.DispatchDelivered(via="caller"):
                added = Outgoing("for_caller", turn, names=(event.dispatch,))
            case e.AttachmentsFetched() if event.missed:
                added = Outgoing("missed", event.of_turn, names=event.missed)
            case _:
                return self
        return type(self)((*self.due, added), self.done)
