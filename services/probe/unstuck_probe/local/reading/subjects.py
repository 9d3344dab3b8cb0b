"""What each shown line is about, and which line some words describe."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from unstuck.contract.rounds import Line
from unstuck.contract.skills import SkillEntry
from unstuck_probe.local.reading.classifier import meaning
from unstuck_probe.local.reading.words import Phrase, listed, plain, slips, stem

_LONGEST = 1200
_MARGIN = 0.1


class Subject:
    """A line's words: those that name it, and those that only bear on it."""

    def __init__(self, line: Line, skill: SkillEntry | None) -> None:
        self._situation, self._rules_out = line.situation[:_LONGEST], line.rules_out[:_LONGEST]
        self.name = plain(line.skill or "")
        self.situation = plain(self._situation)
        self._about = [ground.quote[:_LONGEST] for ground in line.grounds[:2]]
        self._about += [skill.description[:_LONGEST]] if skill else []
        self._sentences = [part for text in (self._situation, *self._about[::-1]) for part in _sentences(text)][:6]
        examples = [example[:200] for example in skill.examples[:8]] if skill else []
        texts = [self.name, self.situation, *map(plain, self._about + examples)]
        self.naming = _stems(self.name + self.situation)
        self.bearing = _stems(itertools.chain(*texts))
        self.ruling_out = _stems(plain(self._rules_out)) - self.bearing
        self.ruled_out_by_absence = "no" in plain(self._rules_out) or "nothing" in plain(self._rules_out)
        """The condition denies the symptoms in their own words, so a symptom resembles it without meeting it."""
        self.remedy = _stems(plain(skill.description[:_LONGEST])[:1] if skill else ()) - self.naming
        """The verb that the skill's description opens with."""
        self.amiss = _stems(word for text in texts for word in _asserted(text)) - self.remedy
        """The words that tell of the trouble: not the skill's remedy, nor what the line says fails to happen."""
        unhedged = ([stem(word) for word in text if word not in ("may", "might")] for text in texts)
        self.pairs = {pair for text in unhedged for pair in itertools.pairwise(text)}
        self.words = frozenset(itertools.chain(*texts))

    @cached_property
    def slips(self) -> dict[str, str]:
        return dict(slips(self.name + self.situation))

    def named_by(self, words: Phrase) -> float:
        return _likeness(words, [self._situation, " ".join(self.name)])

    def described_by(self, words: Phrase) -> float:
        return max(self.named_by(words), _likeness(words, self._about + self._sentences))

    def ruled_out_by(self, words: Phrase) -> float:
        return _likeness(words, [self._rules_out])


subject_of = lru_cache(maxsize=256)(Subject)


def described(words: Phrase, subjects: Sequence[Subject]) -> int | None:
    """The one line that the words describe, by the words that they share with it and by meaning."""
    stems = _stems(words)
    if not stems or not subjects:
        return None
    own = [
        stems & subject.naming.difference(*(other.bearing for other in subjects if other is not subject))
        for subject in subjects
    ]
    most, next_most = sorted([*map(len, own), 0], reverse=True)[:2]
    # "The disk and VPN one" names two lines. In a long description, a stray shared word does not.
    if next_most and most < 2 * next_most and (len(stems) <= 2 or most + next_most > len(stems) / 2):
        return None
    shares = [(len(stems & s.naming) + len(stems & s.bearing)) / (2 * len(stems)) for s in subjects]
    scores = [subject.described_by(words) + 0.5 * share for subject, share in zip(subjects, shares, strict=True)]
    best, runner_up = sorted([*scores, 0.0], reverse=True)[:2]
    line = scores.index(best) if best in scores else 0
    enough = best >= (0.42 if shares[line] else 0.33) and best - runner_up >= _MARGIN
    # One shared word does not outweigh the rest: "losing goods" is not "losing its connection".
    outweighed = len(stems & subjects[line].bearing) == 1 < len(stems) and any(
        other.described_by(words) > subjects[line].described_by(words) + _MARGIN / 2 for other in subjects
    )
    return line if enough and not outweighed and (own[line] or not most) else None


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(stem(word) for word in words if word not in listed("grammar") and word not in listed("negations"))


def _sentences(text: str) -> list[str]:
    parts = [part for part in text.split(". ") if part.count(" ") > 2]
    return parts if len(parts) > 1 else []


def _asserted(words: Phrase) -> list[str]:
    return [word for at, word in enumerate(words) if listed("negations").isdisjoint(words[max(0, at - 1) : at])]


def _likeness(words: Phrase, texts: Iterable[str]) -> float:
    said = meaning(" ".join(words))
    return max(float(said @ meaning(text)) for text in texts if text)
