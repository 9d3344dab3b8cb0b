"""Storing what is said in Slack. All of this happens before Slack is acknowledged."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any
from weakref import WeakValueDictionary

from unstuck.contract.events import Address, ConversationStarted
from unstuck.contract.state import State
from unstuck.contract.values.turns import Kind, Origin
from unstuck.errors import Erased
from unstuck.sdk.requests import TEXT_LIMIT, Attachment, NewTurn
from unstuck.store.log.intake import Arrival, change_for_arrivals, check_owner, without_erased
from unstuck.store.log.store import Change, Log, Store
from unstuck.telemetry.traces import span
from unstuck_slack.messages import SlackMessage, is_direct, plain
from unstuck_slack.poster import Poster, thread_alias
from unstuck_slack.workspace import FAULTS, Workspace, cause_of

logger = logging.getLogger(__name__)

PATIENCE = 1.2
"""Seconds for the one wait that a message may need: for a thread's history, or for our own post's receipt."""
SLOW = 1.5
"""Seconds without a result, after which a message gets a sign of life."""
_MAX_EARLIER = 200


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
        # Once it has replies, a direct message names itself as its thread. It is still on the main line.
        replies = message.thread not in (None, message.ts)
        address = Address(channel=message.channel, thread=message.thread if replies or not message.direct else None)
        if not (message.direct or address.thread):
            address = Address(channel=message.channel, thread=message.ts)
        opens = not replies and message.id == message.ts and message.channel in self._channels
        if opens and not (message.from_bot or message.text.startswith("/")):
            message = replace(message, text=f"/probe {message.text}")
        async with self._in_order.setdefault(self._workspace.conversation(address), asyncio.Lock()):
            log = await self._log_at(address, event.get("parent_user_id") == self._workspace.user, deadline)
            if not (log.position or opens or (not message.from_bot and (message.direct or message.mentions_us))):
                return
            if message.id in log.state.ids:
                return
            earlier = await self._earlier(message, deadline) if replies and not log.position else []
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
        await self._store_turn(await self._store.load(conversation), address, message, [])
        self._meanwhile(self._tell_if_refused(conversation, respond))

    async def _store_turn(self, log: Log, address: Address, message: SlackMessage, earlier: list[Arrival]) -> None:
        start = ConversationStarted(owner=f"slack:{self._workspace.team}", shared=not message.direct, slack=address)
        arrivals = await without_erased(self._store, log.conversation, [*earlier, self._arrival(message, log.state)])

        def decide(now: Log) -> Change | None:
            check_owner(now, start)
            return change_for_arrivals(self._store, now, arrivals, start)

        with suppress(Erased), span("receive slack"):
            stored = await self._store.commit(log.conversation, decide)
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
        # Slack allows 40,000 characters, which in some scripts is more than a turn holds.
        text = message.text.encode()[:TEXT_LIMIT].decode(errors="ignore")
        where = {"channel": message.channel, "ts": message.ts or None, "called": message.direct or message.mentions_us}
        turn = NewTurn(
            text=text,
            origin=origin,
            author=message.author,
            seen=_seen(state, message.ts) if state and message.ts else None,
            attachments=None if text == message.text else [Attachment(name="message", text=message.text)],
            addressed=message.direct or message.mentions_us,
            context={"slack": {"team": self._workspace.team, **where}},
        )
        return Arrival(message.id, turn, settled=state is None, fetch=message.files if state else None)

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
            if not coming or is_direct(address.channel) or time.monotonic() > deadline:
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

    async def _earlier(self, message: SlackMessage, deadline: float) -> list[Arrival]:
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                found = await self._workspace.client.conversations_replies(
                    channel=message.channel, ts=message.thread or "", limit=_MAX_EARLIER
                )
        except FAULTS as error:
            logger.warning("A thread's earlier messages are left out: %s.", cause_of(error))
            return []
        listed: list[dict[str, Any]] = found.get("messages") or []
        read = (SlackMessage.of({**each, "channel": message.channel}, self._workspace.user) for each in listed)
        return [self._arrival(each, None) for each in read if each and Decimal(each.ts) < Decimal(message.ts)]

    async def _tell_if_refused(self, conversation: str, respond: Callable[[str], Awaitable[object]]) -> None:
        """The command works in channels where the app may not post."""
        log = await self._store.load(conversation)
        log = await self._once(log, lambda state: bool(state.outbox.done), time.monotonic() + 900, every=0.5)
        if log.state.started and log.state.started.shared and [ts for _, ts in log.state.outbox.done] == [None]:
            await respond(self._poster.wording("slack.not_invited"))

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


def _seen(state: State, ts: str) -> int:
    """The last turn that Slack was showing when the message was sent. An edit counts as sent with its original."""
    posted = ((each.turn, receipt) for each, receipt in state.outbox.done if receipt and each.kind == "turn")
    rounds = (turn for turn, at in posted if state.turns[turn].kind is Kind.ROUND and Decimal(at) < Decimal(ts))
    return max(rounds, default=-1)
