"""Finds where words refer to a line, and puts one placeholder in their place."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from unstuck_probe.local.reading.subjects import Subject, described
from unstuck_probe.local.reading.words import (
    BREAKS,
    LISTS,
    POINTER,
    QUOTE,
    TOPIC,
    Phrase,
    Word,
    listed,
    listed_phrases,
    opening,
    stem,
)

_POSITIONS = {tuple(name.split("_")): at for at, names in LISTS["positions"].items() for name in names.split()}
_NUMBERS = {name: at for at, names in LISTS["numbers"].items() for name in names.split()}
_LONGEST = 20


class Vague(Enum):
    OTHER = auto()
    """"The other one", which the rest of the utterance may settle."""
    UNKNOWN = auto()
    """A position that was not shown, or words that fit no one line."""


Target = int | Vague


@dataclass(frozen=True)
class Piece:
    """A word, or a placeholder with the words that it stands for."""

    text: str
    words: tuple[Word, ...]
    line: Target | None = None


@dataclass(frozen=True)
class _Mention:
    end: int
    line: Target
    kind: str = POINTER


class Mentions:
    def __init__(self, words: Sequence[Word], subjects: Sequence[Subject], stance_words: frozenset[str]) -> None:
        self._words, self._subjects, self._stance = words, subjects, stance_words
        self._text = tuple(word.text for word in words)

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        at = 0
        while at < len(self._text):
            found = self._mention(at) if self._subjects and self._at(at) else None
            end = found.end if found else at + 1
            words = tuple(self._words[at:end])
            pieces.append(Piece(found.kind, words, found.line) if found else Piece(self._text[at], words))
            at = end
        return pieces

    def _mention(self, at: int) -> _Mention | None:
        finders = (self._verbatim, self._position, self._number, self._labelled, self._description, self._topic)
        return next(filter(None, (find(at) for find in finders)), None)

    def _at(self, at: int) -> str:
        """The word there, or nothing at a clause's edge."""
        return self._text[at] if 0 <= at < len(self._text) and self._text[at] not in BREAKS else ""

    def _past(self, at: int, *lists: str) -> int:
        return at + any(self._at(at) in listed(name) for name in lists)

    def _is_content(self, at: int) -> bool:
        word = self._at(at)
        if not word.isalnum() or word in listed("grammar") or word in listed("negations"):
            return False
        # After a determiner, a word of a skill's name is a noun: "the match", not "they match".
        named = self._at(at - 1) in listed("determiners") - {"that", "this"}
        return word not in self._stance or (named and any(word in subject.name for subject in self._subjects))

    def _is_quoted_from_line(self, at: int) -> bool:
        """A stance word is part of a mention where a line has it beside the same neighbour: "no space left"."""
        before, word, after = (stem(self._at(place)) for place in (at - 1, at, at + 1))
        pairs = {(word, after)} if self._is_content(at + 1) else set()
        if self._is_content(at - 1) and self._at(at) not in (listed("negations") | listed("grammar")) - listed(
            "particles"
        ):
            pairs.add((before, word))
        hedged = self._at(at) in listed("grammar") - listed("glue") - listed("relatives") - listed("particles")
        return not hedged and any(pairs & subject.pairs for subject in self._subjects)

    def _verbatim(self, at: int) -> _Mention | None:
        """A line's whole situation, pasted."""
        for line, subject in enumerate(self._subjects):
            end = at + len(subject.situation)
            if len(subject.situation) > 2 and self._text[at:end] == subject.situation:
                return _Mention(end, line)
        return None

    def _position(self, at: int) -> _Mention | None:
        """ "The second one", "top option", "the latter"; not "a second" or "the last time"."""
        start = at + (self._at(at) in ("the", "your", "that"))
        if self._at(start) in listed("heads") and self._at(start + 1) in ("at", "on", "in"):
            start += 2 + (self._at(start + 2) == "the")
        start += self._at(start) == "very"
        size = opening(self._text[start : start + 4], _POSITIONS)
        if not size or self._at(at - 1) in ("a", "one", "at"):
            return None
        after = start + size
        end = after + 1 if self._at(after) == "1" else self._past(after, "heads")
        if end == after and (self._is_content(end) or not (start > at or self._stands_alone(at, end))):
            return None
        end += opening(self._text[end : end + 4], listed_phrases("position_tails"))
        return _Mention(end, self._place(_POSITIONS[self._text[start:after]]))

    def _number(self, at: int) -> _Mention | None:
        """ "#2", "option two", or a number that is the whole answer."""
        start = self._past(self._past(at + (self._at(at) == "the"), "numberings"), "numberings")
        if self._at(at) == "the" and start == at + 1:
            return None
        number = self._at(start)
        if number in _NUMBERS and (start > at or self._stands_alone(at, at + 1)):
            return _Mention(start + 1, self._place(_NUMBERS[number]))
        return None

    def _stands_alone(self, start: int, end: int) -> bool:
        """A bare "first" or "2" is a position only as the answer's last word: not in "first, let me check"."""
        before = self._at(start - 1)
        led = not before or before in listed("before_position")
        ends = self._text[end : end + 1] == (".",) and not self._text[start].isdigit()
        judged = self._at(end) in listed("verbs") and self._text[start] not in _NUMBERS
        return led and (
            ends or judged or all(word in BREAKS or word in listed("after_position") for word in self._text[end:])
        )

    def _place(self, position: str) -> Target:
        count = len(self._subjects)
        if position == "other":
            return Vague.OTHER
        if position == "middle":
            return 1 if count == 3 else Vague.UNKNOWN
        return int(position) % count if -count <= int(position) < count else Vague.UNKNOWN

    def _labelled(self, at: int) -> _Mention | None:
        """ "The disk one", "that no space left thing"."""
        start = self._past(at, "determiners")
        if start == at and (not self._is_content(at) or self._is_content(at - 1)):
            return None
        for end in range(start, start + 8):
            word = self._at(end)
            content = any(map(self._is_content, range(start, end)))
            work = start > at and word in listed("works") and not self._at(end + 1)
            if content and (work or word in listed("heads") or word in listed("topic_heads")):
                label = tuple(word for word in self._text[start:end] if word != QUOTE)
                line = described(label, self._subjects)
                if start > at and word in listed("heads"):
                    return _Mention(end + 1, Vague.UNKNOWN if line is None else line)
                if line is None or not self._is_tied(label[0] if start == at else label[-1], line):
                    return None
                return _Mention(end + 1, line, POINTER if word in listed("heads") else TOPIC)
            inner = end > start and word in listed("glue") - listed("verbs") - listed("determiners")
            if not (word == QUOTE or inner or self._is_content(end) or self._is_quoted_from_line(end)):
                break
        return None

    def _description(self, at: int) -> _Mention | None:
        """ "The one about the disk", "the one where saves fail"."""
        start = self._past(at, "determiners")
        if start == at and self._at(at - 1):
            return None
        if self._at(start) not in listed("heads") | listed("topic_heads"):
            # Any noun may stand for "one" where what follows singles it out: "the fault that hums".
            start += self._is_content(start) and self._is_content(start + 1) and not self._singles_out(start + 1)
            if self._at(at) not in ("the", "a", "that", "this") or not self._is_content(start):
                return None
            if not self._singles_out(start + 1):
                return self._one_of_a_kind(start) if at == 0 else None
        return self._described_from(start + 1, head=self._at(start))

    def _one_of_a_kind(self, noun: int) -> _Mention | None:
        """A noun that fits every line stands for "one" in a phrase that is the whole answer: "the trip on foot"."""
        lines = range(len(self._subjects))
        if len(lines) < 2 or not listed("verbs").isdisjoint(self._text):
            return None
        found = self._described_from(noun + 1, head=self._at(noun))
        whole = found and BREAKS.issuperset(self._text[found.end :])
        return found if whole and all(self._is_tied(self._at(noun), line) for line in lines) else None

    def _described_from(self, start: int, head: str) -> _Mention | None:
        start += self._text[start : start + 2] == ("is", "about")
        start += 2 * (self._at(start) == "you" and self._text[start : start + 2] in listed_phrases("position_tails"))
        if self._at(start) not in listed("prepositions") and not self._singles_out(start):
            return None
        failure = self._failure_end(start)
        end = failure or self._description_end(start)
        words = tuple(word for word in self._text[start:end] if word != QUOTE)
        if len(words) < 2:
            return None
        line = described(words, self._subjects)
        if line is None:
            # Grammar dilutes the meaning of a short description.
            line = described(tuple(word for word in words[1:] if word not in listed("grammar")), self._subjects)
        end += self._at(end) == QUOTE
        end += opening(self._text[end : end + 3], listed_phrases("description_tails"))
        if line is not None and (failure or self._ends_in_the_line(words, line)):
            is_subject = head in listed("topic_heads") or head in self._subjects[line].name
            return _Mention(end, line, TOPIC if is_subject else POINTER)
        return _Mention(end, Vague.UNKNOWN) if head in listed("heads") else None

    def _failure_end(self, link: int) -> int:
        """The end of "where the car will not start" or "about the car not starting", which deny no line, or 0."""
        verb = self._past(link + 1, "determiners") + 1
        if self._at(verb) == "not" and self._at(verb + 1) in listed("workings"):
            return 0 if self._at(verb + 2) else verb + 2
        if self._at(link) not in ("where", "when") or self._at(verb) not in listed("verbs") | {"do"}:
            return 0
        end = self._past(verb + 3, "particles")
        return end if self._at(verb + 1) == "not" and self._at(verb + 2) and not self._at(end) else 0

    def _description_end(self, start: int) -> int:
        relative = self._at(start) in listed("relatives")
        verbs = 0
        end = start
        for place in range(start, start + _LONGEST):
            word = self._at(place)
            opens = word == "and" or word in listed("subjects") or word in listed("relatives")
            verbs = 1 if opens else verbs - (word in listed("verbs"))
            ends = word in listed("negations") | listed("hedges") | listed("contrasts") | listed("conditions")
            if opening(self._text[place : place + 3], listed_phrases("description_tails")):
                break
            follows_name = any(self._at(place - 1) in subject.name for subject in self._subjects)
            if follows_name and not relative and word.endswith("s") and not self._is_in_a_line(word):
                break  # A verb that judges the line: "the one with the drain belongs in the bin".
            if self._is_content(place) or self._is_quoted_from_line(place):
                end = place + 1
            elif verbs < 0 or ends or not word or word in listed("comparisons"):
                break
        return end

    def _ends_in_the_line(self, words: Phrase, line: int) -> bool:
        """What follows the last of the line's words is no verdict, as in "the one about the disk reeks"."""
        tied = (at for at in reversed(range(1, len(words))) if words[at] not in listed("grammar"))
        last = next((at for at in tied if self._is_tied(words[at], line)), None)
        if last is None or last == len(words) - 1:
            return last is not None
        joins = listed("prepositions") | {"at", "to", "and", "the", "a", "an", "its"}
        # "With a fan in the corner" goes on describing. "In theory" and "for idiots" judge.
        article = not {"the", "a", "an", "its", "and"}.isdisjoint(words[last + 1 :])
        goes_on = words[last + 1] in joins and (article or words[last + 1] == "of")
        return goes_on and not any(
            word in listed("verbs") | {"my", "your"} or (word.endswith(("s", "ed", "ly")) and before not in joins)
            for before, word in itertools.pairwise(words[last:])
        )

    def _singles_out(self, at: int) -> bool:
        participle = self._at(at).endswith(("ing", "ed")) and (self._at(at - 1) in listed("heads"))
        return (
            participle
            or self._text[at : at + 2] == ("is", "about")
            or (self._at(at).endswith("ed") and self._at(at + 1) == "by")
            or bool(opening(self._text[at : at + 3], listed_phrases("relatives") | listed_phrases("singlings")))
        )

    def _topic(self, at: int) -> _Mention | None:
        """The line's subject or a restatement of it: "the VPN", "my disk is full"."""
        start = self._past(at, "determiners") if self._at(at) not in ("that", "this") else at
        leads = start > at or self._at(start) in listed("negations") - {"not"}
        if not (self._is_content(start) or (leads and self._is_quoted_from_line(start))):
            return None
        end = start
        for place in range(start, start + _LONGEST):
            if self._is_content(place) or self._is_quoted_from_line(place):
                end = place + 1
            elif self._at(place) not in listed("glue") - {"it", "i"}:
                break
        words = self._text[start:end]
        content = [self._text[place] for place in range(start, end) if self._is_content(place)]
        if not content or set(content) <= listed("states") or not (start > at or any(map(self._is_in_a_line, content))):
            return None
        line = described(words, self._subjects)
        if line is None:
            return None
        subject = self._subjects[line]
        strange = [word for word in content if stem(word) not in subject.bearing]
        # Meaning alone cannot tell "the disk is empty" from "the disk is full", so only a short name may be new words.
        is_name = start > at and len(words) == len(content) <= 3
        all_new = strange == content and all(self._is_tied(word, line) for word in strange)
        # What is chosen ends in a noun, where "the card" and a new word could otherwise be a verdict.
        chosen = self._at(at - 1) in listed("choosings") and not self._at(end) and self._is_tied(content[-1], line)
        if strange and not (is_name and (content[-1] not in strange or all_new or chosen)):
            return None
        if len(content) > 1 and not strange and not _restates(words, subject):
            return None
        if len(words) > 2 and subject.ruled_out_by(words) > subject.named_by(words):
            return None
        names = any(stem(word) in subject.naming for word in content) or subject.named_by(words) >= 0.33
        return _Mention(end, line, TOPIC) if names else None

    def _is_in_a_line(self, word: str) -> bool:
        return any(stem(word) in subject.bearing for subject in self._subjects)

    def _is_tied(self, word: str, line: int) -> bool:
        subject = self._subjects[line]
        return stem(word) in subject.bearing or subject.described_by((word,)) >= 0.18


def _restates(words: Phrase, subject: Subject) -> bool:
    """The line's own words can also deny it: "the parcel arrived", "the boiler has pressure"."""
    if not listed("negations").isdisjoint(words):
        return True
    return stem(words[-1]) in subject.amiss and (words[-2] not in ("has", "have") or words[-1].endswith("ed"))


def spoken(pieces: Sequence[Piece], keep: str = POINTER) -> Phrase:
    """The pieces with their topics put back into words."""
    return tuple(
        itertools.chain.from_iterable(
            [piece.text] if piece.text == keep else [word.text for word in piece.words] for piece in pieces
        )
    )
