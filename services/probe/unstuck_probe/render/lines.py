"""A round's lines as Markdown. Every line is laid out alike, with no number, score or rank."""

from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.events import RoundShown
from unstuck.contract.rules.gate import is_declined
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.skills import SkillEntry
from unstuck.text.grounds import ground_text
from unstuck.text.markdown import inline
from unstuck.text.wording import Wording
from unstuck_probe.lines import derived
from unstuck_probe.render import asides

_BREAK = "  \n"
_LONGEST_SUMMARY = 110


def named(skill: SkillEntry, say: Wording, *, acts: bool = False) -> str:
    """A skill in a few words. A title that its author gave is enough, unless something will be done."""
    summary = derived.summary_of(skill) if acts or not skill.title else ""
    if not summary:
        return say("line.title", skill=inline(skill.label))
    return say("line.title_and_summary", skill=inline(skill.label), summary=inline(summary, _LONGEST_SUMMARY))


@dataclass(frozen=True)
class LineRenderer:
    shown: RoundShown
    utterance: Utterance
    judge_input: JudgeInput
    say: Wording

    @property
    def lines(self) -> Sequence[Line]:
        return self.shown.round.lines

    @property
    def shared_grounds(self) -> str:
        """What every line rests on, where they all rest on the same words. It is then said once."""
        if len(self.lines) < 2 or len({line.grounds for line in self.lines}) > 1:
            return ""
        return self._grounds(self.lines[0])

    @property
    def all_have_conditions(self) -> bool:
        return all(map(self.has_a_condition, self.lines))

    def in_full(self) -> str:
        """Where no line has a condition or an objection, each takes one row of a list."""
        positions = range(len(self.lines))
        if self.shown.raised or any(self.has_a_condition(line) or line.end for line in self.lines):
            return "\n\n".join(self._full(position) for position in positions)
        return "\n".join(self._row(line) for line in self.lines)

    def in_brief(self) -> str:
        return "\n".join(self._brief_row(line) for line in self.lines)

    def brief(self, line: Line) -> str:
        skill = self.judge_input.catalog.by_name.get(line.skill or "")
        if skill is None or asides.is_by_model(self.utterance, self.shown):
            return inline(line.situation.rstrip("."), 200)
        return named(skill, self.say, acts=self.acts(line))

    def acts(self, line: Line) -> bool:
        return line.skill is not None and line.skill not in self.shown.telling

    def is_declined(self, line: Line) -> bool:
        return line.skill is not None and is_declined(self.utterance, line.skill)

    def _brief_row(self, line: Line) -> str:
        """Where the question is about one line, that question says what a yes will do."""
        is_one_of_a_choice = len(self.lines) > 1 or self.shown.offers is not None
        warns = is_one_of_a_choice and self.acts(line) and not self.is_declined(line)
        warning = self.say("line.acts_in_brief") if warns else ""
        return self.say("line.brief", situation=asides.joined(". ", [self.brief(line), warning]))

    def _row(self, line: Line) -> str:
        grounds = "" if self.shared_grounds else self._grounds(line)
        details = asides.joined(" ", [grounds, self._what_it_runs(line)])
        situation = self.say("line.situation", situation=inline(line.situation.rstrip(".")))
        return self.say("line.brief", situation=asides.joined(". ", [situation, details]))

    def _full(self, position: int) -> str:
        line, say = self.lines[position], self.say
        parts = [say("line.situation", situation=inline(line.situation))]
        if not self.shared_grounds:
            parts.append(self._grounds(line))
        if self.has_a_condition(line):
            parts.append(say("line.rules_out", condition=_sentence(line.rules_out)))
        parts.append(asides.joined(" ", [self._what_it_runs(line), self._end(position)]))
        objections = (raised.text for raised in self.shown.raised if raised.line == position)
        parts += [say("round.dissent", dissent=inline(text, 800)) for text in objections]
        return asides.joined(_BREAK, parts)

    def has_a_condition(self, line: Line) -> bool:
        """Its rules-out condition is one that the person can check."""
        skill = self.judge_input.catalog.by_name.get(line.skill or "")
        return skill is None or derived.has_a_condition(skill) or asides.is_by_model(self.utterance, self.shown)

    def _what_it_runs(self, line: Line) -> str:
        if line.skill is None:
            return self.say("line.runs_nothing")
        if self.is_declined(line):
            return ""
        title = asides.title(line.skill, self.judge_input.catalog)
        is_named_already = line.situation.startswith(title)
        if self.acts(line):
            return self.say("line.acts_in_brief" if is_named_already else "line.acts", skill=inline(title))
        return "" if is_named_already else self.say("line.tells", skill=inline(title))

    def _end(self, position: int) -> str:
        line = self.lines[position]
        if not line.end or self.is_declined(line):
            return ""
        if any(above.skill == line.skill for above in self.lines[:position]):
            return self.say("line.end_as_above")
        return self.say("line.end", end=_sentence(line.end))

    def _grounds(self, line: Line) -> str:
        """Words that they have said twice are quoted once."""
        sentences = [ground_text(ground, self.judge_input.turns[ground.turn], self.say) for ground in line.grounds]
        return " ".join(dict.fromkeys(sentences))


def _sentence(text: str) -> str:
    flat = inline(text)
    return flat if flat.endswith((".", "!", "?", "…", "。")) else flat + "."
