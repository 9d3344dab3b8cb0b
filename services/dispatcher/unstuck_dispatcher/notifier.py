"""Telling a key's `notify` address of each turn that is said back in its conversations."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import httpx

from unstuck.contract.events import NotificationPostponed, NotificationResumed, PlatformNotified
from unstuck.contract.moves import Move, Notify
from unstuck.runtime.dead_letters import dead_letter_change
from unstuck.runtime.service import Service
from unstuck.runtime.tasks import background
from unstuck.runtime.timers import Timers
from unstuck.settings import WebhookSettings
from unstuck.store.log.store import Change, Log, Store
from unstuck.text.wording import Wording
from unstuck_dispatcher.envelope import cloud_event
from unstuck_dispatcher.webhook import InFlight, Undelivered, pause_after, posted

logger = logging.getLogger(__name__)


class Notifier(Service):
    """It runs beside the dispatcher, with an inbox of its own so that a dead address holds up no skill."""

    name = "notifier"

    def __init__(self, store: Store, wording: Wording, addresses: Mapping[str, WebhookSettings]) -> None:
        super().__init__(store, wording)
        self._timers = Timers(store, self.name)
        self._addresses, self._in_flight = addresses, InFlight()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._http = httpx.AsyncClient(timeout=None, limits=httpx.Limits(max_connections=None))
        async with self._http, super().running(), background(self._timers.keep_firing):
            yield

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Notify) and log.state.started
        await self.store.replicated(log)
        try:
            await self._notify(log, log.state.started.owner or "", move.turn)
            change = Change([PlatformNotified(of_turn=move.turn)])
        except Undelivered as failure:
            attempts = log.state.notifications.attempts + failure.attempted
            if (pause := pause_after(attempts, failure)) is None:
                logger.warning("A notification is now a dead letter: %s.", failure.cause)
                change = dead_letter_change(self.store, log, move, failure.cause, self.wording)
            else:
                postponed = NotificationPostponed(attempts=attempts, cause=failure.cause)
                change = Change([postponed], [self._timers.set(log.conversation, pause)])
        return await self.commit(log, move, lambda _: change)

    async def receive(self, conversation: str, fields: Mapping[str, str]) -> None:
        await self.store.commit(
            conversation, lambda log: Change([NotificationResumed()]) if log.state.notifications.postponed else None
        )

    async def _notify(self, log: Log, key: str, number: int) -> None:
        if key not in self._addresses:
            raise Undelivered("its key has no notify address now", final=True)
        turn, event_id = log.state.turns[number], f"{log.incarnation}-{number}"
        data = turn.model_dump(mode="json") | {"conversation": log.conversation}
        body = cloud_event("unstuck.turn.added", event_id, log.conversation, turn.kind, data)
        with self._in_flight.slot(key):
            async with posted(self._http, self._addresses[key], event_id, body):
                pass
