"""What an adapter has yet to post. It is a fold of the log, so posts keep their order and outlive a restart."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from unstuck.contract import events as e
from unstuck.contract.values.turns import Author


@dataclass(frozen=True, slots=True)
class Outgoing:
    kind: Literal["turn", "passed", "for_caller", "missed", "thread_unread", "thread_partly_read"]
    turn: int
    person: Author = None
    names: tuple[str, ...] = ()
    """The dispatch that is the caller's, or the files that were missed."""


@dataclass(frozen=True, slots=True)
class Outbox:
    due: tuple[Outgoing, ...] = ()
    done: tuple[tuple[Outgoing, str | None], ...] = ()
    """Each with its receipt, if it was posted."""
    begun: tuple[int, ...] = ()
    """When each attempt at the oldest due item began."""
    held: Outgoing | None = None
    """The files missed so far in a thread that was just joined, which share one notice."""

    def after(self, event: e.Event, turn: int) -> Self:
        match event:
            case e.PostBegun():
                return replace(self, begun=(*self.begun, event.at))
            case e.Posted():
                return replace(self, due=self.due[1:], done=(*self.done, (self.due[0], event.receipt)), begun=())
            case e.ThreadJoined():
                notice = Outgoing("thread_unread" if event.read == "none" else "thread_partly_read", event.of_turn)
                due = self.due if event.read == "all" else (*self.due, notice)
                return replace(self, due=due, held=Outgoing("missed", event.of_turn))
            case e.AttachmentsFetched() if self.held:
                held = replace(self.held, names=self.held.names + event.missed)
                if event.of_turn < held.turn:
                    return replace(self, held=held)
                return replace(self, due=(*self.due, held) if held.names else self.due, held=None)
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
        return replace(self, due=(*self.due, added))
