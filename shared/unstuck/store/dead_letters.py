"""Work that was given up on: the person is told, and the operator finds it listed."""

import time

from unstuck.contract.events import DispatchFailed, TurnFailed
from unstuck.contract.moves import Deliver, Move, ReadAttachments
from unstuck.contract.turns import Value
from unstuck.markdown import code
from unstuck.store.log import Change, Log, Store
from unstuck.wording import Wording


class DeadLetter(Value):
    """It holds no one's words."""

    id: str
    conversation: str
    service: str
    cause: str
    at: int
    turns: tuple[int, ...] = ()
    dispatch: str | None = None
    skill: str | None = None


def given_up(store: Store, log: Log, move: Move, cause: str, wording: Wording) -> Change:
    turn = len(log.state.turns)
    letter = DeadLetter(
        id=f"{log.conversation}/{turn}",
        conversation=log.conversation,
        service=move.service,
        cause=cause,
        at=int(time.time()),
    )
    event: DispatchFailed | TurnFailed
    if isinstance(move, Deliver):
        text = wording("notice.undelivered", skill=code(move.lane))
        event = DispatchFailed(turn=turn, dispatch=move.dispatch, text=text, cause=cause)
        letter = letter.model_copy(update={"dispatch": move.dispatch, "skill": move.lane})
    else:
        person = log.state.turns[move.turn].author if isinstance(move, ReadAttachments) else move.person
        answers = (move.turn,) if isinstance(move, ReadAttachments) else move.answers
        event = TurnFailed(turn=turn, person=person, answers=answers, text=wording("notice.failed"), cause=cause)
        letter = letter.model_copy(update={"turns": answers})
    key = store.partition(log.conversation).dead_letters
    return Change([event], [("HSET", key, [letter.id, letter.model_dump_json()])])
