"""Reading and appending to conversations' logs. Correctness rests on the append's check alone."""

import asyncio
import secrets
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Self
from weakref import WeakValueDictionary

from unstuck.contract.events import Event, TurnReceived
from unstuck.contract.fold import evolve, fold
from unstuck.contract.moves import Move, moves
from unstuck.contract.state import State
from unstuck.errors import Erased, UnstuckError
from unstuck.store import keys
from unstuck.store.connection import Client, connect
from unstuck.store.entries import Entry, events_of
from unstuck.store.reporting import report
from unstuck.telemetry import traceparent

_PAGE = 500
_CACHED_BYTES = 16 * 2**20
_APPEND = files(__package__).joinpath("append.lua").read_text()
_READ = """
local head = redis.call('GET', KEYS[1]) or ''
return {head, redis.call('XRANGE', KEYS[2], head == ARGV[1] and ARGV[2] or '-', '+', 'COUNT', ARGV[3])}
"""

Write = tuple[str, str, Sequence[str | int | float]]
"""A command, its key in the conversation's partition, and its arguments."""


@dataclass(frozen=True, slots=True)
class Log:
    """A conversation's state as of one position. Position 0 is a conversation that does not exist."""

    conversation: str
    incarnation: str = ""
    position: int = 0
    state: State = field(default_factory=State)
    size: int = 0
    arrivals: Mapping[int, Entry] = field(default_factory=dict)
    """The turns that have no result yet, for their times and traces."""


@dataclass(frozen=True, slots=True)
class Change:
    """Events, and the writes that must happen with them or not at all."""

    events: Sequence[Event]
    writes: Sequence[Write] = ()
    copied: bool = False
    """The events happened elsewhere, and were counted there."""


