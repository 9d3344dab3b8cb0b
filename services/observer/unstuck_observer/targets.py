"""What each target shows at each step. These are pure functions of the log, so a late observer sees the same."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unstuck.contract import events as e
from unstuck.contract.fold import evolve
from unstuck.contract.state import State
from unstuck.contract.values.readings import Judgment
from unstuck.contract.values.turns import Author
from unstuck.investigation.cycle import cycle
from unstuck.settings import ObserveSettings
from unstuck.store.audit import AuditRow
from unstuck.store.log.entries import StoredEvent

_STEPS: Mapping[type[e.Event], str] = {
    e.TurnRead: "read",
    e.EvidenceGathered: "gather",
    e.GatheringFinished: "gather",
    e.RoundShown: "draw",
    e.SkillDispatched: "dispatch",
}


@dataclass(slots=True)
class Moment:
    """A conversation just after one event."""

    conversation: str
    state: State = field(default_factory=State)
    event: e.Event = field(default_factory=e.Event)
    outputs: dict[tuple[Author, str], e.Event] = field(default_factory=dict)
    """The latest of each step, for each person."""

    def advance(self, event: e.Event) -> None:
        self.state, self.event = evolve(self.state, event), event
        if step := _STEPS.get(type(event)):
            self.outputs[self.person, step] = event

    @property
    def person(self) -> Author:
        if isinstance(self.event, e.EvidenceGathered):
            return self.state.turns[self.event.brought_by].author
        return self.event.person if isinstance(self.event, e.Answering) else None


def rows_at(moment: Moment, entry: StoredEvent, declared: Sequence[ObserveSettings]) -> Iterator[AuditRow]:
    for each in declared:
        if _is_due(each, moment.event):
            try:
                kind, look = TARGETS[each.target]
                seen = look(moment)
            except Exception as error:
                kind, seen = "Failure", {"error": type(error).__name__}
            where = {"turn": entry.turn, "position": entry.position, "at": entry.at}
            yield AuditRow(
                target=each.target, step=_STEPS.get(type(moment.event)), type=kind, observation=seen, **where
            )


def _is_due(declared: ObserveSettings, event: e.Event) -> bool:
    if step := declared.step or (declared.target.endswith(".output") and declared.target.removesuffix(".output")):
        return _STEPS.get(type(event)) == step
    match declared.target:
        case "ConfidenceCheck" | "EvidenceTrace":
            return isinstance(event, e.RoundShown | e.SituationRecognized)
        case "TokenUsage":
            return _judgment(event) is not None
    return isinstance(event, e.CatalogPinned)


def _judgment(event: e.Event) -> Judgment | None:
    return event.judgment if isinstance(event, e.TurnRead | e.RoundShown | e.SkillReplied) else None


def _output(step: str) -> Callable[[Moment], Any]:
    def look(now: Moment) -> Any:
        event = now.outputs.get((now.person, step))
        return event and event.model_dump(mode="json", exclude_defaults=True, exclude={"drawing"})

    return look


def _confidence(now: Moment) -> dict[str, Any]:
    assessment = cycle(now.state.participant(now.person).exchanges, now.state.turns).assessment
    judgment = _judgment(now.event)
    found = {name: {"value": it.value, "confidence": it.confidence} for name, it in assessment.findings.items()}
    return {"confidence": assessment.confidence, "stood_in": bool(judgment and judgment.stands_in_for), **found}


def _evidence(now: Moment) -> dict[str, Any]:
    shown = now.outputs.get((now.person, "draw"))
    lines = shown.round.lines if isinstance(shown, e.RoundShown) else ()
    if isinstance(now.event, e.SituationRecognized | e.SkillDispatched):
        closed = now.event.recognition if isinstance(now.event, e.SituationRecognized) else now.event
        lines = tuple(line for line in lines if line.situation == closed.situation)
    return {
        "lines": [
            {
                "situation": line.situation,
                "skill": line.skill,
                "grounds": [{**it.model_dump(), "origin": now.state.turns[it.turn].origin} for it in line.grounds],
            }
            for line in lines
        ]
    }


def _tokens(now: Moment) -> dict[str, Any]:
    judgment = _judgment(now.event) or Judgment(judge="none")
    return judgment.model_dump(include={"judge", "calls", "input_tokens", "output_tokens", "cost", "seconds"})


def _catalog(now: Moment) -> str | None:
    if isinstance(now.event, e.SkillDispatched):
        return now.event.catalog
    participant = now.state.participant(now.person)
    return participant.pending.catalog if participant.pending else participant.run.catalog if participant.run else None


def _context(now: Moment) -> dict[str, Any] | None:
    sent = reversed(list(now.state.received.values()))
    return next((turn.context for turn in sent if turn.author == now.person and turn.context), None)


TARGETS: dict[str, tuple[str, Callable[[Moment], Any]]] = {
    **{f"{step}.output": ("StepOutput", _output(step)) for step in _STEPS.values()},
    "conversation": ("Parameter", lambda now: now.conversation),
    "person": ("Parameter", lambda now: now.person),
    "catalog": ("Parameter", _catalog),
    "context": ("Parameter", _context),
    "ConfidenceCheck": ("ConfidenceCheck", _confidence),
    "EvidenceTrace": ("EvidenceTrace", _evidence),
    "TokenUsage": ("TokenUsage", _tokens),
}
