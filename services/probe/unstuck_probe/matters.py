"""What a message is about, where that depends on the catalog. A reader knows no catalog, so the drawer is asked."""

import re
from dataclasses import dataclass
from functools import cached_property

from unstuck.contract.values.acts import Act, ActKind
from unstuck.contract.values.judge_input import HelpGiven, JudgeInput, RoundStanding
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.readings import Drawing
from unstuck.text.plain import is_plain_yes, names
from unstuck_probe.drawer import english
from unstuck_probe.drawer.drawer import Drawer
from unstuck_probe.encoder import Encoder
from unstuck_probe.evasions import evades
from unstuck_probe.excerpts import ANSWERS, MAY_ANSWER, sentence_answering, steps_of
from unstuck_probe.lines.derived import summary_of
from unstuck_probe.meanings import Meanings
from unstuck_probe.sections import sentences

_MATTERS = (ActKind.TROUBLE, ActKind.REQUEST)
_TAKING = (ActKind.TAKE, ActKind.LEAN)
_IDLE = (ActKind.CHAT, ActKind.UNSURE, ActKind.GREET, ActKind.THANKS, ActKind.ABILITIES)
_RESTATING = (ActKind.TROUBLE, ActKind.LEAN, ActKind.ASK, ActKind.REWORD)
_FEWEST_WORDS_OF_A_COMPLAINT = 4
_MAY_STAY = 0.2
_ANSWERS_WELL = 0.5
_OPEN_QUESTION = re.compile(
    r"(?i)\b(descri\w+|explain|wrong|problem|issue|happen\w*|reason|why|details?|help with"
    r"|summary|title|subject|message|text|body|note|comment|query|question)\b"
)
_QUESTION = re.compile(r"(?i)\?|^\W*(is|are|do|does|can|could|will|would|should|what|when|where|who|why|how)\b")
_POINTS_BACK = re.compile(r"(?i)\b(it|that|this|they|them|those|one|yours)\b|\bthere\W*$")
_ASKS_FOR_FACTS = re.compile(r"(?i)^\W*(and |so )?(is|are|was|do|does|did|has|have|will|wh\w+|how)\b")
_OF_THEMSELVES = re.compile(r"(?i)\b(i|me|my|we|our)\b")
_CLAUSE_END = re.compile(r"(?i)[.,;!]| and | also ")
_ADDS = re.compile(r"(?i)\b(also|too|as well)\b")
_MOST_WORDS_OF_NO_SUBJECT = 2


