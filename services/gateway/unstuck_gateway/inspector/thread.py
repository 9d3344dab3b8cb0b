"""One conversation as the page shows it. Text is sent as text and trees of known tags, never as HTML."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from unstuck.contract.events import RoundShown, SituationRecognized
from unstuck.contract.values.turns import Kind
from unstuck.explain.episodes import record_of
from unstuck.store.log.entries import StoredEvent, events_of
from unstuck.telemetry.traces import trace_id
from unstuck_gateway.inspector.inbox import shown_handover

MAX_TURNS = 400
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["link", "image", "autolink", "reference"])
_TAGS = {"p", "strong", "em", "ul", "li", "blockquote"}
_STAGES = {
    "AttachmentsRead": "attachments",
    "TurnRead": "read",
    "CatalogPinned": "pin",
    "GatheringFinished": "gather",
    "RoundShown": "draw",
}


def thread(entries: Sequence[StoredEvent]) -> dict[str, Any]:
    record = record_of(events_of(entries))
    state, readings, quotes = record.state, dict[str, int](), defaultdict[int, set[tuple[str, int]]](set)
    extras: dict[int, dict[str, Any]] = {}
    for turn, episode in record.episodes.items():
        if isinstance(shown := episode.outcome, RoundShown) and turn == shown.turn:
            numbers = [readings.setdefault(line.situation, len(readings)) for line in shown.round.lines]
            extras[turn] = {"readings": numbers, "behaviour": shown.behaviour}
            for number, line in zip(numbers, shown.round.lines, strict=True):
                for ground in line.grounds:
                    quotes[ground.turn].add((ground.quote, number))
        elif isinstance(shown, SituationRecognized) and turn == shown.turn:
            extras[turn] = {"answer": shown.recognition.answer}
    times = {entry.turn: entry.at for entry in reversed(entries)}
    turns = []
    for each in state.turns[-MAX_TURNS:]:
        theirs, result = each.kind in (Kind.MESSAGE, Kind.EVIDENCE), state.results.get(each.turn)
        body = {"parts": _parts(each.text, quotes[each.turn])} if theirs else {"tree": _tree(_parsed(each.text))}
        facts = each.model_dump(exclude={"text"}) | {"outcome": result and result.outcome, "at": times[each.turn]}
        turns.append(facts | body | extras.get(each.turn, {}))
    return {
        "last": entries[-1].id if entries else "",
        "turns": turns,
        "readings": list(readings),
        "timings": _timings(entries)[-MAX_TURNS:],
        "handovers": [shown_handover(state, it) for it in state.handovers.values()],
    }


def _parts(text: str, quotes: set[tuple[str, int]]) -> list[dict[str, Any]]:
    """The text in pieces, each with the readings that rest on it. Quotes may overlap."""
    spans = [(at, at + len(quote), reading) for quote, reading in quotes if (at := text.find(quote)) >= 0]
    edges = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    return [
        {"text": text[left:right], "readings": sorted({it for start, end, it in spans if start <= left < end})}
        for left, right in pairwise(edges)
    ]


def _parsed(text: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(_MARKDOWN.parse(text))


def _tree(node: SyntaxTreeNode, depth: int = 0) -> list[Any]:
    """Each child is text, or a tag followed by its children. A numbered list first says where it starts."""
    found: list[Any] = []
    for child in node.children:
        if child.type in ("hardbreak", "softbreak"):
            found.append(["br"])
        elif child.type in ("code_inline", "fence", "code_block"):
            found.append(["code" if child.type == "code_inline" else "pre", child.content])
        elif not child.children or depth > 30:
            found.append("".join(each.content for each in child.walk() if not each.children))
        elif child.tag == "ol":
            found.append(["ol", {"start": child.attrs.get("start", 1)}, *_tree(child, depth + 1)])
        elif child.tag in _TAGS or child.type == "heading":
            found.append([child.tag if child.tag in _TAGS else "p", *_tree(child, depth + 1)])
        else:
            found += _tree(child, depth + 1)
    return [each for each in found if each]


def _timings(entries: Sequence[StoredEvent]) -> list[dict[str, Any]]:
    """For each message, the milliseconds up to each of its events from the one before, waiting included."""
    rows: dict[int, dict[str, Any]] = {}
    last: dict[int, int] = {}
    dispatched: dict[str, int] = {}
    for entry in entries:
        body = entry.as_json()["body"]
        if entry.type == "TurnReceived":
            rows[entry.turn] = {"turn": entry.turn, "trace": trace_id(entry.traceparent), "stages": []}
            last[entry.turn] = entry.at
        turn = body["answers"][-1] if "answers" in body else body.get("of_turn")
        if entry.type == "SkillDispatched":
            dispatched[body["id"]] = turn
        stage = _STAGES.get(entry.type)
        if entry.type == "SkillReplied":
            turn, stage = dispatched.pop(body["dispatch"], None), "skill"
        if stage and turn in rows:
            rows[turn]["stages"].append({"name": stage, "ms": max(0, entry.at - last[turn])})
            last[turn] = entry.at
    return [row for row in rows.values() if row["stages"]]
