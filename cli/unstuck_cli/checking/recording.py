"""A stored conversation as a conversation test."""

from typing import Any

from unstuck.contract.values.results import Result
from unstuck.explain.canonical import restated
from unstuck.explain.episodes import ConversationRecord


def as_test(name: str, record: ConversationRecord) -> dict[str, Any]:
    turns = []
    for turn, body in restated(record):
        said = {"say": body.pop("text"), "attach": {it["name"]: it["text"] for it in body.pop("attachments", ())}}
        result = record.state.results.get(turn)
        turns.append({key: it for key, it in (said | body | {"expect": result and _expected(result)}).items() if it})
    return {"name": name, "turns": turns}


def _expected(result: Result) -> dict[str, Any]:
    expect: dict[str, Any] = {"outcome": result.outcome.value}
    if shown := result.round:
        skills = sorted({line.skill for line in shown.lines if line.skill})
        expect |= {"shows": skills or None, "lines": len(shown.lines), "owed": bool(shown.owed)}
    if found := result.recognition:
        expect |= {"answer": found.answer.value, "takes": found.skill, "run": found.run and found.run.value}
    return {key: value for key, value in expect.items() if value is not None}
