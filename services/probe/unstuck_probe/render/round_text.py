"""A round in words: an opening, its lines, and the one thing that it asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from unstuck.contract.events import RoundShown
from unstuck.contract.participant import memory_for_next_round
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.rounds import Line, WayOn
from unstuck.contract.values.skills import SkillEntry
from unstuck.contract.values.steps import Cause, KeepLines, KeepReason, StartRun, Step
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_probe.lines.derived import summary_of
from unstuck_probe.render import asides
from unstuck_probe.render.framing import behaviour_for
from unstuck_probe.render.lines import LineRenderer
from unstuck_probe.sections import sections

MAX_AREAS = 5


@dataclass(frozen=True)
class Parts:
    """Markdown, except that `owed` and `would_help` are plain text for the round's own fields."""

    lead: str = ""
    lines: str = ""
    closing: str = ""
    owed: str | None = None
    would_help: str | None = None


def worded(
    shown: RoundShown, utterance: Utterance, judge_input: JudgeInput, say: Wording, answer: str | None
) -> RoundShown:
    """The round with its text. `answer` is a judge's, to a question about the lines."""
    renderer = RoundRenderer(shown, utterance, judge_input, say)
    parts = renderer.parts()
    # A short offer is an answer to a plain request, and no investigation is under way.
    is_first_offer = shown.brief and isinstance(renderer.step, StartRun)
    behaviour = None if is_first_offer else behaviour_for(shown, utterance)
    opening = say(f"behaviour.{behaviour}") if behaviour else ""
    lead = asides.joined("\n\n", [*renderer.preface(answer), asides.joined(" ", [opening, parts.lead])])
    offered_read = asides.offered_read(shown.offer, say)
    closing = asides.joined("\n\n", [*renderer.cautions(), inline(offered_read or "", 2000), parts.closing])
    is_one_paragraph = not parts.lines and "\n" not in closing
    text = asides.joined(" " if is_one_paragraph else "\n\n", [lead, parts.lines, closing])
    fields = {
        "owed": parts.owed,
        "offered_read": offered_read,
        "would_help": parts.would_help or shown.round.would_help,
    }
    return shown.model_copy(
        update={
            "round": shown.round.model_copy(update=fields),
            "text": say.unrepeated(text, utterance.state.turns),
            "without_condition": renderer.positions(lambda line: not renderer.line_renderer.has_a_condition(line)),
            "declined": renderer.positions(renderer.line_renderer.is_declined),
            "lead": lead if parts.lines else None,
            "closing": closing if parts.lines else None,
            "behaviour": behaviour and behaviour.value,
        }
    )


def _what_it_is_about(skill: SkillEntry) -> str:
    """An article's description may be only its title."""
    opening = (sentence for section in sections(skill.body) for sentence in section.sentences)
    return next(opening, skill.description) if skill.article and not summary_of(skill) else skill.description


