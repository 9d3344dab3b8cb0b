"""A service is a subscriber to its inbox stream, and one handler, `make`.

A message in the inbox is a pointer to a conversation. On each, the service makes the moves that are due to it there.
"""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import ClassVar
from weakref import WeakValueDictionary

from opentelemetry.trace import SpanKind
from redis.exceptions import RedisError

from unstuck.contract import moves as m
from unstuck.contract.moves import Move
from unstuck.contract.state import State
from unstuck.runtime.consumer import TICK, Consumer, InboxMessage
from unstuck.runtime.dead_letters import dead_letter_change
from unstuck.runtime.presence import present
from unstuck.runtime.tasks import background
from unstuck.store.log.store import Change, Log, Store, Write
from unstuck.telemetry.metrics import STAGE_SECONDS
from unstuck.telemetry.traces import span, trace_id
from unstuck.text.wording import Wording

_FIRE_DUE_TIMERS = """
local due = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, 500)
for _, timer in ipairs(due) do
  redis.call('XADD', KEYS[2], '*', unpack(cjson.decode(timer)))
  redis.call('ZREM', KEYS[1], timer)
end
"""
_STAGES: Mapping[type[Move], str] = {
    m.ReadAttachments: "attachments",
    m.Read: "read",
    m.Pin: "pin",
    m.Gather: "gather",
    m.Respond: "draw",
    m.Deliver: "dispatch",
    m.Fetch: "fetch",
    m.Post: "post",
    m.Notify: "notify",
}
_SECONDS = {stage: STAGE_SECONDS.labels(stage) for stage in _STAGES.values()}


class Service(ABC):
    name: ClassVar[str]
    concurrency = 512

    def __init__(self, store: Store, wording: Wording) -> None:
        self.store, self.wording = store, wording
        self._lanes: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._queued: set[tuple[str, str]] = set()

    @abstractmethod
    async def make(self, log: Log, move: Move) -> Log:
        """Make the move if it still stands, and return the log as it then is."""

    async def receive(self, conversation: str, fields: Mapping[str, str]) -> None:
        """Act on a message that is not a pointer: a timer, or a skill's reply."""
        raise ValueError(f"the {self.name} takes only pointers")

    async def commit(self, log: Log, move: Move, change: Callable[[State], Change]) -> Log:
        """Append the change, unless the move has been voided or made by another worker."""

        def decide(now: Log) -> Change | None:
            return change(now.state) if now.continues(log) and move in now.due else None

        return await self.store.commit(log.conversation, decide, move)

    def timer(self, conversation: str, seconds: float, **fields: str) -> Write:
        """The write that has `receive` called with these fields, `seconds` from now unless it is set already."""
        due = time.time() + seconds
        return ("ZADD", self.store.partition(conversation).timers(self.name), ["NX", due, _timer(conversation, fields)])

    def no_timer(self, conversation: str, **fields: str) -> Write:
        return ("ZREM", self.store.partition(conversation).timers(self.name), [_timer(conversation, fields)])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        inboxes = [partition.inbox(self.name) for partition in self.store.partitions]
        consumer = Consumer(self.store, inboxes, self.name, self._handle, self._give_up, self.concurrency)
        async with consumer.running(), background(self._fire_timers()), present(self.store.redis, self.name):
            yield

    async def _handle(self, message: InboxMessage) -> None:
        fields, parent = message.fields, message.fields.get("traceparent", "")
        if "lane" not in fields:
            with span(f"{self.name} receive", parent, SpanKind.CONSUMER):
                return await self.receive(fields["conversation"], fields)
        conversation, lane = key = (fields["conversation"], fields["lane"])
        if key in self._queued:
            return None  # That pointer is still unacknowledged, and will see all that this one points to.
        lock = self._lanes.setdefault(key, asyncio.Lock())
        current = message.attempt == 1 and not lock.locked()
        self._queued.add(key)
        async with lock:
            self._queued.discard(key)
            log = await self.store.load(conversation, fields["last"] if current else None)
            while move := self._due(log, lane):
                stage, began = _STAGES[type(move)], time.monotonic()
                with span(f"{self.name} {stage}", _parent_of(move, log, parent), SpanKind.CONSUMER):
                    log = await self.make(log, move)
                _SECONDS[stage].observe(time.monotonic() - began)
        return None

    def _due(self, log: Log, lane: str) -> Move | None:
        return next((move for move in log.due if (move.service, move.lane) == (self.name, lane)), None)

    async def _give_up(self, message: InboxMessage, cause: str) -> None:
        if "lane" not in message.fields or "conversation" not in message.fields:
            return

        def park(log: Log) -> Change | None:
            move = self._due(log, message.fields["lane"])
            return dead_letter_change(self.store, log, move, cause, self.wording) if move else None

        await self.store.commit(message.fields["conversation"], park)

    async def _fire_timers(self) -> None:
        fire = self.store.redis.register_script(_FIRE_DUE_TIMERS)
        while True:
            await asyncio.sleep(TICK / 2)
            for partition in self.store.partitions:
                with suppress(RedisError):
                    await fire([partition.timers(self.name), partition.inbox(self.name)], [time.time()])


def _timer(conversation: str, fields: Mapping[str, str]) -> str:
    return json.dumps(["conversation", conversation, *(part for item in sorted(fields.items()) for part in item)])


def _parent_of(move: Move, log: Log, pointer: str) -> str:
    """The parent span of a move. If it answers a newer turn than the pointer's, it joins that turn's trace."""
    arrival = log.arrivals.get(move.answers[-1]) if isinstance(move, m.ForPerson) else None
    return arrival.traceparent if arrival and trace_id(arrival.traceparent) != trace_id(pointer) else pointer
