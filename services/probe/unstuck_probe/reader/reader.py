"""Turns the model's probabilities into a reading, with three answers to a take: run, ask, or neither."""

import itertools
import re
from dataclasses import dataclass

from unstuck.contract.values.judge_input import JudgeInput, RoundStanding
from unstuck.contract.values.readings import Contrary, NoneShown, Objection, Reworded, Shown, TurnReading
from unstuck_probe.reader import plain, stance
from unstuck_probe.reader.labels import Act, Flag, LineMark
from unstuck_probe.reader.message import WrittenText, written_text
from unstuck_probe.reader.network import Network, Prediction, shared_network
from unstuck_probe.reader.sources import pointed_at

RUN = 0.95
"""How sure the model must be of a take, and of its line, for the skill to run at once."""
ASK = 0.2
"""How likely a lean to one line must be for the person to be asked about it."""
CLOSE = 0.7
"""For an answer that ends a run and runs nothing, and for a yes to our own question about one line."""
LIKELY = 0.5

_LEANING = (Act.TAKE, Act.RESTATE, Act.LEAN)
_TROUBLE = (Act.DETAIL, Act.RESTATE, Act.REWORD)
_ELSEWHERE = (Act.REQUEST, Act.GREET, Act.THANKS, Act.CHAT, Act.PERSON)
_RUN_VERB = re.compile(r"(?i)\b(run|start|execute|launch|do|fix)\b")
_REFUSAL = re.compile(r"(?i)\b(not?|nothing|don['’]?t|without|myself|off|only|just)\b")


class Reader:
    """Holds nothing of a conversation between reads, and may be shared by threads."""

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or shared_network()

    def read(self, judge_input: JudgeInput) -> TurnReading:
        message = stance.with_postscript(self._network, written_text(judge_input))
        said = stance.predict(self._network, message, judge_input.round.lines if judge_input.round else ())
        reopens = judge_input.round is not None and said.flags[Flag.BACK] >= LIKELY
        if _likely(said, Act.PROBE) and "probe" in " ".join(stance.texts(message.words)).casefold():
            reading = TurnReading(invoked=True)
        elif judge_input.round and (reopens or judge_input.standing is not RoundStanding.DORMANT):
            reading = _ReplyToRound(self._network, judge_input, message, said, reopens).reading()
        else:
            reading = TurnReading(stops=_likely(said, Act.STOP), unease=_likely(said, *_TROUBLE))
        points_at = (
            pointed_at(judge_input.latest, self._forbids)
            if said.flags[Flag.FORBID] >= ASK
            else pointed_at(judge_input.latest)
        )
        changed = said.flags[Flag.CHANGED] >= LIKELY
        reads = bool(points_at or changed)
        return reading.model_copy(
            update={
                "reaches": reading.reaches
                or (reads and judge_input.round is not None and not _likely(said, Act.REQUEST)),
                "reopens": reopens and judge_input.standing is RoundStanding.DORMANT,
                "points_at": points_at,
                "changed": changed,
                "adds": reading.adds or reads,
                "declines": reading.declines or said.flags[Flag.DECLINE] >= LIKELY,
            }
        )

    def read_invocation(self, judge_input: JudgeInput) -> TurnReading:
        """Most invocations name no file and refuse nothing, and those are spared the model."""
        if not pointed_at(judge_input.latest) and not any(_REFUSAL.search(turn.text) for turn in judge_input.latest):
            return TurnReading(invoked=True)
        read = self.read(judge_input)
        return TurnReading(invoked=True, points_at=read.points_at, declines=read.declines)

    def _forbids(self, clause: str) -> bool:
        return self._network.predict(clause.split(), []).flags[Flag.FORBID] >= ASK


