"""The cycle as panels for an operator. It shows, and decides nothing."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from unstuck.contract.events import Answering, Event, RoundShown
from unstuck.contract.fold import evolve
from unstuck.contract.state import State
from unstuck.contract.values.turns import Author
from unstuck.investigation.assessment import Assessment
from unstuck.investigation.cycle import cycle

_MAX_HISTORY = 200


def workspace(events: Iterable[Event], author: Author = None) -> dict[str, Any]:
    """For `author`, or else for whoever was answered last."""
    state, moments = State(), list[tuple[Answering, State]]()
    for event in events:
        state = evolve(state, event)
        exchanges = state.participant(event.person).exchanges if isinstance(event, Answering) else ()
        if exchanges and exchanges[-1].outcome is event and author in (None, exchanges[-1].read.person):
            moments = [*moments[1 - _MAX_HISTORY :], (exchanges[-1].outcome, state)]
    person = moments[-1][0].person if moments else author
    now = cycle(state.participant(person).exchanges, state.turns)
    story, found = now.narrative, {name: each.value for name, each in now.assessment.findings.items()}
    unknowns = [each.text for each in story.unknowns if each.standing == "open"]
    return {
        "person": person,
        "narrative": {**asdict(story), "changes": [asdict(each) for each in story.changes]},
        "assessment": _dimensions(now.assessment),
        "confidence": now.assessment.confidence,
        "behaviour": now.behaviour.name,
        "behaviour_confidence": now.behaviour.confidence,
        "facilitator": {
            "understanding": [each.text for each in story.understanding if each.standing in ("open", "settled")],
            "unknowns": unknowns,
            "next": story.continues_because,
        },
        "status": {name: found[name] for name in ("phase", "progress", "evidence_quality")},
        "map": {"readings": list(map(asdict, story.understanding)), "evidence": list(map(asdict, story.evidence))},
        "history": [_moment(event, then) for event, then in moments if event.person == person],
    }


def _dimensions(assessment: Assessment) -> dict[str, Any]:
    readiness = {
        kind: [name for name, it in assessment.readiness.items() if it == kind]
        for kind in ("pressed_for", "stable", "available", "inappropriate")
    }
    found = {name: asdict(each) for name, each in assessment.findings.items()}
    return {**found, "behaviour_readiness": {"value": readiness, "confidence": found["phase"]["confidence"]}}


def _moment(event: Answering, state: State) -> dict[str, Any]:
    then = cycle(state.participant(event.person).exchanges, state.turns)
    return {
        "turn": event.answers[-1],
        "said": state.turns[event.answers[-1]].text[:300],
        "behaviour": (event.behaviour if isinstance(event, RoundShown) else None) or then.behaviour.name,
        **{name: each.value for name, each in then.assessment.findings.items()},
    }
