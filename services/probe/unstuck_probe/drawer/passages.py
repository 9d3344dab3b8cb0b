"""A turn cut into sentences and clauses, each an exact stretch of its text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from unstuck_probe.drawer import english

_MAX_SENTENCES = 16
_MAX_CHARACTERS = 400
_MAX_READ = 2 << 20
_ALARM_BONUS = 4

_INVOCATION = re.compile(r"\s*/probe\b[:,]?", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bmr)(?<!\bdr)[.!?…][\"”’')]?(?=\s)", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*•>]|\(?\d{1,2}[.)])\s+")
_STAMP = r"\d{4}-\d\d-\d\d(?:T[\d:.,+Z-]+)?|(?:[A-Z][a-z]{2} +\d{1,2} )?\d\d:\d\d:\d\d[\d.,Z]*"
_LEVEL = r"TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL"
_LOG_PREFIX = re.compile(rf"(?:\d+: )?(?:\[?(?:{_STAMP}|{_LEVEL})\b\]?[\s:|-]*)+")
_LINE_NUMBER = re.compile(r"(?:\d+: )?")
_JOINT = r"(?:and|but|also|plus|then|though|although|however|meanwhile|besides|oh|btw|on top of that|as well as)"
_CLAUSE_BREAK = re.compile(
    rf"(?:[,;:]\s|,(?=[a-z])|\s[-–&+/]\s|—|\s(?={_JOINT}[\s,]))\s*(?:{_JOINT}[\s,]+)*", re.IGNORECASE
)
_LEADING_JOINT = re.compile(rf"(?:{_JOINT}[\s,]+)*", re.IGNORECASE)


@dataclass(frozen=True)
class Sentence:
    text: str
    said: str
    """The text without a log's line number, time and level."""
    logged: bool

    @property
    def alarming(self) -> bool:
        return any(
            word in english.ALARMING or word.endswith(("error", "exception")) for word in english.words(self.text)
        )


def sentences(text: str, familiarity: Callable[[str], float], *, evidence: bool) -> list[Sentence]:
    """A turn's distinct sentences, in order. Of a long turn, only those whose words make them worth encoding."""
    invocation = _INVOCATION.match(text)
    distinct: dict[str, Sentence] = {}
    for line in _LINE.findall(text, invocation.end() if invocation else 0, _MAX_READ):
        for sentence in _of_line(line.strip(), evidence):
            if shape := re.sub(r"\b[^\W\d]*\d\w*", "0", sentence.said).strip(" .,:;!?"):
                distinct.setdefault(shape, sentence)
    found = list(distinct.values())
    if len(found) <= _MAX_SENTENCES:
        return found
    promising = sorted(found, key=lambda one: familiarity(one.said) + _ALARM_BONUS * one.alarming, reverse=True)
    kept = set(promising[:_MAX_SENTENCES])
    return [sentence for sentence in found if sentence in kept]


def clauses(sentence: str) -> list[slice]:
    """Where each clause lies, without the words that join it to the last."""
    start, found = _after(_LEADING_JOINT, sentence), []
    for joint in _CLAUSE_BREAK.finditer(sentence, start):
        found.append(slice(start, joint.start()))
        start = joint.end()
    return [clause for clause in (*found, slice(start, len(sentence))) if sentence[clause].strip()]


def _of_line(line: str, evidence: bool) -> Iterator[Sentence]:
    if evidence or _LOG_PREFIX.match(line):
        for piece in _bounded(line):
            yield Sentence(piece, piece[_after(_LOG_PREFIX, piece) or _after(_LINE_NUMBER, piece) :], logged=True)
        return
    start = _after(_BULLET, line)
    for end in (*(found.end() for found in _SENTENCE_END.finditer(line, start)), len(line)):
        for piece in _bounded(line[start:end]):
            yield Sentence(piece, piece, logged=False)
        start = end


def _bounded(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _MAX_CHARACTERS
        if end < len(text):
            earliest = start + _MAX_CHARACTERS // 2
            end = text.rfind(". ", earliest, end) + 1 or text.rfind(" ", earliest, end) + 1 or end
        yield text[start:end].strip()
        start = end


def _after(prefix: re.Pattern[str], text: str) -> int:
    found = prefix.match(text)
    return found.end() if found else 0
