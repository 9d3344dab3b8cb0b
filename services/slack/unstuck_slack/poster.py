"""The adapter's moves: posting the outbox in order, and fetching a message's files."""

import logging
from functools import partial

import httpx

from unstuck.contract.events import Address, AttachmentsFetched, Posted
from unstuck.contract.moves import Fetch, Move, Post
from unstuck.contract.state import State
from unstuck.runtime.dead_letters import dead_letter_change
from unstuck.runtime.service import Service
from unstuck.store.log.intake import ATTACHMENTS
from unstuck.store.log.store import Change, Log, Store
from unstuck.text.wording import Wording
from unstuck_slack.blocks import messages
from unstuck_slack.downloads import download
from unstuck_slack.texts import text_of
from unstuck_slack.workspace import SlackRefused, Workspace

logger = logging.getLogger(__name__)


class Poster(Service):
    name = "slack"

    def __init__(self, store: Store, wording: Wording, workspace: Workspace, http: httpx.AsyncClient) -> None:
        super().__init__(store, wording)
        self._workspace, self._http = workspace, http
        self.opening: list[str] = []
        """Channels in which a post that begins a thread is on its way."""

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Fetch | Post)
        if isinstance(move, Fetch):
            return await self._fetch(log, move)
        try:
            receipt = await self._post(log)
        except SlackRefused as refusal:
            logger.warning("A post to Slack is now a dead letter: %s.", refusal)
            parked = dead_letter_change(self.store, log, move, f"Slack answered {refusal}", self.wording)
            return await self.commit(log, move, lambda _: parked)
        return await self.commit(log, move, lambda _: Change([Posted(receipt=receipt)]))

    async def _post(self, log: Log) -> str | None:
        state, item = log.state, log.state.outbox.due[0]
        address, shared = _address(state), bool(state.started and state.started.shared)
        text = text_of(state, item, self.wording, partial(self._workspace.link, address))
        if text is None:
            return None
        asks = shared and item.kind == "turn" and item.person and item.person.isalnum()
        receipt = None
        for message in messages(text, self.wording("slack.asks", person=f"<@{item.person}>") if asks else None):
            if shared and address.thread is None:
                receipt = await self._begin_thread(log, address, message)
                address = Address(channel=address.channel, thread=receipt)
            else:
                posted = await self._workspace.post(address, **message)
                receipt = receipt or posted
        return receipt

    async def _begin_thread(self, log: Log, address: Address, message: dict[str, object]) -> str:
        self.opening.append(address.channel)
        try:
            ts = await self._workspace.post(address, **message)
            thread = self._workspace.conversation(Address(channel=address.channel, thread=ts))
            await self.store.redis.set(thread_alias(self.store, thread), log.conversation)
            return ts
        finally:
            self.opening.remove(address.channel)

    async def _fetch(self, log: Log, move: Fetch) -> Log:
        key = self.store.partition(log.conversation).attachments(log.conversation)
        attachments, missed = ATTACHMENTS.validate_json(await self.store.redis.hget(key, move.turn) or "[]"), []
        for name, address in (log.state.received[move.turn].fetch or {}).items():
            if found := await download(self._http, self._workspace, name, address):
                attachments.append(found)
            else:
                missed.append(name)
        fetched = AttachmentsFetched(of_turn=move.turn, missed=tuple(missed))
        stored = ("HSET", key, [str(move.turn), ATTACHMENTS.dump_json(attachments).decode()])
        return await self.commit(log, move, lambda _: Change([fetched], [stored]))


def thread_alias(store: Store, thread: str) -> str:
    """The key that leads from a thread which our post began to the conversation that is older than it."""
    return store.partition(thread).alias(thread)


def _address(state: State) -> Address:
    assert state.started and state.started.slack
    address = state.started.slack
    if address.thread or not state.started.shared:
        return address
    return Address(channel=address.channel, thread=next((ts for _, ts in state.outbox.done if ts), None))
