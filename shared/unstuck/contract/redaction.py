"""A log without some of its words. Every event keeps its place, so the rest of the conversation stands."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from unstuck.contract import events as e
from unstuck.contract.values.gathering import EARLIER
from unstuck.contract.values.turns import Author, Origin

ERASED = "[erased]"

# A new event field that can hold someone's words must be listed in one of these two sets.
_SPOKEN = {"text", "quote", "source", "points_at", "files", "attachments", "missed", "owed", "dissent", "offered_read"}
_DRAWN = {"situation", "rules_out", "would_help", "end"}
"""Fields that hold the catalog's words under the local judge, but the person's own terms when a model wrote them."""


@dataclass(frozen=True, slots=True)
class Redaction:
    events: list[e.Event]
    turns: Collection[int]
    author: Author = None
    alias: Author = None


def words_of(events: Sequence[e.Event], author: str, alias: str) -> Redaction:
    """Without a person's messages, what those brought, all that was said back to them, and their name."""
    turns = {each.turn for each in events if isinstance(each, e.TurnReceived) and each.author == author}
    turns |= {each.turn for each in events if isinstance(each, e.EvidenceGathered) and each.brought_by in turns}
    return Redaction(_without(events, turns, author, alias), turns, author, alias)


def copies_of(events: Sequence[e.Event], conversation: str) -> Redaction:
    copies = (
        each for each in events if isinstance(each, e.EvidenceGathered) and each.locator == EARLIER + conversation
    )
    turns = {each.turn for each in copies}
    return Redaction(_without(events, turns, None, None), turns)


def _without(events: Sequence[e.Event], turns: Collection[int], author: Author, alias: Author) -> list[e.Event]:
    """Another person's round that rests on an erased turn loses its text and that quote, as does its close."""
    kept: list[e.Event] = []
    tainted: dict[Author, set[str]] = {}
    dispatches: set[str] = set()
    for event in events:
        body, names = event.model_dump(mode="json"), set[str]()
        if isinstance(event, e.TurnReceived | e.EvidenceGathered) and event.turn in turns:
            names = _SPOKEN
            body |= {"origin": Origin.UNKNOWN, "author": alias, "context": None, "fetch": None, "locator": None}
        elif isinstance(event, e.Answering) and author is not None and event.person == author:
            names, body["person"] = _SPOKEN | _DRAWN, alias
        elif isinstance(event, e.Answering):
            if isinstance(event, e.RoundShown) and event.drawing:
                by_model = event.judgment is not None and event.judgment.judge != "local"
                quotes = {ground.turn for line in event.drawing.lines for ground in line.grounds}
                cites = any(turn in turns for turn in quotes)
                tainted[event.person] = (
                    {"text", *((*_DRAWN, "dissent", "owed") if by_model else ())} if cites else set()
                )
            names = tainted.get(event.person, set())
            if isinstance(event, e.SituationRecognized):
                tainted.pop(event.person, None)
            elif isinstance(event, e.SkillDispatched):
                names = {"situation", "dissent"} if any(ground.turn in turns for ground in event.grounds) else set()
        elif isinstance(event, e.SkillReplied | e.PersonReminded | e.DispatchFailed) and event.dispatch in dispatches:
            names = {"text", "continuation"}
        elif isinstance(event, e.AttachmentsFetched) and event.of_turn in turns:
            names = {"missed"}
        if names and isinstance(event, e.SkillDispatched):
            dispatches.add(event.id)
        kept.append(type(event).model_validate(_blanked(body, names, turns)) if names else event)
    return kept


def _blanked(value: Any, names: set[str], turns: Collection[int], name: str = "") -> Any:
    if isinstance(value, dict):
        names = names | {"quote"} if "quote" in value and value.get("turn") in turns else names
        return {key: _blanked(each, names, turns, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_blanked(each, names, turns, name) for each in value]
    return ERASED if isinstance(value, str) and name in names else value
