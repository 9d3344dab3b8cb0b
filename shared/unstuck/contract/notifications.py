"""The turns that a key's `notify` address has yet to get. They go one at a time, and so in order."""

from typing import NamedTuple

from unstuck.contract import events as e


class Notifications(NamedTuple):
    wanted: bool = False
    due: tuple[int, ...] = ()
    attempts: int = 0
    postponed: bool = False

    def after(self, event: e.Event) -> "Notifications":
        match event:
            case e.TurnReceived():
                return self._replace(wanted=bool(event.notify))
            case e.PlatformNotified():
                return Notifications(self.wanted, self.due[1:])
            case e.NotificationPostponed():
                return self._replace(attempts=event.attempts, postponed=True)
            case e.NotificationResumed(of_turn=int(turn)):
                return self._replace(due=(*self.due, turn))
            case e.NotificationResumed():
                return self._replace(postponed=False)
        said_back = self.wanted and not isinstance(event, e.EvidenceGathered) and hasattr(event, "turn")
        return self._replace(due=(*self.due, vars(event)["turn"])) if said_back else self