class RoundRenderer:
    def __init__(self, shown: RoundShown, utterance: Utterance, judge_input: JudgeInput, say: Wording) -> None:
        pending = utterance.participant.pending
        assert pending
        self.step: Step = pending.step
        self._pending = pending
        self._shown = shown
        self._utterance = utterance
        self._catalog = judge_input.catalog
        self._say = say
        self.line_renderer = LineRenderer(shown, utterance, judge_input, say)
        self._cause = memory_for_next_round(utterance.participant).opened.cause
        self._is_weak = bool(shown.drawing and shown.drawing.weak)

    @property
    def _lines(self) -> Sequence[Line]:
        return self._shown.round.lines

    @property
    def _a_yes_acts(self) -> bool:
        if len(self._lines) != 1:
            return False
        return self.line_renderer.acts(self._lines[0]) and not self.line_renderer.is_declined(self._lines[0])

    def positions(self, is_so: Callable[[Line], bool]) -> tuple[int, ...]:
        return tuple(position for position, line in enumerate(self._lines) if is_so(line))

    def parts(self) -> Parts:
        shown, step = self._shown, self.step
        if isinstance(step, KeepLines) and step.line is not None:
            return self._owed(self._lines[step.line], step)
        if isinstance(step, StartRun) and step.skill:
            confirm = step.skill in self._utterance.rules.confirm
            return self._owed(self._lines[0], KeepLines(why=KeepReason.OWED, confirm=confirm))
        if shown.way_on and shown.way_on is not WayOn.AGAIN:
            return self._way_on(shown.way_on)
        if not self._lines:
            return self._without_lines()
        if shown.way_on or isinstance(step, KeepLines):
            return self._again()
        if shown.at_issue is not None:
            return self._offer(self._lines[shown.at_issue])
        return self._in_brief() if shown.brief else self._in_full()

    def preface(self, answer: str | None) -> list[str]:
        """A word on a secret, on a stand-in and on what could not be read, and the answer to their question."""
        say, pending = self._say, self._pending
        notes = [asides.notes(self._utterance, self._catalog, say) if pending.step is pending.read.step else ""]
        if any(judgment and judgment.stands_in_for for judgment in (pending.read.judgment, self._shown.judgment)):
            notes.append(say("round.stand_in"))
        for unread in pending.gathered.unread if pending.gathered else ():
            notes.append(say(f"gather.{unread.why}", source=f"`{code(unread.source[:300])}`"))
        if answer:
            notes.append(inline(answer, 1200))
        elif self._utterance.act.kind is ActKind.ASK:
            notes += self._descriptions()
        return notes

    def cautions(self) -> list[str]:
        """What speaks against the round as a whole, and a decline that stands."""
        against_a_line = {raised.text for raised in self._shown.raised if raised.line is not None}
        general = (text for text in self._shown.round.dissent if text not in against_a_line)
        cautions = (
            [] if self._shown.brief else [self._say("round.dissent", dissent=inline(text, 800)) for text in general]
        )
        if any(map(self.line_renderer.is_declined, self._lines)):
            cautions.append(self._say("round.declined"))
        return cautions

    def _in_full(self) -> Parts:
        say, renderer = self._say, self.line_renderer
        if len(self._lines) == 1:
            lead = say("round.weak_one" if self._is_weak else "round.one")
            question = say("round.ask_one_acts" if self._a_yes_acts else "round.ask_one")
            would_help = self._shown.round.would_help or say("round.tell_more")
            return Parts(
                lead, renderer.in_full(), self._with_hint(f"{question} {say('round.tell_more')}"), would_help=would_help
            )
        lead = asides.joined(" ", [renderer.shared_grounds, say("round.weak" if self._is_weak else "round.several")])
        no_conditions = "" if renderer.all_have_conditions else say("round.no_conditions")
        closing = asides.joined(" ", [no_conditions, say("round.ask_several")])
        return Parts(lead, renderer.in_full(), self._with_hint(closing))

    def _in_brief(self) -> Parts:
        say = self._say
        if self._cause is Cause.NOT_HELPED:
            lead = say("desk.not_helped_lines")
        elif self._cause is Cause.NONE_FIT:
            lead = say("desk.next_nearest")
        else:
            lead = say("desk.closest" if self._is_weak else "desk.choices")
        if self._shown.offers:
            closing = say("desk.name_one_or_person")
        else:
            is_a_further_try = self._cause is Cause.REWORDED or not isinstance(self.step, StartRun)
            closing = self._with_hint(say("desk.which"), always=is_a_further_try)
        return Parts(lead, self.line_renderer.in_brief(), closing)

    def _offer(self, line: Line) -> Parts:
        say = self._say
        if self.line_renderer.is_declined(line):
            return Parts(say("offer.declined", skill=self.line_renderer.brief(line)))
        offer = "offer.acts" if self.line_renderer.acts(line) else "offer.tells"
        sorry = say("desk.sorry") if self._cause is Cause.NOT_HELPED else ""
        return Parts(sorry, closing=self._with_hint(say(offer, skill=self.line_renderer.brief(line))))

    def _owed(self, line: Line, step: KeepLines) -> Parts:
        """Says what will be done, and that a yes does it."""
        say = self._say
        situation = line.situation.rstrip(".")
        skill = self._catalog.by_name.get(line.skill or "")
        title = asides.title(line.skill, self._catalog)
        if line.skill is None or self.line_renderer.is_declined(line):
            question = say("owed.meant", situation=situation)
        elif step.repeated:
            question = say("owed.once_more", skill=title)
        elif self.line_renderer.acts(line):
            summary = summary_of(skill) if skill else ""
            what = say("owed.what", skill=title, summary=summary) if summary else title
            question = say("owed.cannot_be_undone" if step.confirm else "owed.acts", skill=what)
        else:
            question = say("owed.tells_anyway" if step.objection else "owed.tells", situation=situation)
        objection = asides.objection(step.objection, say) if step.objection else ""
        crossed = say("owed.unseen") if step.why is KeepReason.UNSEEN else ""
        owed = asides.joined(" ", [crossed, objection, question])
        hint = say("desk.ask_for_person") if step.repeated and self._may_ask_for_a_person() else ""
        return Parts(closing=asides.joined(" ", [inline(owed, 2000), hint]), owed=owed)

    def _again(self) -> Parts:
        """The person has these lines in full further up, so they are only named."""
        say = self._say
        many = "one" if len(self._lines) == 1 else "several"
        why = self.step.why if isinstance(self.step, KeepLines) else KeepReason.UNMOVED
        owed = None
        if why is KeepReason.UNSEEN:
            owed = say("owed.unseen")
        elif why is KeepReason.UNSETTLED and self._utterance.act.kind is ActKind.SEVERAL:
            owed = say("owed.one_at_a_time")
            return Parts(owed, self.line_renderer.in_brief(), say("round.ask_first"), owed)
        elif why is KeepReason.UNSETTLED:
            owed = say(f"owed.unsettled_{many}")
        closing = say("round.ask_one_acts" if self._a_yes_acts else f"round.ask_again_{many}")
        closing = self._with_hint(closing, always=why is KeepReason.ASKED and self._utterance.act.line is None)
        return Parts(owed or say(f"round.kept_{many}"), self.line_renderer.in_brief(), closing, owed)

    def _without_lines(self) -> Parts:
        say = self._say
        if self._shown.brief and isinstance(self.step, StartRun):
            lead = say("desk.not_helped" if self._cause is Cause.NOT_HELPED else "desk.not_covered")
            return Parts(lead, closing=say("desk.offer_person" if self._shown.offers else "desk.try_again"))
        question = self._shown.round.would_help or say("round.ask_none")
        return Parts(say("round.none"), closing=inline(question, 2000), would_help=question)

    def _way_on(self, way_on: WayOn) -> Parts:
        say = self._say
        if way_on is WayOn.PERSON:
            return Parts(closing=say("stuck.person"))
        if way_on is WayOn.CHECK and self._shown.checks is not None:
            question = say("stuck.check", condition=self._lines[self._shown.checks].rules_out.rstrip("."))
            return Parts(closing=inline(question, 2000), would_help=question)
        if way_on is WayOn.AREAS and (areas := self._areas()):
            question = say("stuck.areas", areas=", ".join(say("stuck.area", skill=title) for title in areas))
            return Parts(closing=self._with_hint(inline(question, 2000), always=True), would_help=question)
        if not self._lines:
            return Parts(closing=self._with_hint(say("stuck.rest"), always=True))
        closing = say("round.ask_one_acts" if self._a_yes_acts else "stuck.rest_with_lines")
        return Parts(say("round.kept_several"), self.line_renderer.in_brief(), self._with_hint(closing, always=True))

    def _areas(self) -> list[str]:
        """The skills nearest to what they have said, or else a spread of the catalog."""
        shown_before = [exchange.outcome for exchange in self._utterance.participant.exchanges]
        drawings = [event.drawing for event in (*shown_before, self._shown) if isinstance(event, RoundShown)]
        nearest = next((drawing.nearest for drawing in reversed(drawings) if drawing and drawing.nearest), ())
        names = list(self._catalog.candidates)
        spread = names[:: max(1, len(names) // MAX_AREAS)]
        return sorted(asides.title(name, self._catalog) for name in (nearest or spread)[:MAX_AREAS])

    def _descriptions(self) -> list[str]:
        asked_about = self._utterance.act.line
        descriptions = []
        for position, line in enumerate(self._lines):
            skill = self._catalog.by_name.get(line.skill or "")
            if skill and asked_about in (None, position):
                description = inline(_what_it_is_about(skill), 600)
                descriptions.append(self._say("round.about", skill=inline(skill.label), description=description))
        return descriptions if asked_about is not None or len(descriptions) == 1 else []

    def _with_hint(self, closing: str, *, always: bool = False) -> str:
        """Where the lines are long shots or a second try, the person is told that they can ask for a person."""
        is_in_doubt = always or self._is_weak or self._cause is Cause.NONE_FIT
        if is_in_doubt and self._may_ask_for_a_person():
            return f"{closing} {self._say('desk.ask_for_person')}"
        return closing

    def _may_ask_for_a_person(self) -> bool:
        return self._utterance.rules.offers and self._utterance.rules.handoff is not None
