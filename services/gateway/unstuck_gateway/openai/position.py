"""Finding where a request's history stands in the log.

A person's message has as its id the digest of its text and of the id before it. So a history that is sent again finds
its turns stored, and one that was edited leaves the log at a known place, where it becomes a branch. The id leaves
the files out, because Open WebUI sends a message's files only while it is the latest.
"""

import asyncio
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.events import TurnReceived
from unstuck.contract.state import State
from unstuck.contract.values.turns import Author, Kind, Origin
from unstuck.store.log.branches import branch
from unstuck.store.log.store import Log, Store
from unstuck.store.redis.keys import digest
from unstuck.text.masking import mask
from unstuck_gateway.openai.messages import HistoryTurn


@dataclass(frozen=True, slots=True)
class Sender:
    """The key that a request came under, and the front end's ids for the person and the chat."""

    owner: str | None
    author: Author
    chat: str | None

    def root(self) -> str:
        """The conversation in which the chat begins."""
        if not self.chat:
            # Nothing tells a regenerated opening from another person's, so each is new.
            return "chat-" + secrets.token_hex(16)
        # Stored conversations are named by the digest of this text, so it must never change.
        return "chat-" + digest(f"Sender(owner={self.owner!r}, author={self.author!r}, chat={self.chat!r})")


@dataclass(slots=True)
class HistoryPosition:
    log: Log
    turn: int = -1
    """The last of the person's turns that both the history and the log hold."""
    id: str = ""
    """That turn's id."""
    seen: int = -1
    """The last turn that the front end has shown."""
    already_ran: tuple[str, ...] = ()
    """Where the first new message is an edit, the skills that ran from the old one on."""


def message_id(store: Store, previous_id: str, said: HistoryTurn) -> str:
    """A digest of the unmasked text would let anyone who has the rest of it try out passwords."""
    return digest(f"{previous_id} {said.origin} {store.masked(said.text)}")


async def files_digest(store: Store, said: HistoryTurn) -> str | None:
    """It is of the masked files, for the same reason."""
    if not said.files:
        return None
    masked = await asyncio.to_thread(lambda: sorted((name, store.masked(text)) for name, text in said.files))
    return digest(json.dumps(masked))


def next_of_theirs(state: State, after: int) -> int | None:
    """The person's first turn after this one."""
    for turn in state.turns[after + 1 :]:
        if turn.origin is Origin.PERSON:
            return turn.turn
    return None


async def locate(
    store: Store, sender: Sender, history: Sequence[HistoryTurn]
) -> tuple[HistoryPosition, list[HistoryTurn]]:
    """Follow the history as far as the log has it, into a branch where the log goes another way.

    Returns that position, and the messages that are new.
    """
    place, rest = await _latest_anchor(store, sender, history)
    for index, said in enumerate(rest):
        if said.origin is Origin.ASSISTANT and place.turn >= 0:
            place.seen = max(place.seen, _last_shown(place, said.text))
        if said.origin is not Origin.PERSON or not said.fits_a_turn():
            continue
        own_id = message_id(store, place.id, said)
        turn_in_its_place = next_of_theirs(place.log.state, place.turn)
        if own_id not in place.log.state.ids and turn_in_its_place is not None:
            place.already_ran = _skills_run_from(place.log.state, turn_in_its_place)
            place.log = await branch(store, place.log, turn_in_its_place, _branch_name(place.log, own_id))
        if own_id in place.log.state.ids:
            place.log = await _with_these_files(store, place.log, own_id, said, may_branch=index == len(rest) - 1)
        if own_id not in place.log.state.ids:
            return place, _new_messages(rest, index, after_a_stored_turn=place.turn >= 0)
        place.turn = place.log.state.ids[own_id]
        place.id = own_id
        place.already_ran = ()
    return place, []


def _skills_run_from(state: State, turn: int) -> tuple[str, ...]:
    """A tool that went on to ask for more has done nothing yet, and the fallback and the hand-off only answer."""
    ran = []
    for delivery in state.deliveries.values():
        dispatched = delivery.dispatched
        if dispatched.answers[-1] >= turn and not (delivery.continuation or dispatched.fallback or dispatched.handoff):
            ran.append(dispatched.skill)
    return tuple(dict.fromkeys(ran))


