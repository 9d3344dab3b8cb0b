"""Putting an export's lines into a store, of any partition count. No skill is run again."""

from dataclasses import replace
from itertools import chain
from typing import Literal

from unstuck.contract.events import Event
from unstuck.contract.fold import fold
from unstuck.contract.moves import Deliver
from unstuck.errors import Erased
from unstuck.runtime.dead_letters import dead_letter_change
from unstuck.store.lifecycle.export_format import SavedConversation, SavedLink
from unstuck.store.log.entries import events_of
from unstuck.store.log.intake import index_writes
from unstuck.store.log.store import Change, Log, Store, Write
from unstuck.store.outbox.parcels import BEGINS, lanes_of
from unstuck.store.redis.connection import MAX_ARGUMENTS
from unstuck.text.wording import Wording

Imported = Literal["imported", "present", "erased", "different"]


async def import_link(store: Store, link: SavedLink) -> None:
    key = getattr(store.partition(link.id), link.kind)(link.id)
    if link.kind == "alias":
        await store.redis.set(key, link.members[0], nx=True)
        return
    for start in range(0, len(link.members), MAX_ARGUMENTS):
        await store.redis.sadd(key, *link.members[start : start + MAX_ARGUMENTS])


async def import_conversation(store: Store, saved: SavedConversation, wording: Wording) -> Imported:
    """One that the store has already, or has erased, is left as it is."""
    events = events_of(saved.events)
    empty = Log(saved.id, saved.incarnation)
    log = empty.with_entries(saved.events)
    parked = _parked(store, log, saved, wording)
    writes = [*_index_writes(store, log, saved, events), *_saved_writes(store, saved)]
    writes += [*_outbox_writes(store, log, saved), *parked.writes]
    try:
        if await store.rewrite(empty, saved.events, Change(parked.events, writes)):
            return "imported"
    except Erased:
        return "erased"
    present = (await store.whole(saved.id))[: len(saved.events)]
    is_the_same = [entry.body for entry in present] == [entry.body for entry in saved.events]
    return "present" if is_the_same else "different"


def _parked(store: Store, log: Log, saved: SavedConversation, wording: Wording) -> Change:
    """A dispatch that was under way may have run since, so it becomes a dead letter for the operator to retry."""
    events: list[Event] = []
    writes: list[Write] = []
    answered = {letter.get("dispatch") for letter in saved.letters if "reply" in letter or "done" in letter}
    for dispatch, delivery in log.state.deliveries.items():
        is_settled = delivery.replies or delivery.failed or dispatch in answered
        is_with_a_skill = dispatch in saved.with_skills and not is_settled
        if is_with_a_skill or dispatch in log.state.undelivered:
            move = Deliver(dispatch, delivery.dispatched.skill)
            change = dead_letter_change(store, log, move, "it was under way when the store was exported", wording)
            log = replace(log, state=fold(change.events, log.state))
            events += change.events
            writes += change.writes
    return Change(events, writes)


def _outbox_writes(store: Store, log: Log, saved: SavedConversation) -> list[Write]:
    """The notifications and posts that were waiting carry on. A service that is woken sets its own timers again."""
    partition = store.partition(saved.id)
    writes: list[Write] = [("HSET", partition.outbox(saved.id), pair) for pair in saved.outbox.items()]
    writes += [("HSET", partition.receipts(saved.id), pair) for pair in saved.receipts.items()]
    if saved.outbox != {BEGINS: "0"}:
        writes += [store.wake(log, service, lane) for service, lane in lanes_of(log.state)]
    return writes


def _index_writes(store: Store, log: Log, saved: SavedConversation, events: list[Event]) -> list[Write]:
    """It is listed at the time when it last changed, so that retention still goes by that."""
    changed_at = saved.events[-1].at
    by_time: Write = ("ZADD", store.partition(saved.id).by_time, [changed_at, saved.id])
    return [by_time, *index_writes(store, saved.id, log.owner, events, changed_at)]


def _saved_writes(store: Store, saved: SavedConversation) -> list[Write]:
    partition = store.partition(saved.id)
    writes: list[Write] = []
    for turn, attachments in saved.attachments.items():
        writes.append(("HSET", partition.attachments(saved.id), [turn, attachments]))
    for letter in saved.dead_letters:
        writes.append(("HSET", partition.dead_letters, [letter.id, letter.model_dump_json()]))
    for timer, due in saved.timers.items():
        writes.append(("ZADD", partition.timers("dispatcher"), [due, timer]))
    for fields in filter(None, saved.letters):
        writes.append(("XADD", partition.inbox("dispatcher"), ["*", *chain.from_iterable(fields.items())]))
    if saved.audit_head:
        writes.append(("SET", partition.audit_head(saved.id), [saved.audit_head]))
    for number, (row, digest) in enumerate(saved.audit, 1):
        writes.append(("XADD", partition.audit(saved.id), [f"{number}-0", "row", row, "hash", digest]))
    return writes