@dataclass(frozen=True)
class Matter:
    """The person's latest words, set against the catalog and the help that they have just had."""

    drawer: Drawer
    encoder: Encoder
    judge_input: JudgeInput

    def placed(self, act: Act) -> Act:
        question = self.judge_input.question
        if question and question.asks is Asks.SKILL:
            return self._to_a_skill(act)
        is_in_a_run = self.judge_input.round is not None and self.judge_input.standing is RoundStanding.FRESH
        if is_in_a_run and not act.changes_subject:
            act = self._in_a_run(act)
            if act.kind is not ActKind.REQUEST:
                return act
        if act.kind in (ActKind.ABILITIES, ActKind.GREET) and self._has_a_subject(act.kind):
            act = act.model_copy(update={"kind": ActKind.REQUEST})
        if act.kind in _MATTERS and self._asks_how_it_is_going():
            return act.model_copy(update={"kind": ActKind.STATUS})
        given = self.judge_input.help_given
        if given and not act.changes_subject and (follow_up := self._follow_up(act, given)):
            return act.model_copy(update=follow_up.model_dump(include={"kind", "text", "in_doubt"}))
        return act.model_copy(update={"kind": self._kind(act.kind)})

    @property
    def _text(self) -> str:
        return " ".join(turn.text for turn in self.judge_input.latest)

    @property
    def _meanings(self) -> Meanings:
        return Meanings(self.encoder)

    @cached_property
    def _drawing(self) -> Drawing:
        """For the latest words by themselves."""
        latest = self.judge_input.latest
        alone = JudgeInput(
            self.judge_input.catalog, self.judge_input.turns, latest, since=latest[0].turn, only_since=True
        )
        return self.drawer.draw(alone)

    @property
    def _fitting(self) -> list[str | None]:
        """The skills that those words plainly call for, the best first."""
        return [] if self._drawing.weak else [line.skill for line in self._drawing.lines]

    def _to_a_skill(self, act: Act) -> Act:
        changes_subject = act.changes_subject or self._leaves_the_skill(act)
        is_talk = not changes_subject and evades(self.encoder, self._text)
        return act.model_copy(update={"changes_subject": changes_subject, "evades": is_talk})

    def _in_a_run(self, act: Act) -> Act:
        named = self._named_line()
        if named is not None:
            screened = act.model_dump(include={"declines", "self_harm"})
            return Act(kind=ActKind.TAKE, line=named, quote=self.judge_input.latest[-1].text.strip(), **screened)
        if act.kind is ActKind.TROUBLE and not (act.denied or act.points_at or act.changed) and self._is_only_unease():
            return act.model_copy(update={"kind": ActKind.UNSURE})
        if act.kind is ActKind.REWORD and self._is_only_unease():
            return act.model_copy(update={"kind": ActKind.NONE})
        if self.judge_input.is_a_menu and act.kind in _RESTATING and not act.denied and self._asks_afresh(act):
            return self._from_a_menu(act)
        if act.kind is ActKind.ASK and not _POINTS_BACK.search(self._text) and self._clearly_fits_no_line():
            return act.model_copy(update={"kind": ActKind.REQUEST, "line": None})
        if self._agrees_and_goes_on(act) and self._clearly_fits_no_line():
            return act.model_copy(update={"kind": ActKind.SEVERAL})
        return act

    def _agrees_and_goes_on(self, act: Act) -> bool:
        """As in "that one, and the heating too", or in a yes to the only line with a sentence after it."""
        assert self.judge_input.round
        if act.kind in _TAKING and _ADDS.search(self._text):
            return True
        opening, *rest = _CLAUSE_END.split(self._text)
        is_to_the_only_line = act.kind in (*_TAKING, *_MATTERS) and len(self.judge_input.round.lines) == 1
        return is_to_the_only_line and any(rest) and is_plain_yes(opening, needs_a_word=True)

    def _clearly_fits_no_line(self) -> bool:
        """Their words clearly call for a skill that the round does not have."""
        assert self.judge_input.round
        shown = {line.skill for line in self.judge_input.round.lines}
        return any(skill not in shown for skill in self._drawing.problems or ())

    def _named_line(self) -> int | None:
        """The one line whose title they have written, and nothing else."""
        assert self.judge_input.round
        skills = [self.judge_input.catalog.by_name.get(line.skill or "") for line in self.judge_input.round.lines]
        text = self._text.rstrip("? ") if self.judge_input.is_a_menu else self._text
        named = [position for position, skill in enumerate(skills) if skill and names(text, skill.label)]
        return named[0] if len(named) == 1 else None

    def _is_only_unease(self) -> bool:
        return not english.content(self._text) and self._meanings.has_a_clause_that_means(self._text, "unease")

    def _asks_afresh(self, act: Act) -> bool:
        """Their words are a request by themselves, so they need not choose from what an earlier one brought."""
        assert self.judge_input.round
        if act.kind is ActKind.ASK and len(self.judge_input.round.lines) != 1:
            return len(english.content(self._text)) > 1 or self._drawing.clear
        question = self.judge_input.question
        nothing_fitted = question is not None and question.asks is Asks.OFFER
        return self._drawing.clear or (nothing_fitted and bool(self._fitting))

    def _from_a_menu(self, act: Act) -> Act:
        assert self.judge_input.round
        if act.line is not None and [self.judge_input.round.lines[act.line].skill] == self._fitting[:1]:
            return act
        return act.model_copy(update={"kind": ActKind.REQUEST, "line": None, "quote": None, "objection": None})

    def _kind(self, kind: ActKind) -> ActKind:
        """What sounds like small talk is a complaint if a skill plainly fits it, however it is put."""
        is_worth_a_look = kind is ActKind.CHAT or len(self._text.split()) >= _FEWEST_WORDS_OF_A_COMPLAINT
        if kind in _IDLE and is_worth_a_look and self._fitting and not self._is_about_the_help_given():
            kind = ActKind.TROUBLE
        if kind in (ActKind.GREET, ActKind.CHAT) and self._meanings.means(self._text, "thanks"):
            return ActKind.THANKS
        if kind in (*_MATTERS, ActKind.UNSURE) and self._meanings.has_a_clause_that_means(self._text, "unease"):
            is_an_answer = kind is ActKind.UNSURE and self.judge_input.question is not None
            return kind if is_an_answer else ActKind.UNEASE
        return kind

    def _is_about_the_help_given(self) -> bool:
        given = self.judge_input.help_given
        return given is not None and self._fitting[:1] == [given.skill.name]

    def _has_a_subject(self, kind: ActKind) -> bool:
        """The reader takes many a short question for a greeting, or for "what can you do?"."""
        if kind is ActKind.GREET:
            fewest_words = 1 if self.judge_input.help_given else 2
            is_a_question = bool(_QUESTION.search(self._text))
            is_about_something = is_a_question and len(english.content(self._text)) >= fewest_words
        else:
            is_about_something = self.judge_input.help_given is not None or bool(self._fitting)
        return is_about_something and not self._meanings.means(self._text, "abilities")

    def _leaves_the_skill(self, act: Act) -> bool:
        """A skill that asks what is wrong gets any trouble as its answer."""
        question = self.judge_input.question
        assert question
        text = self.judge_input.turns[question.turn].text
        asked = " ".join(sentence for sentence in sentences(text) if sentence.endswith("?")) or text
        if act.kind not in _MATTERS or _OPEN_QUESTION.search(asked):
            return False
        # An answer is mostly a fragment, such as "room 412", or takes up a word of the question.
        is_a_complaint = act.kind is ActKind.TROUBLE and len(self._text.split()) >= _FEWEST_WORDS_OF_A_COMPLAINT
        is_a_sentence = is_a_complaint or _QUESTION.search(self._text) or _OF_THEMSELVES.search(self._text)
        takes_it_up = not set(english.content(asked)).isdisjoint(english.content(self._text))
        if takes_it_up or not is_a_sentence:
            return False
        return bool(self._fitting) and question.skill not in self._fitting

    def _asks_how_it_is_going(self) -> bool:
        """It asks after something already done, and the skill that fits best is not for just that."""
        if not self._meanings.has_a_sentence_that_means(self._text, "status"):
            return False
        if self._nearest_sentence[1] >= _ANSWERS_WELL and self._is_about_the_help_given():
            return False
        skills = [self.judge_input.catalog.by_name[name] for name in self._fitting[:1] if name]
        return not any(self._meanings.means(f"{skill.label}. {summary_of(skill)}", "tracks_status") for skill in skills)

    def _follow_up(self, act: Act, given: HelpGiven) -> Act | None:
        """None where the words bring a new subject, or none."""
        if act.kind not in (*_MATTERS, *_IDLE) or act.kind is ActKind.ABILITIES:
            return None
        if self._meanings.means(self._text, "how"):
            return Act(kind=ActKind.FOLLOW_UP, text=steps_of(self.encoder, given))
        is_a_question = act.kind is ActKind.REQUEST or bool(_QUESTION.search(self._text))
        is_the_same_subject = self._is_about_the_help_given()
        if given.acted and is_the_same_subject and not _ASKS_FOR_FACTS.search(self._text):
            return None  # They may want the same done for something else.
        if not (is_a_question or (is_the_same_subject and act.kind is ActKind.TROUBLE)):
            return None
        sentence, closeness = self._nearest_sentence
        if self._fitting and not is_the_same_subject and not self._stays_on_the_subject(closeness):
            return None
        if closeness < ANSWERS and not is_a_question:
            return Act(kind=ActKind.NOT_HELPED)
        if closeness < MAY_ANSWER:
            return Act(kind=ActKind.FOLLOW_UP)
        return Act(kind=ActKind.FOLLOW_UP, text=sentence, in_doubt=closeness < ANSWERS)

    @cached_property
    def _nearest_sentence(self) -> tuple[str, float]:
        """Of the help that they have just had, with its closeness to their words."""
        given = self.judge_input.help_given
        return sentence_answering(self.encoder, given, self._text) if given else ("", 0)

    def _stays_on_the_subject(self, closeness: float) -> bool:
        """Another skill fits their words too, as a price list fits "how much is it?"."""
        points_back = bool(_POINTS_BACK.search(self._text))
        if not self._drawing.clear:
            return points_back or closeness >= _MAY_STAY
        has_no_subject = len(english.content(self._text)) <= _MOST_WORDS_OF_NO_SUBJECT
        return closeness >= (MAY_ANSWER if points_back and has_no_subject else _ANSWERS_WELL)