def _new_messages(history: Sequence[HistoryTurn], first_new: int, *, after_a_stored_turn: bool) -> list[HistoryTurn]:
    """The person's first new message and all after it, with whatever is new between it and their last one."""
    start = first_new
    while start > 0 and history[start - 1].origin is not Origin.PERSON:
        start -= 1
    between = history[start:first_new]
    if after_a_stored_turn:
        # What follows a turn that we answered is our own reply, which the log has.
        between = [said for said in between if said.origin is Origin.EXTERNAL]
    return [said for said in (*between, *history[first_new:]) if said.origin is not Origin.INJECTED]


def _branch_name(parent: Log, edit: str) -> str:
    root = parent.conversation.partition(".")[0]
    return f"{root}.{digest(parent.conversation + edit)[:16]}"


async def _with_these_files(store: Store, log: Log, own_id: str, said: HistoryTurn, *, may_branch: bool) -> Log:
    """The log holds this message's words. If the person has since changed its files, this is the branch for them."""
    stored = log.state.received[log.state.ids[own_id]]
    sent_digest = await files_digest(store, said)
    if not _has_other_files(log.state, stored, said, sent_digest):
        return log
    name = _branch_name(log, f"{own_id} {sent_digest}")
    # An earlier message may only have lost its files, so it can follow a branch but not start one.
    if may_branch or (await store.load(name)).position:
        return await branch(store, log, stored.turn, name)
    return log


def _has_other_files(state: State, stored: TurnReceived, said: HistoryTurn, sent_digest: str | None) -> bool:
    names = {name for name, _ in said.files}
    result = state.result(stored.turn)
    if said.retrieved and (result is None or result.dispatch):
        # New passages alone must not run a skill a second time.
        attached = names & set(said.listed)
        return not attached <= set(stored.attachments)
    if stored.files_digest is None:  # It has no files, or only their names were recorded.
        return names != set(stored.attachments)
    return stored.files_digest != sent_digest


async def _latest_anchor(
    store: Store, sender: Sender, history: Sequence[HistoryTurn]
) -> tuple[HistoryPosition, Sequence[HistoryTurn]]:
    """The latest reply of ours up to which the history is as the log has it, and the messages after it."""
    for index in reversed(range(len(history))):
        mark = history[index].mark
        if mark is None:
            continue
        log = await store.load(mark.conversation)
        rest = history[index + 1 :]
        if log.incarnation != mark.incarnation:
            # It was erased, so what came before stays out.
            return HistoryPosition(await store.load(sender.root()), id=digest(str(mark))), rest
        received = log.state.received.values()
        stored = [turn for turn in received if turn.origin is Origin.PERSON and turn.turn <= mark.seen]
        if _is_the_senders(log.state, stored, sender) and _agrees(history[:index], stored):
            return HistoryPosition(log, stored[-1].turn, stored[-1].id, mark.seen), rest
    return HistoryPosition(await store.load(sender.root())), history


def _is_the_senders(state: State, stored: Sequence[TurnReceived], sender: Sender) -> bool:
    if not stored or state.started is None:
        return False
    return state.started.owner == sender.owner and stored[-1].author == sender.author


def _agrees(history: Sequence[HistoryTurn], stored: Sequence[TurnReceived]) -> bool:
    """A front end may drop the oldest messages, and add to a message only while it is the latest."""
    sent = [said for said in history if said.origin is Origin.PERSON and said.fits_a_turn()]
    for said, turn in zip(reversed(sent), reversed(stored), strict=False):
        text = mask(said.text) if turn.masked else said.text
        if text not in turn.text:
            return False
    return True


def _last_shown(place: HistoryPosition, reply: str) -> int:
    """How far the person had read, going by a reply that has lost its mark."""
    state = place.log.state
    reply = _on_one_line(reply)
    answers = state.turns[place.turn + 1 : next_of_theirs(state, place.turn)]
    shown = [turn.turn for turn in answers if turn.kind is not Kind.MESSAGE and _on_one_line(turn.text) in reply]
    return max(shown, default=-1)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
