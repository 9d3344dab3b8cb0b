"""Cuts an utterance into clauses, and says what each one does."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from unstuck_probe.local.reading.classifier import Classifier
from unstuck_probe.local.reading.errands import errand_in
from unstuck_probe.local.reading.meant import as_meant
from unstuck_probe.local.reading.mentions import Mentions, Piece, Target, spoken
from unstuck_probe.local.reading.phrasebook import Act, expand
from unstuck_probe.local.reading.sources import sources
from unstuck_probe.local.reading.subjects import Subject
from unstuck_probe.local.reading.words import (
    BREAKS,
    LISTS,
    POINTER,
    QUOTE,
    SOURCE,
    TOPIC,
    Phrase,
    Word,
    listed,
    listed_phrases,
    opening,
    split,
)

MOST_CHARACTERS = 1200
MOST_WORDS = 120
MOST_TURNS = 8

NAMINGS = frozenset(phrase for template in LISTS["namings"] for phrase in expand(template))

_JOINTS = listed_phrases("contrasts") | listed_phrases("reasons") | listed_phrases("conditions")
_LEADS = listed_phrases("contrasts") | {("because",), ("since",), ("and",), ("even",)}
_LONGEST_PHRASE = 12
_SURE = {
    Act.TAKE: 0.7,
    Act.FILLER: 1.0,
    Act.THANKS: 0.9,
    Act.PROCEED: 0.5,
    Act.PROBE: 0.6,
    Act.ADMIT: 0.8,
    Act.BACK: 0.7,
    **dict.fromkeys((Act.NONE, Act.DENY, Act.STOP, Act.ASIDE, Act.CHANGED, Act.WITHDRAW), 0.6),
}
"""How sure the classifier must be of an act that closes, ends or permits something. Less sure, it is a doubt."""


@dataclass(frozen=True)
class Clause:
    act: Act
    sure: float
    pieces: tuple[Piece, ...]
    contrasts: bool = False
    """It is set against the rest, with "but" or "though"."""
    asked: bool = False
    """It ends in a question mark."""
    names: bool = False
    """It follows words such as "the real problem is"."""

    @property
    def said(self) -> Phrase:
        """Its own words, with no placeholder."""
        return spoken(self.pieces, keep="")

    @property
    def lines(self) -> list[Target]:
        return [piece.line for piece in self.pieces if piece.line is not None]

    @property
    def words(self) -> list[Word]:
        return [word for piece in self.pieces for word in piece.words]

    def has(self, name: str) -> bool:
        said = self.said
        return any(opening(said[at:], listed_phrases(name), 3) for at in range(len(said)))


@dataclass(frozen=True)
class Utterance:
    texts: Sequence[str]
    clauses: Sequence[Clause]
    whole: bool
    """False where it was too long to read to the end."""

    def doing(self, *acts: Act) -> list[Clause]:
        return [clause for clause in self.clauses if clause.act in acts]

    def quote(self, words: Sequence[Word]) -> str:
        """The person's text from the first of the words to the last that is in the same turn."""
        first = words[0]
        return self.texts[first.turn][first.start : max(word.end for word in words if word.turn == first.turn)]


def parse(texts: Sequence[str], subjects: Sequence[Subject], classifier: Classifier) -> Utterance:
    read = list(enumerate(texts))[-MOST_TURNS:]
    words = [word for turn, text in read for word in _words(text[:MOST_CHARACTERS], turn)]
    whole = len(texts) <= MOST_TURNS and len(words) <= MOST_WORDS and all(len(t) <= MOST_CHARACTERS for t in texts)
    words = as_meant(words[:MOST_WORDS], subjects, classifier)
    pieces = Mentions(words, subjects, classifier.stance_words).pieces()
    clauses = [clause for run, asked in _runs(pieces) for clause in _clauses(run, asked, classifier)]
    if len(clauses) > 1 and clauses[-2].lines and clauses[-1].said in listed_phrases("tags"):
        # "It's the disk, right" asks, and "disk: fine" denies.
        clauses[-1] = replace(clauses[-1], act=Act.DOUBT)
    if clauses and opening([word.text for word in words if word.text not in BREAKS], listed_phrases("sneers")):
        clauses[0] = replace(clauses[0], act=Act.DOUBT)
    return Utterance(texts, _quotations_doubted(_names_carried(clauses), pieces), whole)


def _words(text: str, turn: int) -> Iterator[Word]:
    at = 0
    for start, end in sources(text):
        yield from split(text[at:start], turn, at)
        yield Word(SOURCE, turn, start, end)
        at = end
    yield from split(text[at:], turn, at)
    yield Word("\n", turn, len(text), len(text))


