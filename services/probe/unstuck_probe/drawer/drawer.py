"""Draws a round's lines from a conversation and a catalog."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cachetools import LRUCache

from unstuck.contract.rules.quoting import own_words
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import DraftLine, Drawing
from unstuck.contract.values.rounds import MAX_LINES, Ground
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.turns import Kind, Origin, Turn
from unstuck.text.wording import Wording
from unstuck_probe.drawer.derived import LineText, line_texts
from unstuck_probe.drawer.index import SkillIndex
from unstuck_probe.drawer.symptoms import Finding, Findings, SymptomFinder
from unstuck_probe.drawer.vector_cache import VectorCache

_KEPT_VERSIONS = 4
_LOOK_BACK = 200
_OWN_TURNS, _OTHER_TURNS = 8, 12
_MAX_GROUNDS = 3
_SHORTLIST_PASSAGES = 8
_NEW_SYMPTOM = 0.26
"""What the latest turn must score, to add a line beside well supported ones."""

_TurnFindings = Sequence[tuple[Turn, Findings]]


@dataclass(frozen=True)
class _Prepared:
    index: SkillIndex
    finder: SymptomFinder
    texts: dict[str, LineText]


class _Version:
    """One catalog version, with a lock of its own so that building it holds up no other."""

    def __init__(self) -> None:
        self.building = threading.Lock()
        self.prepared: _Prepared | None = None


class Drawer:
    """Synchronous, and safe to call from several threads."""

    def __init__(self, wording: Wording, *, cache: Path | None = None) -> None:
        self._wording = wording
        self._cache = VectorCache(cache)
        self._versions = LRUCache[str, _Version](_KEPT_VERSIONS)
        self._lock = threading.Lock()

    def prepare(self, catalog: Catalog) -> None:
        """Builds the catalog's index now, which the first drawing would otherwise wait for."""
        self._prepared(catalog)

    def draw(self, judge_input: JudgeInput) -> Drawing:
        prepared = self._prepared(judge_input.catalog)
        lines = []
        for skill, grounds in islice(_supported(judge_input, prepared.finder).items(), MAX_LINES):
            text = prepared.texts[skill]
            lines.append(
                DraftLine(
                    situation=text.situation, grounds=grounds, rules_out=text.rules_out, skill=skill, end=text.end
                )
            )
        return Drawing(lines=tuple(lines))

    def shortlist(self, judge_input: JudgeInput, limit: int) -> list[SkillEntry]:
        """The skills for another judge to choose from: those that would be drawn, then the nearest others."""
        prepared = self._prepared(judge_input.catalog)
        read = [one for turns in _windows(judge_input) for one in _read(judge_input, turns, prepared.finder)]
        said = [passage for _, findings in read for passage in findings.said][:_SHORTLIST_PASSAGES]
        names = dict.fromkeys([*_supported(judge_input, prepared.finder), *prepared.index.nearest(said, limit)])
        return [judge_input.catalog.candidates[name] for name in islice(names, limit)]

    def confusable(self, catalog: Catalog) -> list[tuple[str, str]]:
        """Pairs of skills, by name, that it cannot tell apart. The closest come first."""
        return self._prepared(catalog).index.confusable()

    def _prepared(self, catalog: Catalog) -> _Prepared:
        with self._lock:
            version = self._versions.setdefault(catalog.version, _Version())
        with version.building:
            if version.prepared is None:
                index = SkillIndex(catalog, self._cache)
                texts = line_texts(catalog.candidates.values(), self._wording)
                version.prepared = _Prepared(index, SymptomFinder(index), texts)
            return version.prepared


def _supported(judge_input: JudgeInput, finder: SymptomFinder) -> dict[str, tuple[Ground, ...]]:
    """Each supported skill with its grounds, in the order in which they get a line."""
    for turns in _windows(judge_input):
        if supported := _ranked(judge_input, _read(judge_input, turns, finder)):
            return supported
    return {}


def _windows(judge_input: JudgeInput) -> Iterator[list[Turn]]:
    """The turns to read, newest first: those since the last recognition, and then those before it."""
    if not judge_input.catalog.candidates:
        return
    for start, stop in (
        (judge_input.since, len(judge_input.turns)),
        (0, min(judge_input.since, len(judge_input.turns))),
    ):
        recent = (judge_input.turns[number] for number in reversed(range(max(start, stop - _LOOK_BACK), stop)))
        usable = [turn for turn in recent if turn.origin.may_ground and turn.turn not in judge_input.about_lines]
        own = [turn for turn in usable if turn.origin is Origin.PERSON][:_OWN_TURNS]
        others = [turn for turn in usable if turn.origin is not Origin.PERSON][:_OTHER_TURNS]
        yield sorted(own + others, key=lambda turn: -turn.turn)


def _read(judge_input: JudgeInput, turns: Sequence[Turn], finder: SymptomFinder) -> _TurnFindings:
    return [(turn, finder.find(own_words(turn, judge_input.turns), turn.kind is Kind.EVIDENCE)) for turn in turns]


def _ranked(judge_input: JudgeInput, read: _TurnFindings) -> dict[str, tuple[Ground, ...]]:
    """New symptoms come first, then older ones, then lines already shown, then rivals."""

    def stands(skill: str, turn: int) -> bool:
        set_aside = any(aside.skill == skill and turn <= aside.turn for aside in judge_input.set_aside)
        denials = (found for later, found in read if later.turn > turn and later.origin is Origin.PERSON)
        return not set_aside and not any(found.denies(skill) for found in denials)

    found = [(turn, one) for turn, findings in read for one in findings.supported]
    if any(one.firm for _, one in found):
        found = [
            (turn, one) for turn, one in found if one.firm or (turn in judge_input.latest and one.score >= _NEW_SYMPTOM)
        ]
    found = [(turn, one) for turn, one in found if stands(one.skill, turn.turn)]

    shown: dict[str, list[Ground]] = {}
    for line in judge_input.round.lines if judge_input.round else ():
        if line.skill is not None and line.skill in judge_input.catalog.candidates:
            shown[line.skill] = [ground for ground in line.grounds if stands(line.skill, ground.turn)]
    shown = {skill: grounds for skill, grounds in shown.items() if grounds}

    def precedence(item: tuple[Turn, Finding]) -> tuple[bool, bool, bool]:
        turn, finding = item
        new = judge_input.round is None or turn.turn > judge_input.round.turn
        return not new, turn.origin is not Origin.PERSON, finding.skill not in shown

    found.sort(key=precedence)
    order = [*(one.skill for _, one in found if one.leads), *shown, *(one.skill for _, one in found)]
    ranked = {}
    for skill in dict.fromkeys(order):
        own = [(turn, one) for turn, one in found if one.skill == skill]
        leading = [(turn, one) for turn, one in own if one.leads] or own
        grounds = [Ground(turn=turn.turn, quote=quote) for turn, one in leading for quote in one.quotes]
        distinct = {ground.quote: ground for ground in (*grounds, *shown.get(skill, ()))}
        ranked[skill] = tuple(sorted(islice(distinct.values(), _MAX_GROUNDS), key=lambda ground: ground.turn))
    return ranked
