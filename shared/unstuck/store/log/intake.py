"""Taking in what comes from outside: a platform's turn, and a skill's reply."""

import secrets
import time
from collections.abc import Collection, Iterable, Sequence

from unstuck.contract.events import (
    ConversationStarted,
    Event,
    PersonReminded,
    SkillReplied,
    TurnNoted,
    TurnReceived,
)
from unstuck.contract.state import State
from unstuck.contract.values.readings import Judgment
from unstuck.contract.values.turns import Origin
from unstuck.errors import Conflict, Erased, NotFound, UnstuckError
from unstuck.sdk.requests import NewReply, NewTurn
from unstuck.store.log.arrivals import Arrival, Content, content_of, mask_ahead
from unstuck.store.log.attachments import attachments_write
from unstuck.store.log.store import Change, Log, Store, Write
from unstuck.store.redis import keys
from unstuck.text.masking import mask


async def submit(
    store: Store,
    conversation: str,
    turn: NewTurn,
    start: ConversationStarted,
    *,
    skip_owner_check: bool = False,
    notified: Collection[str] = (),
) -> tuple[Log, int]:
    """Store the turn once, and return its number. The conversation must belong to `start.owner`, if it exists."""
    turn_id = turn.id or secrets.token_hex(8)
    arrivals = await mask_ahead(store, [Arrival(turn_id, turn)])

    def decide(log: Log) -> Change | None:
        state = log.state
        if not skip_owner_check:
            check_owner(log, start)
        if turn_id not in state.ids:
            return change_for_arrivals(store, log, arrivals, start, notified)
        first = state.received[state.ids[turn_id]]
        if first.turn in state.erased:
            raise Erased("A turn with this id was erased, and cannot be sent again.")
        if not _is_the_same(first, turn):
            raise Conflict(f"Turn {first.turn} already has this id, with another text or sender. Use a new id.")
        return None

    log = await store.commit(conversation, decide)
    return log, log.state.ids[turn_id]


def _is_the_same(first: TurnReceived, again: NewTurn) -> bool:
    if (first.author, first.origin) != (again.author, again.origin):
        return False
    return first.text == (mask(again.text) if first.masked else again.text)


def check_owner(log: Log, start: ConversationStarted) -> None:
    if log.state.started and log.state.started.owner != start.owner:
        raise UnstuckError("This conversation id is in use under another key. Choose another id.", 403)


def change_for_arrivals(
    store: Store, log: Log, arrivals: Iterable[Arrival], start: ConversationStarted, notified: Collection[str] = ()
) -> Change | None:
    """The change that stores those arrivals that the log lacks. Every way in leads here, and secrets go no further.

    `notified` names the keys that have `notify`.
    """
    new = {arrival.id: arrival for arrival in arrivals if arrival.id not in log.state.ids}
    if not new:
        return None
    owner = (log.state.started or start).owner
    events: list[Event] = [] if log.state.started else [start]
    writes: list[Write] = []
    for number, arrival in enumerate(new.values(), len(log.state.turns)):
        content = content_of(store, arrival)
        events.append(_received(number, arrival, content, notify=owner in notified))
        if arrival.settled and arrival.turn.origin is Origin.PERSON:
            events.append(TurnNoted(person=arrival.turn.author, answers=(number,)))
        if content.attachments:
            writes.append(attachments_write(store, log.conversation, number, content.attachments))
    writes += index_writes(store, log.conversation, owner, events)
    return Change(events, writes, new_work=True)


def _received(number: int, arrival: Arrival, content: Content, *, notify: bool) -> TurnReceived:
    """What is false or empty is given as None, which is left out of the stored event."""
    turn = arrival.turn
    to_fetch = dict(arrival.fetch or {})
    names = [file.name for file in content.attachments]
    return TurnReceived(
        turn=number,
        id=arrival.id,
        text=content.text,
        origin=turn.origin,
        author=turn.author,
        seen=turn.seen,
        takes=turn.takes,
        edit=arrival.edit or None,
        already_ran=arrival.already_ran,
        masked=content.had_secret or None,
        attachments=(*names, *to_fetch),
        context=turn.context,
        addressed=turn.addressed or None,
        notify=notify or None,
        fetch=to_fetch or None,
        files_digest=arrival.files_digest,
    )


def index_writes(
    store: Store, conversation: str, owner: str | None, events: Sequence[Event], at: int | None = None
) -> list[Write]:
    """They list the conversation under its key and its authors, at the time `at` or now."""
    partition = store.partition(conversation)
    indexes = {partition.by_owner(owner)} if owner else set()
    for event in events:
        if isinstance(event, TurnReceived) and event.author:
            indexes.add(partition.by_author(event.author))
    score = at or time.time_ns() // 10**6
    return [("ZADD", index, [score, conversation]) for index in indexes]


async def without_erased(
    store: Store, conversation: str, owner: str | None, arrivals: Sequence[Arrival]
) -> list[Arrival]:
    """Make arrivals ready to commit, without the history that was erased here and that a platform would bring back."""
    erased: set[str] = set()
    if any(arrival.settled for arrival in arrivals):
        erased = await store.redis.smembers(store.partition(conversation).tombstone(conversation))
    kept = [
        arrival for arrival in arrivals if not (arrival.settled and erased & keys.message_digests(owner, arrival.id))
    ]
    return await mask_ahead(store, kept)


def reply_events(
    state: State,
    dispatch: str,
    reply: NewReply,
    judgment: Judgment | None = None,
    *,
    from_person: bool = False,
    continuation: str | None = None,
    yes_or_no: bool = False,
) -> list[Event]:
    """A skill's reply, and the reminder that was waiting for it. Empty if the log has the reply already."""
    delivery = state.deliveries.get(dispatch)
    if delivery is None:
        raise NotFound("There is no dispatch with this id.")
    reply_id = reply.id or keys.digest(reply.text)
    turn = len(state.turns)
    if reply_id in delivery.replies or delivery.erased:
        return []
    replied = SkillReplied(
        turn=turn,
        dispatch=dispatch,
        id=reply_id,
        text=reply.text,
        more=reply.more,
        judgment=judgment,
        from_person=from_person or None,
        continuation=continuation,
        yes_or_no=yes_or_no or None,
    )
    if reply.more or not delivery.reminder:
        return [replied]
    return [replied, PersonReminded(turn=turn + 1, dispatch=dispatch, text=delivery.reminder)]
