"""Work that was given up on: the person is told, and the operator finds it listed."""

import time

from pydantic import Field

from unstuck.contract.events import (
    AttachmentsFetched,
    DeliveryResumed,
    DispatchFailed,
    Event,
    NotificationResumed,
    PlatformNotified,
    Posted,
    PostRetried,
    TurnFailed,
    TurnsRetried,
)
from unstuck.contract.moves import Deliver, Fetch, Move, Notify, Post, ReadAttachments
from unstuck.contract.state import State
from unstuck.contract.values.results import Outcome
from unstuck.contract.values.turns import Origin, Value
from unstuck.store.log.store import Change, Log, Store
from unstuck.text.markdown import code
from unstuck.text.wording import Wording


class DeadLetter(Value):
    """A record of work that was given up on. It holds no one's words, so it is safe to list."""

    id: str
    conversation: str
    service: str
    cause: str
    at: int
    turns: tuple[int, ...] = ()
    attachments: bool = False
    dispatch: str | None = None
    skill: str | None = None
    post: int | None = None
    notification: int | None = Field(None, exclude_if=lambda it: it is None)


def dead_letter_change(store: Store, log: Log, move: Move, cause: str, wording: Wording, told: str = "") -> Change:
    """`told` is what a person hears of a failed dispatch, where the usual notice would not be true."""
    if isinstance(move, Fetch):
        return Change([AttachmentsFetched(of_turn=move.turn, missed=log.state.received[move.turn].attachments)])
    turn = len(log.state.turns)
    letter = DeadLetter(
        id=f"{log.conversation}/{turn}",
        conversation=log.conversation,
        service=move.service,
        cause=cause,
        at=int(time.time()),
    )
    event: Event
    if isinstance(move, Post):
        event = Posted()
        letter = letter.model_copy(update={"id": f"{log.conversation}/post-{move.number}", "post": move.number})
    elif isinstance(move, Notify):
        event = PlatformNotified(of_turn=move.turn)
        letter = letter.model_copy(update={"id": f"{log.conversation}/notify-{move.turn}", "notification": move.turn})
    elif isinstance(move, Deliver):
        text = told or wording("notice.undelivered", skill=code(move.lane))
        event = DispatchFailed(turn=turn, dispatch=move.dispatch, text=text, cause=cause)
        letter = letter.model_copy(update={"dispatch": move.dispatch, "skill": move.lane})
    else:
        person = log.state.turns[move.turn].author if isinstance(move, ReadAttachments) else move.person
        answers = (move.turn,) if isinstance(move, ReadAttachments) else move.answers
        event = TurnFailed(turn=turn, person=person, answers=answers, text=wording("notice.failed"), cause=cause)
        letter = letter.model_copy(update={"turns": answers, "attachments": isinstance(move, ReadAttachments)})
    key = store.partition(log.conversation).dead_letters
    return Change([event], [("HSET", key, [letter.id, letter.model_dump_json()])])


async def listed(store: Store) -> list[DeadLetter]:
    stored = [each for partition in store.partitions for each in await store.redis.hvals(partition.dead_letters)]
    return sorted(map(DeadLetter.model_validate_json, stored), key=lambda letter: (letter.at, letter.id))


async def retry(store: Store, letter: DeadLetter) -> bool:
    """Hand the work back. False where it has been answered since, or the person has said something newer."""
    key, retried = store.partition(letter.conversation).dead_letters, False

    def decide(log: Log) -> Change | None:
        nonlocal retried
        event = _retry_event(log.state, letter)
        retried = event is not None
        return Change([event], [("HDEL", key, [letter.id])]) if event else None

    await store.commit(letter.conversation, decide)
    await store.redis.hdel(key, letter.id)
    return retried


def _retry_event(state: State, letter: DeadLetter) -> Event | None:
    if letter.post is not None:
        return PostRetried(number=letter.post) if letter.post < len(state.outbox.done) else None
    if letter.notification is not None:
        return NotificationResumed(of_turn=letter.notification) if letter.notification < len(state.turns) else None
    if letter.dispatch:
        delivery = state.deliveries.get(letter.dispatch)
        return (
            DeliveryResumed(dispatch=letter.dispatch)
            if delivery and delivery.failed and not (delivery.replies or delivery.erased)
            else None
        )
    result = state.results.get(letter.turns[-1])
    if result is None or result.outcome is not Outcome.FAILED:
        return None
    author = state.turns[letter.turns[-1]].author
    if any(turn.origin is Origin.PERSON and turn.author == author for turn in state.turns[letter.turns[-1] + 1 :]):
        return None
    return TurnsRetried(person=author, answers=letter.turns, attachments=letter.attachments)
