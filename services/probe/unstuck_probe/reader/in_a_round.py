"""What a reply does with a round's lines, by the model's word."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.values import acts
from unstuck.contract.values.acts import ActKind, Contrary, Objection
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Line
from unstuck.text.plain import read_plain
from unstuck_probe.message import Word, WrittenText
from unstuck_probe.reader.hints import hints
from unstuck_probe.reader.labels import LEANING, TROUBLE, Act, Flag, LineMark
from unstuck_probe.reader.network import Network, Prediction
from unstuck_probe.reader.thresholds import ASK, CLOSE, LIKELY, LINE, TAKE
from unstuck_probe.reader.tokens import LineInput

_ELSEWHERE = (Act.REQUEST, Act.GREET, Act.THANKS, Act.CHAT, Act.PERSON, Act.STOP, Act.SOLVED)
_LEAST_SUPPORT = 0.1
_OPENING_NO = re.compile(r"(?is)(?:no|nope|nah), (.+)")
_OPENING_NONE = re.compile(r"(?is)(?:none|neither)(?: of (?:these|those|them))?[,.!]+ (.+)")
_THANKS = re.compile(r"(?i),\s+(?:please|pls|thanks|thank you)\W*$")


def line_inputs(lines: Sequence[Line]) -> list[LineInput]:
    """A ground that several lines share tells them apart no better, so it is left out."""
    quotes = [ground.quote for line in lines for ground in line.grounds]
    inputs = []
    for position, line in enumerate(lines):
        own = next((ground.quote for ground in line.grounds if quotes.count(ground.quote) == 1), "")
        inputs.append(LineInput(position, len(lines), line.situation, line.skill or "", own))
    return inputs


def _from_the_start_of_its_sentence(stretch: list[Word], words: Sequence[Word]) -> list[Word]:
    before = reversed(words[: words.index(stretch[0])])
    opening = itertools.takewhile(lambda word: word.turn == stretch[0].turn and word.text[-1] not in ".,;!?", before)
    return [*reversed(list(opening)), *stretch]


@dataclass(frozen=True)
class ReplyToRound:
    network: Network
    judge_input: JudgeInput
    lines: Sequence[Line]
    message: WrittenText
    said: Prediction

    def act(self) -> acts.Act | None:
        """None where the reply is about something else."""
        said = self.said
        denied = said.marked(LineMark.DENIED)
        if self.message.quoted_line is not None and not self.message.words:
            return acts.Act(kind=ActKind.LEAN, line=self.message.quoted_line)
        if self._is_whole and (take := self._correction() or self._take()):
            return take
        if self.judge_input.round and self.judge_input.round.offered_read and said.likely(Act.ADMIT):
            has_reserves = max(said.acts[Act.WAIT], said.flags[Flag.FORBID]) >= ASK
            return acts.Act(kind=ActKind.UNSURE if has_reserves else ActKind.ADMIT)
        is_over = said.likely(Act.STOP, Act.SOLVED) and len(denied) in (0, len(self.lines))
        if is_over or (said.likely(*_ELSEWHERE) and not said.names_a_line):
            return None
        if not self._is_whole:
            return acts.Act(kind=ActKind.TROUBLE, denied=denied)
        if said.acts[Act.REWORD] >= CLOSE:
            return acts.Act(kind=ActKind.REWORD, quote=self._tagged_quote(said))
        if said.chance(*TROUBLE) >= LIKELY and (instead := _OPENING_NONE.match(self._whole_quote())):
            return acts.Act(kind=ActKind.REWORD, quote=instead[1])
        if said.likely(Act.DENY, Act.NONE):
            return self._refusal(denied)
        if said.likely(Act.ASK):
            return acts.Act(kind=ActKind.ASK, line=next(iter(said.marked(LineMark.ASKED)), self._focus))
        if said.likely(Act.SEVERAL):
            chosen = said.marked(LineMark.CHOSEN)
            return acts.Act(kind=ActKind.SEVERAL, line=chosen[0] if len(chosen) == 1 else None, denied=denied)
        if said.chance(*TROUBLE) >= ASK or said.likely(Act.UNSHOWN, Act.NOHELP, Act.REQUEST):
            return acts.Act(kind=ActKind.TROUBLE, denied=denied)
        if denied:
            return acts.Act(kind=ActKind.DENY, denied=denied)
        if said.likely(Act.TAKE, Act.SEVERAL, Act.UNSHOWN):
            return acts.Act(kind=ActKind.UNSETTLED if self.lines else ActKind.YES)
        return acts.Act(kind=ActKind.UNSURE)

    @property
    def _is_whole(self) -> bool:
        """What the model has not read might take an answer back."""
        return self.message.whole and self.said.whole

    @property
    def _focus(self) -> int | None:
        """The line that "yes" or "that one" is about."""
        question = self.judge_input.question
        if self.message.quoted_line is not None:
            return self.message.quoted_line
        if question and question.asks is Asks.GO_ON:
            return question.line
        if question and question.asks is Asks.WHICH_LINE and len(self.lines) == 1:
            return 0
        return None

    def _correction(self) -> acts.Act | None:
        """The model hears "no, the second one" as a no to the second."""
        found = _OPENING_NO.match(self.message.text)
        plain = read_plain(found[1], [""] * len(self.lines)) if found and len(self.lines) > 1 else None
        if plain is None or plain.line is None:
            return None
        return acts.Act(kind=ActKind.TAKE, line=plain.line, quote=self._whole_quote())

    def _take(self) -> acts.Act | None:
        said = self.said
        if not self.lines or said.likely(Act.ASK, Act.DENY, Act.NONE):
            return None
        line, sure_of_line = self._chosen_line()
        names_it = line in said.marked(LineMark.CHOSEN)
        leaning = said.chance(*LEANING, Act.WAIT) if names_it and line != self._focus else said.chance(*LEANING)
        if leaning < ASK:
            return None
        if sure_of_line < LINE and line != self._focus:
            return self._lean()
        if sure_of_line < ASK / 2:
            return None
        question = self.judge_input.question
        was_asked = question is not None and question.asks is Asks.GO_ON and question.line == line
        objection = self._objection(line)
        # A take that is declined or objected to runs nothing yet, and a yes to our own question is no surprise.
        is_safe = objection is not None or was_asked or said.flags[Flag.DECLINE] >= LIKELY
        least_take = LIKELY if is_safe else TAKE
        # From a menu, "the prices, maybe?" asks to see them. Nothing is being recognized.
        takes = said.chance(Act.TAKE, Act.LEAN) if self.judge_input.is_a_menu and names_it else said.acts[Act.TAKE]
        is_sure = takes >= least_take and sure_of_line >= LIKELY
        return acts.Act(
            kind=ActKind.TAKE if is_sure else ActKind.LEAN,
            line=line,
            denied=tuple(other for other in said.marked(LineMark.DENIED) if other != line),
            quote=self._whole_quote(),
            objection=objection,
            asks_to_run=is_sure and said.flags[Flag.RUN] >= CLOSE,
        )

    def _chosen_line(self) -> tuple[int, float]:
        """The line, and how sure the model is that they mean it and no other."""
        chosen = [marks[LineMark.CHOSEN] for marks in self.said.marks]
        line = chosen.index(max(chosen))
        sure = chosen[line]
        if self._focus is not None and (line == self._focus or sure < LIKELY):
            line = self._focus
            sure = 1 - self.said.marks[line][LineMark.DENIED]
        of_no_other = [1 - chance for position, chance in enumerate(chosen) if position != line]
        return line, min([sure, *of_no_other])

    def _lean(self) -> acts.Act | None:
        """The model hears a choice and cannot place it. Of the lines that they leave standing, the one that is nearest
        in meaning as well is asked about.
        """
        said = self.said
        denied = said.marked(LineMark.DENIED)
        standing = [line for line in line_inputs(self.lines) if line.position not in denied]
        if said.likely(Act.SEVERAL) or not standing:
            return None
        _, ahead, is_pointed_at = hints(self.message.texts, standing).T
        marks = [said.marks[line.position] for line in standing]
        marked = [mark[LineMark.CHOSEN] - mark[LineMark.DENIED] for mark in marks]
        support = marked + (ahead + is_pointed_at) / 2
        if support.max() < _LEAST_SUPPORT:
            return None
        line = standing[int(support.argmax())].position
        return acts.Act(kind=ActKind.LEAN, line=line, quote=self._whole_quote(), objection=self._objection(line))

    def _objection(self, position: int) -> Objection | None:
        if self.said.flags[Flag.TRIED] >= LIKELY:
            return Objection(kind=Contrary.TRIED, quote=self._tagged_quote(self.said))
        if len(self.message.words) <= 4:
            return None
        # A second look, at the taken line alone and with its condition, which would slow every first look.
        line = self.lines[position]
        taken = LineInput(position, len(self.lines), line.situation, rules_out=line.rules_out)
        closer = self.network.predict(self.message.texts, [taken])
        if closer.flags[Flag.AGAINST] >= CLOSE:
            return Objection(kind=Contrary.RULES_OUT, quote=self._tagged_quote(closer))
        return None

    def _refusal(self, denied: tuple[int, ...]) -> acts.Act:
        said = self.said
        is_sure = said.chance(Act.DENY, Act.NONE) >= CLOSE
        if said.likely(Act.NONE) or (denied and len(denied) == len(self.lines)):
            return acts.Act(kind=ActKind.NONE, quote=self._whole_quote()) if is_sure else acts.Act(kind=ActKind.UNSURE)
        if denied:
            return acts.Act(kind=ActKind.DENY, denied=denied)
        refuses_only_the_work = max(said.flags[Flag.FORBID], said.flags[Flag.DECLINE]) >= LIKELY
        if self.judge_input.question and self.judge_input.question.asks is Asks.READ:
            return acts.Act(kind=ActKind.NO)
        if refuses_only_the_work:
            return acts.Act(kind=ActKind.UNSETTLED if self._focus is None else ActKind.UNSURE)
        if self._focus is not None and is_sure:
            return acts.Act(kind=ActKind.DENY, denied=(self._focus,), quote=self._whole_quote())
        return acts.Act(kind=ActKind.TROUBLE)

    def _whole_quote(self) -> str:
        """All their words in the last turn."""
        words = self.message.words
        if not words:
            return self.judge_input.latest[-1].text
        last = [word for word in words if word.turn == words[-1].turn]
        return self.judge_input.latest[last[0].turn].text[last[0].start : last[-1].end]

    def _tagged_quote(self, tagged: Prediction) -> str:
        """The longest stretch of one turn that the model tags, taken on to the end of its clause."""
        words = self.message.words
        runs = itertools.groupby(enumerate(words), lambda item: (tagged.quoted.get(item[0], 0) >= LIKELY, item[1].turn))
        stretches = [[word for _, word in run] for (is_tagged, _), run in runs if is_tagged]
        if not stretches:
            return self._whole_quote()
        found = max(stretches, key=len)
        for word in words[words.index(found[-1]) + 1 :]:
            endings = ".;!?" if word.text == "and" else ".,;!?"
            if word.turn != found[-1].turn or found[-1].text[-1] in endings:
                break
            found.append(word)
        if found[-1].text.endswith("?"):
            found = _from_the_start_of_its_sentence(found, words)
        if len(found) > 1 and found[0].text.rstrip(".,") == "that":
            found = found[1:]
        quote = self.judge_input.latest[found[0].turn].text[found[0].start : found[-1].end]
        return _THANKS.sub("", quote).rstrip(".,;") or quote