def _contrasts_attached(pieces: list[Piece]) -> list[Piece]:
    """Drops the comma that parts a contrast from its clause: "mind you, it is new", "it is new, though"."""
    texts = (".", *(piece.text for piece in pieces), ".", ".")

    def parts(at: int) -> bool:
        starts = range(max(1, at - 3), at)
        opens = any(texts[start - 1] in BREAKS and texts[start:at] in listed_phrases("contrasts") for start in starts)
        closes = texts[at + 1] in listed("afterthoughts") and texts[at + 2] in BREAKS - {","}
        # With nothing before it to be set against, "the disk, though" has an objection still to come.
        follows = texts[at - 1] not in (POINTER, TOPIC) and not BREAKS.isdisjoint(texts[1:at])
        return texts[at] == "," and (opens or (closes and follows))

    return [piece for at, piece in enumerate(pieces, 1) if not parts(at)]


def _runs(pieces: Sequence[Piece]) -> Iterator[tuple[list[Piece], bool]]:
    """The stretches between punctuation and conjunctions, and whether each ends in a question mark."""
    run: list[Piece] = []
    pieces = _contrasts_attached([piece for piece in pieces if piece.text != QUOTE])
    texts = [piece.text for piece in pieces]
    joined = 0
    for at, piece in enumerate(pieces):
        if piece.text in BREAKS:
            marks = itertools.takewhile(BREAKS.__contains__, texts[at:])
            if run:
                yield run, "?" in marks
            run = []
            continue
        joint = opening(texts[at : at + 3], _JOINTS) if at >= joined else 0
        joined = max(joined, at + joint)
        following = texts[at + 1] if at + 1 < len(texts) else "."
        embedded = piece.text == "if" and bool(run) and run[-1].text in listed("wonderings")
        embedded = embedded or (*(held.text for held in run), piece.text) in NAMINGS
        if (
            run
            and following not in BREAKS
            and not embedded
            and (joint or (piece.text == "and" and following in listed("starters")))
        ):
            yield run, False
            run = []
        run.append(piece)
    if run:
        yield run, False


def _clauses(run: list[Piece], asked: bool, classifier: Classifier) -> Iterator[Clause]:
    texts = tuple(piece.text for piece in run)
    if texts not in classifier.known and opening(texts, listed_phrases("conditions")):
        yield Clause(Act.DOUBT, 1.0, tuple(run))
        return
    contrasts = texts[-1] in listed("contrasts") or bool(opening(texts, listed_phrases("contrasts")))
    if texts not in classifier.known:
        while size := opening([piece.text for piece in run], _LEADS):
            run = run[size:]
        if run and run[-1].text in listed("contrasts"):
            # "It is new though" is whole. "It is the disk but" breaks off before its objection.
            run = run[:-1] if run[-1].text in listed("afterthoughts") else []
    if not run:
        yield Clause(Act.DOUBT if texts != ("and",) else Act.FILLER, 1.0, tuple(Piece(text, ()) for text in texts))
    for labelled in _doubts_extended([_labelled(part, classifier) for part in _parts(run, classifier)]):
        clause = replace(labelled, contrasts=contrasts, asked=asked)
        polite = opening(clause.said, listed_phrases("polite")) and clause.act in (Act.TAKE, Act.STOP, Act.FILLER)
        if asked and not polite and clause.act in (Act.TAKE, Act.FILLER, Act.DENY, Act.NONE, Act.WITHDRAW, Act.ADMIT):
            clause = replace(clause, act=Act.ASK)
        yield clause


def _doubts_extended(clauses: Sequence[Clause]) -> list[Clause]:
    """A doubt governs the verdict that follows it with no pause: "not sure it is the boiler"."""
    joined: list[Clause] = []
    for clause in clauses:
        if joined and joined[-1].act is Act.DOUBT and clause.act in (Act.TAKE, Act.DENY):
            joined[-1] = replace(joined[-1], pieces=joined[-1].pieces + clause.pieces)
        else:
            joined.append(clause)
    return joined


def _parts(run: list[Piece], classifier: Classifier) -> Iterator[list[Piece]]:
    """People leave out commas, so a run is cut where phrases from the files show that a clause ends."""
    while run:
        texts = tuple(piece.text for piece in run)
        sizes = _cover(texts, classifier) or [opening(texts, NAMINGS) or _first_clause(texts, classifier)]
        for size in sizes:
            yield run[:size]
            run = run[size:]


def _cover(texts: Phrase, classifier: Classifier) -> list[int]:
    """The sizes of the fewest known phrases that make up all the words, if any do."""
    covers: dict[int, list[int]] = {0: []}
    for end in range(1, len(texts) + 1):
        starts = range(max(0, end - _LONGEST_PHRASE), end)
        ways = [[*covers[at], end - at] for at in starts if at in covers and texts[at:end] in classifier.known]
        ways = [way for way in ways if len(way) == 1 or _may_part(texts[:end], way, classifier)]
        if ways:
            covers[end] = min(ways, key=len)
    return covers.get(len(texts), [])


