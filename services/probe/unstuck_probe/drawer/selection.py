"""Which skills get a line: one for a clear match, and more as the evidence is weaker or closer."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unstuck.contract.values.skills import SkillEntry
from unstuck_probe.drawer.index import Match
from unstuck_probe.drawer.symptoms import Passage

_PER_WORDS = 0.08
"""More words dilute a score. This much is allowed for each e-fold increase."""
_FEW, _MANY = 12, 60
_LINES_IN_DOUBT = 3
_SAME_SYMPTOM = 0.8
"""A passage is no new symptom if a skill already found scores this share of its best."""
_MAX_JOINED = 8


@dataclass(frozen=True)
class Calibration:
    """`python -m training.calibrate` shows how these trade one aim against another."""

    floor: tuple[float, float] = (0.22, 0.203)
    """Below this support, nothing fits. Each pair is for few skills and for many, and other sizes lie between."""
    firm: tuple[float, float] = (0.33, 0.4)
    """From this support, a match may have one line to itself."""
    separate: tuple[float, float] = (0.31, 0.6)
    """From this support, a part of what was said is a symptom of its own. Among many, more parts fit by chance."""
    per_example: tuple[float, float] = (0.0, 0.009)
    """Examples give chance more to match, so each of a skill's first five raises the floor by this."""
    margin: tuple[float, float] = (0.11, 0.21)
    """A skill gets a line beside the best if it scores within this of it. Among many, near misses are commoner."""
    fourth: tuple[float, float] = (-0.1, 0.19)
    """The same for a fourth line. Among few skills it is nearly always wrong, so there the margin is below zero."""


class Said(NamedTuple):
    turn: int
    passage: Passage


@dataclass(frozen=True)
class Symptom:
    said: tuple[Said, ...]
    scores: Mapping[str, float]
    """By skill, best first."""
    support: float

    @property
    def best(self) -> str:
        return next(iter(self.scores))


@dataclass(frozen=True)
class Selector:
    match: Callable[[str], Match]
    skills: Mapping[str, SkillEntry]
    calibration: Calibration

    def symptoms(self, together: Sequence[Said], apart: Sequence[Said]) -> list[Symptom]:
        """`together` is what the person said, in order, and is one symptom unless its parts are plainly several."""
        parts = [self._alone(Said(it.turn, part)) for it in together for part in it.passage.walk()]
        found = self._distinct(parts, [])
        if together:
            whole = self._joined(together[-_MAX_JOINED:], parts)
            refined = self.match(_text(whole.said)).score >= max(it.scores[it.best] for it in parts)
            if (len(found) < 2 or refined) and self._fits(whole):
                found = [whole]
            elif self._fits(whole):
                found.append(whole)  # Its parts may have been one matter after all.
        others = [self._alone(Said(it.turn, part)) for it in apart for part in it.passage.walk()]
        best = max(others, key=lambda it: it.support, default=None)
        if best and self.is_firm(best.support):  # Beside a plain log line, "see the log" is no symptom of its own.
            found = [it for it in found if self.is_firm(it.support)]
        found = self._distinct(others, found)
        return found or ([best] if best and self._fits(best) else [])

    def readings(self, symptom: Symptom) -> list[str]:
        close, very_close = (
            sum(score >= symptom.scores[symptom.best] - self._for_size(margin) for score in symptom.scores.values())
            for margin in (self.calibration.margin, self.calibration.fourth)
        )
        count = min(close, _LINES_IN_DOUBT) if self.is_firm(symptom.support) else _LINES_IN_DOUBT
        return list(symptom.scores)[: max(count, very_close)]

    def is_firm(self, support: float) -> bool:
        return support >= self._for_size(self.calibration.firm)

    def stands_alone(self, symptom: Symptom, skill: str) -> bool:
        """It would get a line even if it were the best match."""
        return self._fits(self._symptom(symptom.said, {skill: symptom.scores[skill]}))

    def _fits(self, symptom: Symptom) -> bool:
        examples = min(len(self.skills[symptom.best].examples), 5) * self._for_size(self.calibration.per_example)
        return symptom.support >= self._for_size(self.calibration.floor) + examples

    def _for_size(self, pair: tuple[float, float]) -> float:
        crowding = min(math.log(max(len(self.skills), _FEW) / _FEW, _MANY / _FEW), 1)
        return pair[0] + (pair[1] - pair[0]) * crowding

    def _alone(self, said: Said) -> Symptom:
        return self._symptom((said,), said.passage.match.scores)

    def _joined(self, said: Sequence[Said], parts: Sequence[Symptom]) -> Symptom:
        """Each skill scores between its match with all the words and its match with the most telling of them."""
        whole = self.match(_text(said)).scores
        scores = {
            skill: (2 * score + max(score, *(it.scores.get(skill, 0) for it in parts))) / 3
            for skill, score in whole.items()
        }
        return self._symptom(tuple(said), dict(sorted(scores.items(), key=lambda item: -item[1])))

    def _symptom(self, said: tuple[Said, ...], scores: Mapping[str, float]) -> Symptom:
        allowance = _PER_WORDS * math.log(min(max(len(_text(said).split()), 8), 30) / 8)
        return Symptom(said, scores, next(iter(scores.values())) + allowance)

    def _distinct(self, candidates: Sequence[Symptom], found: Sequence[Symptom]) -> list[Symptom]:
        kept, least = list(found), self._for_size(self.calibration.separate)
        for each in sorted((it for it in candidates if it.support >= least), key=lambda it: -it.scores[it.best]):
            own = set(each.said[0].passage.walk())
            overlaps = any(own & set(said.passage.walk()) for it in kept for said in it.said)
            explained = any(each.scores.get(it.best, 0) >= _SAME_SYMPTOM * each.scores[each.best] for it in kept)
            kept += [] if overlaps or explained else [each]
        return kept


def _text(said: Sequence[Said]) -> str:
    return " ".join(it.passage.quote for it in said)
