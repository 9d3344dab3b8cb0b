"""The replies that a model is asked for, and what each means to the contract."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from unstuck.contract.rules.checks import check
from unstuck.contract.values.desk import Intent
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import (
    Answer,
    DraftLine,
    Drawing,
    NoneShown,
    Objection,
    Reworded,
    Shown,
    TurnReading,
)
from unstuck.contract.values.rounds import Ground
from unstuck.llm.faults import BadReply

_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”„', "–—-") for mark in marks}
_ANSWERS = ("takes_line", "leans_to_line", "own_words", "none_fits")
_INTENTS = {
    "request": Intent.REQUEST,
    "greeting": Intent.GREETING,
    "asks_abilities": Intent.ABILITIES,
    "thanks": Intent.THANKS,
    "asks_for_person": Intent.PERSON,
    "helped": Intent.HELPED,
    "did_not_help": Intent.NOT_HELPED,
    "accepts_offer": Intent.YES,
    "refuses_offer": Intent.NO,
    "unrelated": Intent.SMALL_TALK,
}
_OUTSIDE = ("unease", "asks_for_probe", "stops", *_INTENTS)
_NO_FAULTS = {"set_aside", "withdrawn", "tried", "other_matter"}
_LONGEST_SENTENCE = 400


class ObjectionReply(BaseModel):
    kind: Literal["rules_out", "tried", "other"]
    quote: str = ""
    text: str | None = None


class ReadingReply(BaseModel):
    quote: str | None = ""
    act: Literal[
        "takes_line",
        "leans_to_line",
        "own_words",
        "none_fits",
        "unclear_answer",
        "doubt_or_question",
        "adds_detail",
        "unease",
        "asks_for_probe",
        "stops",
        "request",
        "greeting",
        "asks_abilities",
        "thanks",
        "asks_for_person",
        "helped",
        "did_not_help",
        "accepts_offer",
        "refuses_offer",
        "unrelated",
    ]
    line: int | None = None
    declines_run: bool = False
    asks_to_run: bool = False
    objection: ObjectionReply | None = None
    sets_aside: list[int] = []
    asks_about: list[int] = []
    reopens: bool = False
    points_at: list[str] = []
    admits_read: bool = False
    changed: bool = False
    wants_several: bool = False
    changes_subject: bool = False
    self_harm: bool = False

    def reading(self, judge_input: JudgeInput) -> TurnReading:
        texts, act, against = [turn.text for turn in judge_input.latest], self.act, self.objection
        answer = self._answer(texts, len(judge_input.round.lines)) if judge_input.round and act in _ANSWERS else None
        objection = None
        if answer and against:
            quote, text = located(against.quote, texts) or "", _short(against.text or "")
            objection = Objection.model_validate({"kind": against.kind, "quote": quote, "text": text})
        return TurnReading(
            invoked=act == "asks_for_probe",
            unease=act == "unease" or (act == "adds_detail" and judge_input.round is None),
            reaches=act not in _OUTSIDE,
            reopens=self.reopens and act not in _OUTSIDE,
            stops=act == "stops",
            answer=answer,
            objection=objection,
            unsettled=act == "unclear_answer",
            adds=act in ("adds_detail", "unease"),
            sets_aside=tuple(number - 1 for number in self.sets_aside),
            asks_about=tuple(number - 1 for number in self.asks_about),
            points_at=tuple(each for each in self.points_at[:20] if each and any(each in text for text in texts)),
            admits=self.admits_read,
            changed=self.changed,
            declines=self.declines_run,
            lifts_decline=self.asks_to_run,
            wants_several=self.wants_several,
            changes_subject=self.changes_subject,
            intent=_INTENTS.get(act),
            self_harm=self.self_harm,
        )

    def _answer(self, texts: list[str], lines: int) -> Answer:
        quote = located(self.quote or "", texts)
        if quote is None:
            raise BadReply("`quote` is not words of `latest`, copied exactly")
        if self.act in ("own_words", "none_fits"):
            return Reworded(quote=quote) if self.act == "own_words" else NoneShown(quote=quote)
        if self.line is None or not 1 <= self.line <= lines:
            raise BadReply('`line` is not the number of a line in `round`; an answer with none is "unclear_answer"')
        return Shown(line=self.line - 1, quote=quote, declined=self.declines_run, tentative=self.act == "leans_to_line")


class Quoted(BaseModel):
    turn: int
    quote: str


class DrawnLine(BaseModel):
    grounds: list[Quoted] = []
    situation: str = ""
    rules_out: str = ""
    skill: str | None = None
    end: str | None = None

    def draft(self, judge_input: JudgeInput) -> DraftLine:
        def ground(each: Quoted) -> Ground:
            texts = [judge_input.turns[each.turn].text] if each.turn in range(len(judge_input.turns)) else []
            return Ground(turn=each.turn, quote=located(each.quote, texts) or _short(each.quote))

        return DraftLine(
            situation=_short(self.situation),
            grounds=tuple(map(ground, self.grounds[:4])),
            rules_out=_short(re.sub(r"(?i)^not it if:?\s*", "", self.rules_out)),
            skill=_short(self.skill or "") or None,
            end=_short(self.end or "") or None,
        )


class DrawingReply(BaseModel):
    lines: list[DrawnLine]
    would_help: str | None = None
    dissent: list[str] = []

    def drawing(self, judge_input: JudgeInput) -> Drawing:
        drawing = Drawing(
            lines=tuple(line.draft(judge_input) for line in self.lines[:8]),
            would_help=_short(self.would_help or "") or None,
            dissent=tuple(dict.fromkeys(map(_short, self.dissent[:4]))),
        )
        kept, dropped = check(drawing, judge_input)
        # Showing nothing would tell the person that nothing fits, when it is the judge that failed.
        if not kept and (faults := sorted({each.reason for each in dropped} - _NO_FAULTS)):
            raise BadReply(f"every line fails a check ({', '.join(faults).replace('_', ' ')})")
        return drawing


def located(quote: str, texts: Iterable[str]) -> str | None:
    """The words as they were written, where a model has only changed their case, spacing or quotation marks."""
    words = quote[:_LONGEST_SENTENCE].split()
    if not words:
        return None
    pattern = r"\s+".join("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in words)
    return next((found[0] for text in texts if (found := re.search(pattern, text, re.IGNORECASE))), None)


def _short(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_SENTENCE]