def _may_part(texts: Phrase, sizes: list[int], classifier: Classifier) -> bool:
    """No cut parts a line from its verb: not "stop | the disk", "the disk | looks good" or "no way | it is"."""
    before, after = texts[-sizes[-1] - sizes[-2] : -sizes[-1]], texts[-sizes[-1] :]
    refuses = classifier.known[before] is Act.DENY and before[-1] not in ("no", POINTER, TOPIC)
    if refuses and classifier.known[after] is Act.TAKE:
        return False
    if after[0] in (POINTER, TOPIC):
        ended = before[-1] in listed("interjections") | {POINTER, TOPIC}
        return ended or classifier.known[before] in (Act.TAKE, Act.BACK)
    if before[-1] == TOPIC and classifier.known[after] is Act.TAKE:
        return after[0] in listed("starters") | listed("interjections") | {"go"}
    return True


def _first_clause(texts: Phrase, classifier: Classifier) -> int:
    for size in range(min(len(texts) - 1, _LONGEST_PHRASE), 0, -1):
        head, rest = texts[:size], texts[size:]
        if head not in classifier.known:
            continue
        open_ended = classifier.known[head] is Act.DENY and head[-1] not in (POINTER, TOPIC, "it")
        complete = (
            classifier.known[head] not in (Act.ASK, Act.DOUBT) and not open_ended and (size > 2 or POINTER in head)
        )
        if opening(rest, NAMINGS) or (complete and rest[0] in listed("starters") - {"is", "the", "that", "my"}):
            return size
        if classifier.known[head] in (Act.NONE, Act.ASIDE, Act.BACK) and rest[0] in listed("starters") - {"is"}:
            return size
        # "No" also begins a noun: "no sound", "no space left".
        if head in listed_phrases("interjections") and (head[0][0] != "n" or rest[0] in listed("starters")):
            return size if head != ("please",) else len(texts)
    return len(texts)


def _labelled(part: list[Piece], classifier: Classifier) -> Clause:
    masked = tuple(piece.text for piece in part)
    if masked in NAMINGS:
        return Clause(Act.FILLER, 1.0, tuple(part), names=True)
    if masked not in classifier.known and (errand := errand_in(masked)):
        return Clause(errand, 1.0, tuple(part))
    if masked in classifier.known or classifier.stance_words.issuperset(set(masked) - {TOPIC}):
        act, sure = _checked(masked, classifier)
        if TOPIC not in masked or (act is not None and sure >= 0.6):
            return Clause(act or Act.DOUBT, sure, tuple(part))
    # A topic that is not being judged is part of a statement, which is better read in its own words.
    act, sure = _checked(spoken(part), classifier)
    return Clause(act or Act.DOUBT, sure, tuple(part))


def _checked(said: Phrase, classifier: Classifier) -> tuple[Act | None, float]:
    """The classifier's act, unless it is too unsure of it or words are left unexplained."""
    act, sure = classifier.classify(said)
    if sure == 1:
        return act, sure
    if act is Act.TAKE and not classifier.reads_as_take(said, sure):
        if not opening(said, listed_phrases("urgings")):
            return None, sure
        act = Act.PROCEED
    if act is Act.PROCEED and not classifier.urging_words.issuperset(said):
        act = Act.REQUEST
    reports = said[0] in listed("subjects") and not opening(said, listed_phrases("urgings"))
    if act in (Act.REQUEST, Act.PROCEED) and reports:
        return Act.CHAT, sure
    if act is Act.FORBID and listed("negations").isdisjoint(said):
        return Act.SYMPTOM, sure
    if act is Act.STOP and sure < 0.8 and listed("leavings").isdisjoint(said):
        return None, sure
    if act is Act.PROBE and "probe" not in said:
        return None, sure
    if act in (Act.SYMPTOM, Act.UNEASE) and sure < 0.6 and said[0] in listed("questions"):
        return Act.ASK, sure
    return act if sure >= _SURE.get(act, 0) else None, sure


def _names_carried(clauses: Sequence[Clause]) -> list[Clause]:
    """Words such as "the real problem is" say nothing themselves: they mark the clause after them."""
    marked = [False, *(clause.names for clause in clauses)]
    return [replace(clause, names=mark) for clause, mark in zip(clauses, marked, strict=False) if not clause.names]


def _quotations_doubted(clauses: Sequence[Clause], pieces: Sequence[Piece]) -> list[Clause]:
    """A verdict in quotation marks may be someone else's. A line's name in them is only its name."""
    marks = [word for piece in pieces for word in piece.words if word.text == QUOTE]
    spans = list(zip(marks[::2], marks[1::2], strict=False))

    def quoted(clause: Clause) -> bool:
        words = [piece.words[0] for piece in clause.pieces if piece.line is None and piece.words]
        return any(a.turn == word.turn and a.start < word.start < b.start for word in words for a, b in spans)

    return [replace(c, act=Act.DOUBT) if c.act in (Act.TAKE, Act.NONE, Act.STOP) and quoted(c) else c for c in clauses]
