"""Outcomes, latency and the closes that show what the catalog lacks, over some conversations' logs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

from unstuck.contract.events import Answering, ConversationStarted, SituationRecognized, TurnReceived
from unstuck.contract.values.results import Outcome
from unstuck.contract.values.rounds import Answered
from unstuck.contract.values.turns import Origin
from unstuck.store.log.entries import StoredEvent
from unstuck.telemetry.metrics import OUTCOMES

_BOUNDS_MS = (10, 25, 50, 100, 250, 500, 1000, 2500, 10_000)
_MAX_GAPS = 100


class Overview:
    def __init__(self) -> None:
        self._conversations = 0
        self._outcomes, self._answers = Counter[str](), Counter[str]()
        self._waits: list[int] = []
        self._gaps: list[dict[str, Any]] = []

    def add(self, conversation: str, entries: Sequence[StoredEvent]) -> None:
        arrived: dict[int, tuple[int, str]] = {}
        began: dict[str | None, str] = {}
        for entry in entries:
            event = entry.event()
            if isinstance(event, ConversationStarted):
                self._conversations += 1
            elif isinstance(event, TurnReceived):
                arrived[event.turn] = (entry.at, event.text)
                self._outcomes[Outcome.NOTED] += event.origin is not Origin.PERSON
            elif isinstance(event, Answering) and (outcome := OUTCOMES.get(type(event))):
                at, text = arrived[event.answers[-1]]
                self._outcomes[outcome] += len(event.answers)
                self._waits.append(max(0, entry.at - at))
                if outcome is Outcome.ROUND:
                    began.setdefault(event.person, text)
                if isinstance(event, SituationRecognized):
                    self._closed(conversation, entry.at, event, began.pop(event.person, ""))

    def _closed(self, conversation: str, at: int, event: SituationRecognized, began: str) -> None:
        found = event.recognition
        self._answers[found.answer] += 1
        if found.answer is not Answered.SHOWN:
            words = {"began": began.removeprefix("/probe").strip()[:400], "situation": (found.situation or "")[:400]}
            shown = [each.skill or each.situation for each in found.shown]
            self._gaps.append({"conversation": conversation, "at": at, "answer": found.answer, "shown": shown, **words})

    def as_json(self) -> dict[str, Any]:
        waits = sorted(self._waits)
        buckets = Counter(bisect_left(_BOUNDS_MS, wait) for wait in waits)
        return {
            "conversations": self._conversations,
            "outcomes": {each: self._outcomes[each] for each in Outcome},
            "answers": {each: self._answers[each] for each in Answered},
            "median": waits[len(waits) // 2] if waits else None,
            "p95": waits[len(waits) * 95 // 100] if waits else None,
            "latency": [{"upTo": bound, "turns": buckets[at]} for at, bound in enumerate((*_BOUNDS_MS, None))],
            "gaps": sorted(self._gaps, key=lambda gap: -gap["at"])[:_MAX_GAPS],
        }