class Store:
    def __init__(self, redis: Client, partitions: int) -> None:
        self.redis = redis
        self.partitions = [keys.Partition(number) for number in range(partitions)]
        self._append, self._read = redis.register_script(_APPEND), redis.register_script(_READ)
        self._cache: OrderedDict[str, Log] = OrderedDict()
        self._cached_bytes = 0
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        redis, partitions = await connect(url)
        try:
            yield cls(redis, partitions)
        finally:
            await redis.aclose()

    def partition(self, conversation: str) -> keys.Partition:
        return keys.partition_of(conversation, len(self.partitions))

    async def load(self, conversation: str, as_of: tuple[str, int] | None = None) -> Log:
        """The log as it is now, or any state at least as new as an incarnation and position."""
        log = self._cached(conversation)
        if as_of and log.incarnation == as_of[0] and log.position >= as_of[1]:
            return log
        while True:
            incarnation, entries = await self.entries(conversation, log.incarnation, log.position)
            if incarnation != log.incarnation:
                log = Log(conversation, incarnation)
            state = fold(events_of(entries), log.state)
            log = _grown(log, incarnation, entries, state)
            if len(entries) < _PAGE:
                return self._remember(log)

    async def entries(
        self, conversation: str, incarnation: str, after: int, most: int = _PAGE
    ) -> tuple[str, list[Entry]]:
        """The current incarnation and its entries after a position; from the start if it is not the one given."""
        partition = self.partition(conversation)
        head, rows = await self._read(
            [partition.head(conversation), partition.log(conversation)], [incarnation, f"{after + 1}-0", most]
        )
        return head, [Entry.read(id_, dict(zip(row[::2], row[1::2], strict=True))) for id_, row in rows]

    async def whole(self, conversation: str) -> list[Entry]:
        """Every entry of one incarnation."""
        incarnation, found = "", list[Entry]()
        while True:
            current, page = await self.entries(conversation, incarnation, len(found))
            found = [*found, *page] if current == incarnation else page
            incarnation = current
            if len(page) < _PAGE:
                return found

    async def commit(self, conversation: str, decide: Callable[[Log], Change | None], by: Move | None = None) -> Log:
        """Append what `decide` makes of the log, asking it again whenever someone else got there first.

        `by` is the move being made. Its maker goes on with its lane, and so needs no waking.
        """
        # The lock only spares this process from racing itself.
        async with self._writing.setdefault(conversation, asyncio.Lock()):
            log, fresh = self._cached(conversation), False
            while True:
                try:
                    change = decide(log)
                except UnstuckError:
                    if fresh:
                        raise
                    change = None
                if change is None and fresh:
                    return log
                if change is not None and (grown := await self._try_append(log, change, by)):
                    return self._remember(grown)
                log, fresh = await self.load(conversation), True

    async def _try_append(self, log: Log, change: Change, by: Move | None) -> Log | None:
        conversation, partition = log.conversation, self.partition(log.conversation)
        state, entries, now, parent = log.state, [], time.time_ns() // 10**6, traceparent()
        for position, event in enumerate(change.events, log.position + 1):
            state = evolve(state, event)
            entries.append(Entry.of(event, position=position, turn=len(state.turns) - 1, at=now, traceparent=parent))
        grown = _grown(log, log.incarnation or secrets.token_hex(8), entries, state)
        new_moves = set(moves(state)).difference(moves(log.state))
        lanes = {(move.service, move.lane) for move in new_moves} - {(by.service, by.lane) if by else None}
        writes: list[Write] = [
            *(("XADD", partition.log(conversation), [f"{entry.position}-0", *entry.fields()]) for entry in entries),
            *(self.wake(grown, service, lane) for service, lane in lanes),
            *change.writes,
        ]
        new_ids = " ".join(keys.digest(event.id) for event in change.events if isinstance(event, TurnReceived))
        names = [partition.head(conversation), partition.log(conversation), partition.tombstone(conversation)]
        names += [partition.feed, partition.by_time]
        arguments = [conversation, grown.incarnation, log.position, new_ids, *_flattened(writes, names)]
        verdict = await self._append(names, arguments)
        if verdict == "erased":
            raise Erased("A turn with this id was erased, and cannot be sent again.")
        if verdict != "ok":
            return None
        if not change.copied:
            report(conversation, change.events, log.arrivals, now)
        return grown

    def wake(self, log: Log, service: str, lane: str) -> Write:
        """The write that puts a pointer to this log into a service's inbox."""
        pointer = ["conversation", log.conversation, "incarnation", log.incarnation, "position", str(log.position)]
        inbox = self.partition(log.conversation).inbox(service)
        return ("XADD", inbox, ["*", *pointer, "lane", lane, "traceparent", traceparent()])

    def _cached(self, conversation: str) -> Log:
        return self._cache.get(conversation) or Log(conversation)

    def _remember(self, log: Log) -> Log:
        known = self._cache.pop(log.conversation, None)
        self._cached_bytes -= known.size if known else 0
        if known and known.incarnation == log.incarnation and known.position > log.position:
            log = known
        if log.position:
            self._cache[log.conversation] = log
            self._cached_bytes += log.size
        while self._cached_bytes > _CACHED_BYTES and len(self._cache) > 1:
            self._cached_bytes -= self._cache.popitem(last=False)[1].size
        return log


def _grown(log: Log, incarnation: str, entries: Sequence[Entry], state: State) -> Log:
    size = log.size + sum(len(entry.body) + 200 for entry in entries)
    arrived = (*log.arrivals.values(), *(entry for entry in entries if entry.type == TurnReceived.__name__))
    arrivals = {entry.turn: entry for entry in arrived if entry.turn not in state.results}
    return Log(log.conversation, incarnation, log.position + len(entries), state, size, arrivals)


def _flattened(writes: Iterable[Write], names: list[str]) -> list[str | int | float]:
    """The writes as the script reads them. Their keys are added to `names`."""
    flat: list[str | int | float] = []
    for command, key, arguments in writes:
        if key not in names:
            names.append(key)
        flat += [names.index(key) + 1, len(arguments), command, *arguments]
    return flat
