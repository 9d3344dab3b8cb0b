"""Taking in what comes from outside: a platform's turn, and a skill's reply."""

import secrets
import time

from pydantic import TypeAdapter

from unstuck.api import Attachment, NewReply, NewTurn
from unstuck.contract.events import ConversationStarted, Event, SkillReplied, TurnReceived
from unstuck.errors import Conflict, NotFound, UnstuckError
from unstuck.store import keys
from unstuck.store.log import Change, Log, Store, Write

ATTACHMENTS = TypeAdapter(list[Attachment])


async def submit(
    store: Store, conversation: str, turn: NewTurn, start: ConversationStarted, *, anyones: bool = False
) -> tuple[Log, int]:
    """Store the turn once, and return its number. Unless `anyones`, the conversation must be `start.owner`'s."""
    turn_id = turn.id or secrets.token_hex(8)

    def decide(log: Log) -> Change | None:
        state = log.state
        if state.started and state.started.owner != start.owner and not anyones:
            raise UnstuckError("This conversation id is in use under another key. Choose another id.", 403)
        if turn_id not in state.ids:
            return _receiving(store, log, turn, turn_id, start)
        first = state.received[state.ids[turn_id]]
        if (first.text, first.author, first.origin) != (turn.text, turn.author, turn.origin):
            raise Conflict(f"Turn {first.turn} already has this id, with another text or sender. Use a new id.")
        return None

    log = await store.commit(conversation, decide)
    return log, log.state.ids[turn_id]


def _receiving(store: Store, log: Log, turn: NewTurn, turn_id: str, start: ConversationStarted) -> Change:
    conversation, number, attachments = log.conversation, len(log.state.turns), turn.attachments or []
    received = TurnReceived(
        turn=number,
        id=turn_id,
        text=turn.text,
        origin=turn.origin,
        author=turn.author,
        seen=turn.seen,
        attachments=tuple(attachment.name for attachment in attachments),
        context=turn.context,
    )
    events: list[Event] = [received] if log.state.started else [start, received]
    partition, owner = store.partition(conversation), (log.state.started or start).owner
    indexes = [partition.by_author(turn.author)] if turn.author else []
    indexes += [partition.by_owner(owner)] if owner else []
    writes: list[Write] = [("ZADD", index, [time.time_ns() // 10**6, conversation]) for index in indexes]
    if attachments:
        writes.append(
            ("HSET", partition.attachments(conversation), [number, ATTACHMENTS.dump_json(attachments).decode()])
        )
    return Change(events, writes)


def replied(log: Log, dispatch: str, reply: NewReply) -> SkillReplied | None:
    """The event for a skill's reply, or None if the log has it already."""
    delivery = log.state.deliveries.get(dispatch)
    if delivery is None:
        raise NotFound("There is no dispatch with this id.")
    reply_id = reply.id or keys.digest(reply.text)
    if reply_id in delivery.replies:
        return None
    return SkillReplied(turn=len(log.state.turns), dispatch=dispatch, id=reply_id, text=reply.text, more=reply.more)
