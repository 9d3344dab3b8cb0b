"""Reading many logs for what they show. A log is read again only once it has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from unstuck.contract.events import Answering, Event, TurnReceived
from unstuck.contract.fold import fold
from unstuck.contract.values.results import Outcome
from unstuck.errors import UnstuckError
from unstuck.insights.unmet import UnmetRequest, unmet_requests
from unstuck.insights.usage import SkillUse, skill_uses
from unstuck.store.log.scanning import Scanner
from unstuck.store.log.store import Store
from unstuck.store.redis.keys import Partition
from unstuck.telemetry.metrics import OUTCOMES

MAX_CONVERSATIONS = 20_000


class SettledTurn(NamedTuple):
    outcome: Outcome
    answer: str | None
    milliseconds: int


@dataclass(frozen=True, slots=True)
class ConversationFacts:
    last: str
    uses: tuple[SkillUse, ...]
    unmet: tuple[UnmetRequest, ...]
    settled: tuple[SettledTurn, ...]


@dataclass(frozen=True, slots=True)
class Collected:
    conversations: list[ConversationFacts]
    since: int
    complete: bool
    """False where the period has more conversations than are read."""

    @property
    def uses(self) -> list[SkillUse]:
        found = {(it.identity, it.skill, it.what): it for facts in self.conversations for it in facts.uses}
        return [it for it in found.values() if it.at >= self.since]

    @property
    def unmet(self) -> list[UnmetRequest]:
        found = {it.identity: it for facts in self.conversations for it in facts.unmet}
        return [it for it in found.values() if it.at >= self.since]


class Collector:
    def __init__(self, store: Store, scanner: Scanner) -> None:
        self._store, self._scanner = store, scanner
        self._kept = LRUCache[str, ConversationFacts](MAX_CONVERSATIONS)

    async def collect(self, index: Callable[[Partition], str], since: int = 0) -> Collected:
        found: list[ConversationFacts] = []
        async for listed, last in self._scanner.scan(index, since=since):
            if len(found) == MAX_CONVERSATIONS:
                return Collected(found, since, complete=False)
            facts = self._kept.get(listed.conversation)
            if facts is None or facts.last != last:
                facts = self._kept[listed.conversation] = await self._read(listed.conversation, last)
            found.append(facts)
        return Collected(found, since, complete=True)

    async def _read(self, conversation: str, last: str) -> ConversationFacts:
        entries = await self._store.whole(conversation)
        try:
            timed = [(entry.at, event) for entry in entries if (event := entry.event())]
        except UnstuckError:  # A later version wrote it.
            timed = []
        state = fold(event for _, event in timed)
        uses, unmet = skill_uses(conversation, timed, state), unmet_requests(conversation, timed, state)
        return ConversationFacts(last, tuple(uses), tuple(unmet), _settled(timed))


def _settled(timed: Sequence[tuple[int, Event]]) -> tuple[SettledTurn, ...]:
    arrived = {event.turn: at for at, event in timed if isinstance(event, TurnReceived)}
    return tuple(
        SettledTurn(
            OUTCOMES[type(event)], found.answer if (found := getattr(event, "recognition", None)) else None, wait
        )
        for at, event in timed
        if isinstance(event, Answering) and type(event) in OUTCOMES
        for wait in (max(0, at - arrived[turn]) for turn in event.answers)
    )
