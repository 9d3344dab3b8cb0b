"""What one turn supports: a skill for each symptom in it, their close rivals, and what it denies."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from unstuck.contract.values.rounds import MAX_LINES
from unstuck_probe.drawer import english, passages
from unstuck_probe.drawer.index import Match, SkillIndex

_FLOOR_AMONG_FEW, _FLOOR_AMONG_MANY = 0.22, 0.19
_FLOOR_PER_EXAMPLE = 0.013
"""Examples give chance more to match, so a skill that has them must score higher. Five count at most."""
_FURTHER_AMONG_FEW, _FURTHER_AMONG_MANY = 0.07, 0.28
"""What a part of a turn must score above the floor, to get a line beside the turn's best."""
_QUIET_LOG_LINE = 0.45
_EXPLAINED = 0.8
"""A passage is no new symptom if a skill already found scores this share of its best."""
_RIVAL_AMONG_FEW, _RIVAL_FLOOR_AMONG_FEW = 0.25, 0.27
_MARGIN, _MARGIN_SHARE, _MARGIN_PER_EXAMPLE = 0.13, 0.09, 0.004
"""A rival scores within this margin, plus this share, of the best. Among few skills it must come much closer."""
_FEW, _MANY = 12, 60
_IDLE, _IDLE_IF_VAGUE, _IDLE_LEAD = 0.72, 0.5, 0.12
_NAMED_IN_UNEASE = 0.48
"""“Something is off with X” is a symptom only where X is this plainly one skill's subject."""
_WORDLESS = 0.4
_MAX_PARTS = 32
_PLAIN_DENIAL = 0.35
_MAX_QUOTES = 2


@dataclass(frozen=True)
class Finding:
    skill: str
    score: float
    quotes: tuple[str, ...]
    leads: bool
    """It is the best reading of some symptom, and not only a rival to it."""
    firm: bool
    """It would deserve a line beside a better symptom."""


@dataclass(frozen=True)
class Findings:
    supported: tuple[Finding, ...] = ()
    denied: Mapping[str, float] = field(default_factory=dict)
    said: tuple[str, ...] = ()
    """The passages that say anything, whether or not a skill fits them."""

    def denies(self, skill: str, score: float = 0) -> bool:
        """Whether the turn plainly denies the skill, and about as strongly as `score` supports it."""
        return self.denied.get(skill, -1) >= max(_EXPLAINED * score, _PLAIN_DENIAL)