@dataclass(frozen=True)
class _ReplyToRound:
    network: Network
    judge_input: JudgeInput
    message: WrittenText
    said: Prediction
    reopens: bool

    @property
    def count(self) -> int:
        return len(self.said.marks)

    @property
    def text(self) -> str:
        return " ".join(stance.texts(self.message.words))

    @property
    def whole(self) -> bool:
        return self.message.whole and self.said.whole

    @property
    def answers_round(self) -> bool:
        """A bare yes or no is to the round, and not to something that was said since."""
        return self.judge_input.standing is RoundStanding.FRESH or self.reopens

    @property
    def focus(self) -> int | None:
        """The line that "yes" or "that one" is about."""
        if self.message.quoted_line is not None:
            return self.message.quoted_line
        if self.judge_input.line_to_confirm is not None:
            return self.judge_input.line_to_confirm
        return 0 if self.count == 1 and self.answers_round else None

    @property
    def offered_read(self) -> bool:
        return bool(self.judge_input.round and self.judge_input.round.offered_read)

    def marked(self, mark: LineMark) -> tuple[int, ...]:
        return tuple(at for at, marks in enumerate(self.said.marks) if marks[mark] >= LIKELY)

    def reading(self) -> TurnReading:
        said, denied = self.said, self.marked(LineMark.DENIED)
        agrees = not self.count and _likely(said, Act.TAKE, Act.LEAN)
        if self.offered_read and (agrees or _likely(said, Act.ADMIT)):
            return TurnReading(reaches=True, admits=said.acts[Act.WAIT] < ASK)
        if self.whole and (taken := self._take()):
            return taken
        if _likely(said, Act.STOP) or (_likely(said, Act.SOLVED) and len(denied) in (0, self.count)):
            return TurnReading(stops=True)
        names_a_line = any(marks[LineMark.UNMENTIONED] < LIKELY for marks in said.marks)
        bare = _likely(said, *_LEANING, Act.DENY) and not self.answers_round
        if not (names_a_line or self.reopens) and (bare or _likely(said, *_ELSEWHERE)):
            return TurnReading()
        if self.whole and said.acts[Act.REWORD] >= CLOSE:
            return TurnReading(reaches=True, answer=Reworded(quote=self._quote(said)))
        if self.whole and _likely(said, Act.DENY, Act.NONE):
            return self._refusal(denied)
        asked = self.marked(LineMark.ASKED) or (() if self.focus is None else (self.focus,))
        adds = not self.whole or _likely(said, *_TROUBLE, Act.UNSHOWN, Act.NOHELP)
        return TurnReading(
            reaches=True,
            unsettled=bool(self.count) and not adds and _likely(said, Act.TAKE, Act.SEVERAL, Act.UNSHOWN),
            adds=adds,
            sets_aside=denied,
            asks_about=asked if _likely(said, Act.ASK) else (),
        )

    def _take(self) -> TurnReading | None:
        said, judge_input = self.said, self.judge_input
        line, sure_of_line = self._chosen_line()
        if line is None or sure_of_line < ASK or sum(said.acts[act] for act in _LEANING) < ASK:
            return None
        if _likely(said, Act.ASK, Act.DENY, Act.NONE):
            return None
        named, asked = line in self.marked(LineMark.CHOSEN), line == judge_input.line_to_confirm
        says_run = said.flags[Flag.RUN] >= CLOSE
        # "OK" only acknowledges a round, but it does answer a question.
        sure_of_take = 1 if asked and plain.plain_act(self.text) is Act.LEAN else said.acts[Act.TAKE]
        firm = min(sure_of_take, sure_of_line) >= (CLOSE if asked and not judge_input.confirming else RUN)
        # Naming the line again is no yes to a confirmation, and a bare yes may be to the read that was offered.
        if judge_input.confirming and asked and named and not (says_run or plain.has_yes(self.text)):
            firm = False
        if self.offered_read and not named and self.message.quoted_line is None:
            firm = False
        declined = said.flags[Flag.DECLINE] >= LIKELY
        objection = None if asked else self._objection(line)
        # A take that is declined or objected to runs nothing, so it need not be as sure.
        if declined or objection:
            firm = min(sure_of_take, sure_of_line) >= LIKELY
        elif said.flags[Flag.DECLINE] >= 1 - RUN:
            firm = False
        return TurnReading(
            reaches=True,
            answer=Shown(line=line, quote=self._quote(), declined=declined, tentative=not firm),
            objection=objection,
            lifts_decline=firm and says_run and bool(_RUN_VERB.search(self.text)),
        )

    def _chosen_line(self) -> tuple[int | None, float]:
        """The line, and how sure it is that they mean it and no other. A position in the words must agree with it."""
        chosen = [marks[LineMark.CHOSEN] for marks in self.said.marks]
        line = max(range(self.count), key=chosen.__getitem__, default=None)
        if line is None:
            return None, 0
        sure, denied = chosen[line], self.marked(LineMark.DENIED)
        if sure < LIKELY and plain.means_the_other(self.text):
            left = [at for at in range(self.count) if at not in (denied or (self.focus,))]
            return (left[0], 1) if len(left) == 1 < self.count else (None, 0)
        if line == self.focus or (sure < LIKELY and self.focus is not None):
            line, sure = self.focus, 1 - self.said.marks[self.focus][LineMark.DENIED]
        placed = plain.positions(self.text, self.count) - set(denied)
        if placed == {line} and sure >= LIKELY:
            sure = 1
        elif placed:
            sure = min(sure, ASK) if placed <= set(range(self.count)) else 0
        return line, min([sure, *(1 - each for at, each in enumerate(chosen) if at != line)])

    def _objection(self, line: int) -> Objection | None:
        if self.said.flags[Flag.TRIED] >= LIKELY:
            return Objection(kind=Contrary.TRIED, quote=self._quote(self.said))
        if self.said.quoted and len(self.message.words) > 4 and self.judge_input.round:
            closer = stance.meets_rules_out(self.network, self.message, self.judge_input.round.lines, line)
            if closer.flags[Flag.AGAINST] >= LIKELY:
                return Objection(kind=Contrary.RULES_OUT, quote=self._quote(closer))
        return None

    def _refusal(self, denied: tuple[int, ...]) -> TurnReading:
        """A bare no answers the last question: about a read, about one line, or about them all."""
        said = self.said
        outright = said.acts[Act.NONE] >= LIKELY
        if not (denied or outright):
            if self.offered_read or said.flags[Flag.FORBID] >= LIKELY:
                return TurnReading(reaches=True)
            if said.flags[Flag.DECLINE] >= LIKELY and self.judge_input.line_to_confirm is None:
                return TurnReading(reaches=True)
            if self.focus is None and plain.plain_act(self.text) is None:
                return TurnReading(reaches=True, adds=True)
            denied = tuple(range(self.count)) if self.focus is None else (self.focus,)
        if (outright or len(denied) == self.count) and said.acts[Act.DENY] + said.acts[Act.NONE] >= CLOSE:
            return TurnReading(reaches=True, answer=NoneShown(quote=self._quote()))
        return TurnReading(reaches=True, sets_aside=denied if len(denied) < self.count or self.count == 1 else ())

    def _quote(self, tagged: Prediction | None = None) -> str:
        """The longest stretch of one turn that the model tags, or else all the words of the last turn."""
        words = self.message.words
        if not words:
            return self.judge_input.latest[-1].text
        quoted = tagged.quoted if tagged else {}
        runs = itertools.groupby(enumerate(words), lambda it: (quoted.get(it[0], 0) >= LIKELY, it[1].turn))
        stretches = [[word for _, word in run] for (is_tagged, _), run in runs if is_tagged]
        found = max(stretches, key=len, default=[word for word in words if word.turn == words[-1].turn])
        quote = self.judge_input.latest[found[0].turn].text[found[0].start : found[-1].end]
        return (quote.rstrip(".,;") or quote) if tagged else quote


def _likely(said: Prediction, *acts: Act) -> bool:
    return sum(said.acts[act] for act in acts) >= LIKELY
