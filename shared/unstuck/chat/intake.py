"""Storing what is said on a chat platform. All of it happens before the platform is acknowledged."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakValueDictionary

from unstuck.chat.message import ChatMessage, versions_of
from unstuck.contract.events import ConversationStarted, ThreadJoined
from unstuck.contract.state import State
from unstuck.contract.values.questions import Asks
from unstuck.errors import Erased
from unstuck.sdk.requests import ATTACHMENT_LIMIT, TEXT_LIMIT, Attachment, NewTurn
from unstuck.store.lifecycle.erase import erase_turns
from unstuck.store.log.arrivals import Arrival
from unstuck.store.log.intake import change_for_arrivals, check_owner, without_erased
from unstuck.store.log.store import Change, Log, Store
from unstuck.store.outbox.outbox import Outbox
from unstuck.store.outbox.parcels import POSTS, Receipt
from unstuck.store.redis.keys import message_digest
from unstuck.telemetry.traces import span
from unstuck.text.wording import Wording

PATIENCE = 1.2
"""Seconds for the one wait that a message may need: for a thread's history, or for our own post's receipt."""


@dataclass(frozen=True, slots=True)
class Earlier:
    """What was said in a thread before the app was called into it."""

    messages: Sequence[ChatMessage] = ()
    read: Literal["all", "part", "none"] = "all"


class Intake:
    def __init__(self, store: Store, wording: Wording, platform: str) -> None:
        self._store = store
        self._wording = wording
        self._platform = platform
        self._outbox = Outbox(store)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def in_order(self, conversation: str) -> asyncio.Lock:
        """Hold it while a message is taken in, so that one which has to wait is not overtaken."""
        return self._locks.setdefault(conversation, asyncio.Lock())

    async def receipts(self, conversation: str, deadline: float) -> list[Receipt]:
        """Our posts so far. It waits a little, since a quick reply can come before its post is recorded."""
        while await self._outbox.waiting(conversation, POSTS):
            if time.monotonic() > deadline:
                break
            await asyncio.sleep(0.02)
        return await self._outbox.receipts(conversation)

    async def add(
        self,
        log: Log,
        start: ConversationStarted,
        message: ChatMessage,
        seen: int | None,
        earlier: Earlier | None = None,
    ) -> int | None:
        """Store the message once, and return its turn. None if it was erased, and so stays out.

        `seen` is the last turn that the platform was showing with it.
        """
        if message.revision and not log.state.erased.isdisjoint(versions_of(log.state, message.original)):
            return None
        earlier = earlier or Earlier()
        history = [self._as_history(before) for before in earlier.messages]
        latest = self._arrival(message, log.state, seen)
        arrivals = await without_erased(self._store, log.conversation, start.owner, [*history, latest])
        has_files = any(arrival.fetch or arrival.turn.attachments for arrival in history)

        def decide(now: Log) -> Change | None:
            check_owner(now, start)
            change = change_for_arrivals(self._store, now, arrivals, start)
            if change and not now.position and (has_files or earlier.read != "all"):
                last_turn = len({arrival.id for arrival in arrivals}) - 1
                return replace(change, events=[*change.events, ThreadJoined(of_turn=last_turn, read=earlier.read)])
            return change

        with span(f"receive {self._platform}"):
            try:
                stored = await self._store.commit(log.conversation, decide)
            except Erased:
                return None
            await self._store.replicated(stored)
        return stored.state.ids[message.id]

    async def erase(self, log: Log, original: str) -> None:
        """Its author has deleted the message. Its edits go with it, and the posts that quoted it are revised."""
        if turns := versions_of(log.state, original):
            await erase_turns(self._store, log.conversation, turns)
        elif log.state.started:  # The platform may yet send the message again, if it failed the first time.
            tombstone = self._store.partition(log.conversation).tombstone(log.conversation)
            await self._store.redis.sadd(tombstone, message_digest(log.state.started.owner, original))

    def _as_history(self, message: ChatMessage) -> Arrival:
        turn = self._turn(message, message.text or self._wording(f"{self._platform}.no_words"), None)
        return Arrival(message.id, turn, settled=True, fetch=message.files)

    def _arrival(self, message: ChatMessage, state: State, seen: int | None) -> Arrival:
        # An edit that first calls the app to a message in a channel is, to Unstuck, a message like any other.
        versions = versions_of(state, message.original) if message.revision else []
        is_edit = bool(message.revision and (versions or message.direct))
        if versions:
            message = _without_what_it_had(message, state, versions)
        # Like a mention alone, something shared with the app without a word asks for a probe, unless a skill awaits it.
        text = message.text
        if not text and message.calls_us and not _is_awaited(state, message.author):
            text = "/probe"
        turn = self._turn(message, text or self._wording(f"{self._platform}.no_words"), seen)
        return Arrival(message.id, turn, fetch=message.files, edit=is_edit)

    def _turn(self, message: ChatMessage, text: str, seen: int | None) -> NewTurn:
        """A message that is longer than a turn may be is attached whole."""
        shortened = _cut(text, TEXT_LIMIT)
        attachments = []
        if shortened != text:
            attachments.append(Attachment(name="message", text=_cut(text, ATTACHMENT_LIMIT)))
        if message.forwarded:
            name = self._wording(f"{self._platform}.forwarded")[:200]
            attachments.append(Attachment(name=name, text=_cut(message.forwarded, ATTACHMENT_LIMIT)))
        return NewTurn(
            text=shortened,
            origin=message.origin,
            author=message.author,
            seen=seen,
            takes=message.takes,
            attachments=attachments,
            addressed=message.calls_us,
            context={self._platform: {**message.place, "called": message.calls_us}},
        )


def _is_awaited(state: State, person: str) -> bool:
    """A skill has asked them something, or they are with an operator."""
    question = state.participant(person).question
    return state.is_held(person) or (question is not None and question.asks is Asks.SKILL)


def _without_what_it_had(edit: ChatMessage, state: State, versions: Sequence[int]) -> ChatMessage:
    """An edit still lists what its original brought."""
    had = {file for turn in versions for file in (state.received[turn].fetch or {}).items()}
    added = {name: address for name, address in edit.files.items() if (name, address) not in had}
    return replace(edit, files=added, forwarded="")


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