@dataclass(frozen=True, eq=False)
class _Passage:
    quote: str
    match: Match
    parts: tuple["_Passage", ...] = ()

    def walk(self) -> Iterator["_Passage"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class SymptomFinder:
    def __init__(self, index: SkillIndex) -> None:
        self._index = index
        self._match = lru_cache(maxsize=2048)(index.match)
        self.find = lru_cache(maxsize=1024)(self._find)
        # The more skills there are, the likelier that the best match is chance, or a neighbour of the right skill.
        self._crowding = min(1, math.log(max(len(index.skills), _FEW) / _FEW, _MANY / _FEW))

    def _find(self, text: str, evidence: bool) -> Findings:
        spoken: list[_Passage] = []
        logged: list[_Passage] = []
        denied: dict[str, float] = {}
        sentences = passages.sentences(text, self._index.familiarity, evidence=evidence)
        for sentence in sentences:
            if sentence.logged:
                logged += self._log_line(sentence)
            else:
                spoken += self._affirmed(sentence.text, denied, _MAX_PARTS // len(sentences))
        if len(spoken) > 1:
            joined = " ".join(passage.quote for passage in spoken)
            spoken = [_Passage("", self._match(joined), tuple(spoken))]
        denials = Findings(denied=denied)
        return Findings(
            supported=tuple(
                one for one in self._chosen([*spoken, *logged]) if not denials.denies(one.skill, one.score)
            ),
            denied=denied,
            said=tuple(one.quote for root in (*spoken, *logged) for one in ([root] if root.quote else root.parts)),
        )

    def _log_line(self, line: passages.Sentence) -> list[_Passage]:
        if not english.content(line.said) or _denial(line.said):
            return []
        match = self._match(line.said)
        return [_Passage(line.text, match)] if line.alarming or match.score >= _QUIET_LOG_LINE else []

    def _affirmed(self, sentence: str, denied: dict[str, float], budget: int) -> Iterator[_Passage]:
        """The stretches of a sentence that are left when its denials and its idle clauses are taken out."""
        clauses = passages.clauses(sentence)
        denials = [clause for clause in clauses if _denial(sentence[clause])]
        for clause in denials[:budget]:
            match = self._match(sentence[clause])
            denied[match.best] = max(match.score, denied.get(match.best, 0))
        weighed = [clause for clause in clauses if english.content(sentence[clause])][:budget]

        def dropped(clause: slice) -> bool:
            text = sentence[clause]
            return clause in denials or _vague(text) or (clause in weighed and self._idle(text))

        for gone, group in groupby(clauses, dropped):
            run = list(group)
            quote = sentence[run[0].start : run[-1].stop].strip()
            if gone or self._idle(quote):
                continue
            if len(run) == 1:
                yield self._divided(quote, budget // len(clauses))
                continue
            parts = [sentence[clause].strip() for clause in run if clause in weighed]
            symptoms = [part for part in parts if not english.CONTRAST.search(" ".join(english.words(part)))]
            share = budget // len(clauses)
            yield _Passage(quote, self._match(quote), tuple(self._divided(part, share) for part in symptoms))

    def _divided(self, text: str, budget: int) -> _Passage:
        """A clause, cut again wherever it runs from one symptom into another with no word or mark between them."""
        match = self._match(text)
        if match.turning_point is None or budget < 2:
            return _Passage(text, match)
        halves = text[: match.turning_point].strip(), text[match.turning_point :]
        telling = [half for half in halves if english.content(half) and not _denial(half) and not self._idle(half)]
        if len(telling) < 2:
            return _Passage(text, match)
        return _Passage(text, match, tuple(self._divided(half, budget // 4) for half in telling))

    def _idle(self, text: str) -> bool:
        match = self._match(text)
        named = len(english.content(text))
        if named <= 1 and english.MISGIVING.search(" ".join(english.words(text))):
            return match.score < _NAMED_IN_UNEASE
        if named == 0 and match.score < _WORDLESS * self._between(1, 0.5):
            return True
        vague = named == 0 or (named == 1 and not english.VAGUE.isdisjoint(english.words(text)))
        return match.idleness >= max(_IDLE_IF_VAGUE if vague else _IDLE, match.score + _IDLE_LEAD)

    def _chosen(self, roots: Sequence[_Passage]) -> list[Finding]:
        """Explains the passages with as few skills as will do, best supported first, then adds the close rivals."""
        every = [passage for root in roots for passage in root.walk()]
        leads: dict[str, _Passage] = {}
        for passage in sorted(every, key=lambda passage: -passage.match.score):
            match = passage.match
            whole = not leads and any(passage is root or (not root.quote and passage in root.parts) for root in roots)
            if self._clears(match.best, match.score, firmly=not whole) and not any(
                match.scores.get(skill, -1) >= _EXPLAINED * match.score for skill in leads
            ):
                leads[match.best] = passage
        sources = [root for root in roots if any(lead in root.walk() for lead in leads.values())]
        rivals: dict[str, _Passage] = {}
        # Among few skills, a blend of several symptoms only drifts towards a skill that fits none of them.
        for passage in (*(sources if self._crowding > 0.5 else ()), *leads.values()):
            best = passage.match.score
            margin = _MARGIN + _MARGIN_SHARE * best + _MARGIN_PER_EXAMPLE * self._examples(passage.match.best)
            least = max(best - margin * self._between(_RIVAL_AMONG_FEW, 1), self._between(_RIVAL_FLOOR_AMONG_FEW, 0))
            for skill, score in list(passage.match.scores.items())[:MAX_LINES]:
                if skill not in leads and score >= least:
                    rivals.setdefault(skill, passage)
        return [
            Finding(
                skill=skill,
                score=passage.match.scores[skill],
                quotes=_quotes(skill, sources, leads) or _quotes(skill, [passage], {}),
                leads=skill in leads,
                firm=self._clears(passage.match.best, passage.match.score, firmly=True),
            )
            for skill, passage in (leads | rivals).items()
        ]

    def _clears(self, skill: str, score: float, *, firmly: bool) -> bool:
        floor = self._between(_FLOOR_AMONG_FEW, _FLOOR_AMONG_MANY + _FLOOR_PER_EXAMPLE * self._examples(skill))
        return score >= floor + firmly * self._between(_FURTHER_AMONG_FEW, _FURTHER_AMONG_MANY)

    def _examples(self, skill: str) -> int:
        return min(len(self._index.skills[skill].examples), 5)

    def _between(self, among_few: float, among_many: float) -> float:
        return among_few + (among_many - among_few) * self._crowding


def _denial(clause: str) -> bool:
    return not clause.endswith("?") and bool(english.DENIAL.search(" ".join(english.words(clause))))


def _vague(clause: str) -> bool:
    return not english.content(clause) and not english.VAGUE.isdisjoint(english.words(clause))


def _quotes(skill: str, among: Sequence[_Passage], leads: Mapping[str, _Passage]) -> tuple[str, ...]:
    """The passages that support a skill best, each as whole as it can be without taking in another's symptom."""
    others = set(leads) - {skill} if skill in leads else set()

    def own(passage: _Passage) -> Iterator[_Passage]:
        mixed = any(part.match.best in others for part in passage.walk())
        if passage.quote and not (
            mixed and any(part.match.best == skill for one in passage.parts for part in one.walk())
        ):
            yield passage
        else:
            for part in passage.parts:
                yield from own(part)

    scored = [(one.match.scores.get(skill, 0), one.quote) for passage in among for one in own(passage)]
    best = sorted(scored, reverse=True)[:_MAX_QUOTES]
    return tuple(
        dict.fromkeys(one[1] for one in scored if one in best and one[0] >= min(best[0][0], _EXPLAINED * best[0][0]))
    )
