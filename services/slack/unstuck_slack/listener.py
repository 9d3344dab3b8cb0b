"""Storing what is said in Slack. All of this happens before Slack is acknowledged."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from unstuck.contract.events import Address, ConversationStarted, ThreadJoined
from unstuck.contract.state import State
from unstuck.contract.values.turns import Origin
from unstuck.errors import Erased
from unstuck.sdk.requests import ATTACHMENT_LIMIT, TEXT_LIMIT, Attachment, NewTurn
from unstuck.store.log.intake import Arrival, change_for_arrivals, check_owner, without_erased
from unstuck.store.log.store import Change, Log, Store
from unstuck.telemetry.traces import span
from unstuck_slack.markup import plain
from unstuck_slack.messages import SlackMessage, is_direct
from unstuck_slack.places import seen
from unstuck_slack.poster import Poster, out_of_reach, thread_alias
from unstuck_slack.threads import Earlier, before
from unstuck_slack.workspace import Workspace

PATIENCE = 1.2
"""Seconds for the one wait that a message may need: for a thread's history, or for our own post's receipt."""
SLOW = 1.5
"""Seconds without a result, after which a message gets a sign of life."""


class SlackListener:
    def __init__(self, store: Store, workspace: Workspace, poster: Poster, channels: Sequence[str]) -> None:
        self._store, self._workspace, self._poster, self._channels = store, workspace, poster, channels
        self._in_order: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.courtesies: set[asyncio.Task[None]] = set()
        """What is done after the acknowledgement, and may fail without loss."""

    async def event(self, event: Mapping[str, Any]) -> None:
        message, deadline = SlackMessage.of(event, self._workspace.user), time.monotonic() + PATIENCE
        if message is None or self._is_ours(message):
            return
        replies = message.thread is not None
        address = Address(channel=message.channel, thread=message.thread or message.ts)
        # A direct message is one conversation, unless the store already holds this thread as one of its own.
        if message.direct and not (
            replies and (await self._store.load(self._workspace.conversation(address))).position
        ):
            address = Address(channel=message.channel)
        opens = not replies and message.id == message.ts and message.channel in self._channels
        if opens and not (message.from_bot or message.text.startswith("/")):
            message = replace(message, text=f"/probe {message.text}".strip())
        async with self._in_order.setdefault(self._workspace.conversation(address), asyncio.Lock()):
            log = await self._log_at(address, event.get("parent_user_id") == self._workspace.user, deadline)
            if not (log.position or opens or (message.calls_us and not message.from_bot)):
                return
            if message.id in log.state.ids:
                return
            joins = replies and not log.position
            earlier = await before(message, self._workspace, deadline) if joins else Earlier()
            log = await self._with_receipts(log, deadline)
            await self._store_turn(log, address, message, earlier)

    async def command(self, command: Mapping[str, Any], respond: Callable[[str], Awaitable[object]]) -> None:
        """`/probe` has no message of its own, so in a channel the round that answers it begins the thread."""
        channel, trigger = command["channel_id"], command.get("trigger_id") or secrets.token_hex(8)
        text, direct = f"/probe {plain(command.get('text') or '')}".strip(), is_direct(channel)
        message = SlackMessage(
            f"command:{trigger}", channel, "", None, command["user_id"], text, direct, True, False, {}
        )
        address = Address(channel=channel)
        conversation = self._workspace.conversation(address)
        if not direct:
            conversation += ":" + "".join(each for each in trigger if each.isalnum())[:80]
        log = await self._store.load(conversation)
        await self._store_turn(log, address, message, Earlier())
        self._meanwhile(self._tell_if_refused(log, respond, "slack.between_people" if direct else "slack.not_invited"))

    async def _store_turn(self, log: Log, address: Address, message: SlackMessage, earlier: Earlier) -> None:
        start = ConversationStarted(owner=f"slack:{self._workspace.team}", shared=not message.direct, slack=address)
        history = [self._arrival(each, None) for each in earlier.messages]
        arrivals = await without_erased(
            self._store, log.conversation, start.owner, [*history, self._arrival(message, log.state)]
        )
        joined = earlier.read != "all" or any(each.fetch or each.turn.attachments for each in history)

        def decide(now: Log) -> Change | None:
            check_owner(now, start)
            change = change_for_arrivals(self._store, now, arrivals, start)
            if change and joined and not now.position:
                last = ThreadJoined(of_turn=len({each.id for each in arrivals}) - 1, read=earlier.read)
                return replace(change, events=[*change.events, last])
            return change

        with suppress(Erased), span("receive slack"):
            stored = await self._store.commit(log.conversation, decide)
            await self._store.replicated(stored)
            if message.ts and not message.from_bot:
                self._meanwhile(self._show_life(log.conversation, stored.state.ids[message.id], message))

    def _meanwhile(self, courtesy: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(courtesy)
        self.courtesies.add(task)
        task.add_done_callback(self.courtesies.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())

    def _arrival(self, message: SlackMessage, state: State | None) -> Arrival:
        """Without a state, it is history."""
        origin = Origin.ASSISTANT if self._is_ours(message) else Origin.EXTERNAL if message.from_bot else Origin.PERSON
        # Like a mention alone, something shared with the app without a word asks for a probe, unless a skill awaits it.
        probes = state and message.calls_us and not state.participant(message.author).asking
        say = self._poster.wording
        whole = message.text or ("/probe" if probes else say("slack.no_words"))
        # Slack allows 40,000 characters, which in some scripts is more than a turn holds.
        text = _cut(whole, TEXT_LIMIT)
        # An edit still lists what its original brought.
        if state and message.id != message.ts and any(each.partition(":")[0] == message.ts for each in state.ids):
            message = replace(message, files={}, forwarded="")
        beside = [("message", "" if text == whole else whole), (say("slack.forwarded")[:200], message.forwarded)]
        where = {"channel": message.channel, "ts": message.ts or None, "thread": message.thread}
        turn = NewTurn(
            text=text,
            origin=origin,
            author=message.author,
            seen=seen(state, message.ts, message.thread) if state and message.ts else None,
            attachments=[Attachment(name=name, text=_cut(words, ATTACHMENT_LIMIT)) for name, words in beside if words],
            addressed=message.calls_us,
            context={"slack": {"team": self._workspace.team, **where, "called": message.calls_us}},
        )
        return Arrival(message.id, turn, settled=state is None, fetch=message.files)

    def _is_ours(self, message: SlackMessage) -> bool:
        return message.author in (self._workspace.user, self._workspace.bot)

    async def _log_at(self, address: Address, under_our_post: bool, deadline: float) -> Log:
        log = await self._store.load(self._workspace.conversation(address))
        if log.position or not address.thread:
            return log
        while True:
            coming = under_our_post or address.channel in self._poster.opening
            if begun := await self._store.redis.get(thread_alias(self._store, log.conversation)):
                found = await self._store.load(begun)
                return found if found.position else log
            if not coming or time.monotonic() > deadline:
                return log
            await asyncio.sleep(0.02)

    async def _with_receipts(self, log: Log, deadline: float) -> Log:
        """A quick reply can arrive before the post that it answers is recorded."""
        return await self._once(log, lambda state: not state.outbox.due, deadline)

    async def _once(self, log: Log, holds: Callable[[State], bool], deadline: float, every: float = 0.02) -> Log:
        while log.position and not holds(log.state) and time.monotonic() < deadline:
            await asyncio.sleep(every)
            log = await self._store.load(log.conversation)
        return log

    async def _tell_if_refused(self, asked: Log, respond: Callable[[str], Awaitable[object]], phrase: str) -> None:
        """The command works where the app may not post. `asked` is the log as it was before the command."""

        def tried(state: State) -> bool:
            return len(state.outbox.done) > len(asked.state.outbox.done)

        log = await self._once(await self._store.load(asked.conversation), tried, time.monotonic() + 900, every=0.5)
        if tried(log.state) and out_of_reach(log.state):
            await respond(self._poster.wording(phrase))

    async def _show_life(self, conversation: str, turn: int, message: SlackMessage) -> None:
        def answered(state: State) -> bool:
            return turn in state.results and not state.undelivered

        await asyncio.sleep(SLOW)
        log = await self._store.load(conversation)
        if log.position and not answered(log.state):
            await self._workspace.react(message.channel, message.ts, on=True)
            try:
                await self._once(log, answered, time.monotonic() + 900, every=0.5)
            finally:
                await self._workspace.react(message.channel, message.ts, on=False)


def _cut(text: str, limit: int) -> str:
    return text.encode()[:limit].decode(errors="ignore")
