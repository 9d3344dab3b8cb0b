"""The replies that a model is asked for, and what each means to the contract."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from unstuck.contract.rules.checks import check
from unstuck.contract.values.acts import Act, ActKind, Contrary, Objection
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.readings import DraftLine, Drawing
from unstuck.contract.values.rounds import Ground
from unstuck.llm.faults import BadReply
from unstuck.text.markdown import inline

_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”„', "–—-") for mark in marks}
_KINDS = {
    "takes_line": ActKind.TAKE,
    "leans_to_line": ActKind.LEAN,
    "own_words": ActKind.REWORD,
    "none_fits": ActKind.NONE,
    "unclear_answer": ActKind.UNSETTLED,
    "doubt_or_question": ActKind.UNSURE,
    "adds_detail": ActKind.TROUBLE,
    "unease": ActKind.UNEASE,
    "trouble": ActKind.TROUBLE,
    "asks_for_probe": ActKind.PROBE,
    "stops": ActKind.STOP,
    "request": ActKind.REQUEST,
    "asks_status": ActKind.STATUS,
    "follows_up": ActKind.FOLLOW_UP,
    "greeting": ActKind.GREET,
    "asks_abilities": ActKind.ABILITIES,
    "thanks": ActKind.THANKS,
    "asks_for_person": ActKind.PERSON,
    "helped": ActKind.HELPED,
    "did_not_help": ActKind.NOT_HELPED,
    "accepts_offer": ActKind.YES,
    "refuses_offer": ActKind.NO,
    "unrelated": ActKind.CHAT,
}
_CLOSING = (ActKind.TAKE, ActKind.LEAN, ActKind.REWORD, ActKind.NONE)
_ABOUT_LINES = (ActKind.UNSETTLED, ActKind.UNSURE, ActKind.TROUBLE)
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
        "trouble",
        "asks_for_probe",
        "stops",
        "request",
        "asks_status",
        "follows_up",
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

    def as_act(self, judge_input: JudgeInput) -> Act:
        texts = [turn.text for turn in judge_input.latest]
        kind = self._kind()
        question = judge_input.question
        act = Act(
            kind=kind,
            line=self.asks_about[0] - 1 if self.asks_about else None,
            denied=tuple(number - 1 for number in self.sets_aside),
            reopens=self.reopens,
            changes_subject=self.changes_subject,
            evades=kind is ActKind.UNSURE and question is not None and question.asks is Asks.SKILL,
            points_at=tuple(name for name in self.points_at[:20] if name and any(name in text for text in texts)),
            changed=self.changed,
            declines=self.declines_run,
            asks_to_run=self.asks_to_run,
            self_harm=self.self_harm,
        )
        if judge_input.round is None or kind not in _CLOSING:
            return act
        quote = located(self.quote or "", texts)
        if quote is None:
            raise BadReply("`quote` is not words of `latest`, copied exactly")
        if kind in (ActKind.REWORD, ActKind.NONE):
            return act.model_copy(update={"quote": quote})
        if self.line is None or not 1 <= self.line <= len(judge_input.round.lines):
            raise BadReply('`line` is not the number of a line in `round`; an answer with none is "unclear_answer"')
        return act.model_copy(update={"quote": quote, "line": self.line - 1, "objection": self._objection(texts)})

    def _kind(self) -> ActKind:
        kind = _KINDS[self.act]
        if self.admits_read and kind in (*_ABOUT_LINES, ActKind.YES):
            return ActKind.ADMIT
        if self.wants_several and kind in (*_ABOUT_LINES, ActKind.TAKE):
            return ActKind.SEVERAL
        if kind is ActKind.UNSURE and self.asks_about:
            return ActKind.ASK
        if kind is ActKind.UNSURE and self.sets_aside:
            return ActKind.DENY
        return kind

    def _objection(self, texts: list[str]) -> Objection | None:
        if self.objection is None:
            return None
        quote = located(self.objection.quote, texts) or ""
        return Objection(kind=Contrary(self.objection.kind), quote=quote, text=_short(self.objection.text or ""))


class FollowUpReply(BaseModel):
    quote: str | None = None
    answer: str | None = None

    def resting_on(self, text: str) -> str | None:
        """The answer, if the skill's text has the words that it claims to rest on."""
        if not (self.quote and self.answer and located(self.quote, [text])):
            return None
        return inline(self.answer, 1200)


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
        def ground(quoted: Quoted) -> Ground:
            texts = []
            if quoted.turn in range(len(judge_input.turns)):
                texts.append(judge_input.turns[quoted.turn].text)
            return Ground(turn=quoted.turn, quote=located(quoted.quote, texts) or _short(quoted.quote))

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
    clear: bool = False

    def drawing(self, judge_input: JudgeInput) -> Drawing:
        drawing = Drawing(
            lines=tuple(line.draft(judge_input) for line in self.lines[:8]),
            would_help=_short(self.would_help or "") or None,
            dissent=tuple(dict.fromkeys(map(_short, self.dissent[:4]))),
            clear=self.clear,
        )
        kept, dropped = check(drawing, judge_input)
        # Showing nothing would tell the person that nothing fits, when it is the judge that failed.
        if not kept and (faults := sorted({line.reason for line in dropped} - _NO_FAULTS)):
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
