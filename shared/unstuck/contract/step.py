"""The step: what comes of a person's utterance, given a judge's reading of it.

The order is the contract's: invoked, reaches, owed, closing, and otherwise another round. This module may know the
state, the reading and the rules, and nothing else. Whatever a judge says, only the words of the person's waiting
turns close a run, and only against the latest round, once they have seen it.
"""

from dataclasses import dataclass

from unstuck.contract.commands import invokes_probe, named_skill
from unstuck.contract.readings import Answer, NoneShown, Objection, Reading, Reworded, Shown
from unstuck.contract.rounds import Answered, Candidate, Recognition, SkillRun
from unstuck.contract.scene import SetAside, Standing
from unstuck.contract.state import Run, State
from unstuck.contract.steps import Keep, Note, Open, Pass, Recognize, Redraw, Rules, Step, Why
from unstuck.contract.turns import Author, Turn


@dataclass(frozen=True)
class Utterance:
    """A person's waiting turns, read as one."""

    state: State
    person: Author
    answers: tuple[int, ...]
    reading: Reading
    rules: Rules

    @property
    def turns(self) -> list[Turn]:
        return [self.state.turns[turn] for turn in self.answers]

    def says(self, quote: str) -> bool:
        return any(turn.says(quote) for turn in self.turns)

    def saw(self, run: Run) -> bool:
        """It was written after the latest round, with that round in view."""
        sent = (self.state.received[turn] for turn in self.answers)
        return all(min(turn.turn, turn.turn if turn.seen is None else turn.seen) >= run.round.turn for turn in sent)

    @property
    def invokes_skill(self) -> bool:
        return self.rules.named is not None and named_skill(self.turns[-1], [self.rules.named]) is not None


def decide(utterance: Utterance) -> Step:
    run = utterance.state.seat(utterance.person).run
    if invoked(utterance):
        return Open(asked=True)
    if run is None or not reaches(utterance, run):
        return outside_a_run(utterance)
    answer = answer_in(utterance, run)
    if answer is None:
        return another_round(utterance, run)
    return owed(utterance, run, answer) or closing(utterance, run, answer)


def invoked(utterance: Utterance) -> bool:
    return invokes_probe(utterance.turns) or utterance.reading.invoked


def reaches(utterance: Utterance, run: Run) -> bool:
    """While a run holds, fresh unease is that run's. Once it is dormant, only reopening reaches it."""
    reading = utterance.reading
    if utterance.invokes_skill:
        return run.standing is not Standing.DORMANT and answer_in(utterance, run) is not None
    if reading.stops:
        return False
    if run.standing is Standing.DORMANT:
        return reading.reopens
    return reading.reaches or reading.unease


def answer_in(utterance: Utterance, run: Run) -> Answer | None:
    """The answer, if it is one that could close: in the person's words, and to a round that offered it."""
    lines, reading = run.round.lines, utterance.reading
    if not utterance.saw(run):
        return None
    if utterance.invokes_skill:
        taken = [position for position, line in enumerate(lines) if line.skill == utterance.rules.named]
        return Shown(line=taken[0], quote=utterance.turns[-1].text) if len(taken) == 1 else None
    answer = reading.answer
    if answer is None or reading.unsettled or admits(utterance, run) or not utterance.says(answer.quote):
        return None
    match answer:
        case Shown(line=line) if line not in range(len(lines)) or line in reading.sets_aside:
            return None
        case NoneShown() if not lines:
            return None
    return answer


def admits(utterance: Utterance, run: Run) -> bool:
    return utterance.reading.admits and run.round.offered_read is not None and utterance.saw(run)


def owed(utterance: Utterance, run: Run, answer: Answer) -> Keep | None:
    """A round comes first for a new objection, for a take in doubt, and before work that cannot be undone."""
    line = answer.line if isinstance(answer, Shown) else None
    objection = _new_objection(utterance, run, line)
    runs_now = isinstance(answer, Shown) and not answer.declined
    confirm = runs_now and line is not None and run.round.lines[line].skill in utterance.rules.confirm
    just_asked = run.shown.at_issue == line and run.standing is Standing.FRESH
    tentative = isinstance(answer, Shown) and answer.tentative
    if objection or tentative or (confirm and not just_asked):
        return Keep(why=Why.OWED, line=line, objection=objection, confirm=confirm)
    return None


def closing(utterance: Utterance, run: Run, answer: Answer) -> Recognize:
    position = answer.line if isinstance(answer, Shown) else None
    elsewhere = {raised.text for raised in run.shown.raised if raised.line != position}
    recognition = Recognition(
        answer=Answered(answer.kind),
        situation=answer.quote.strip() if isinstance(answer, Reworded) else None,
        shown=tuple(Candidate(situation=line.situation, skill=line.skill) for line in run.round.lines),
        dissent=tuple(text for text in run.round.dissent if text not in elsewhere),
    )
    if not isinstance(answer, Shown):
        return Recognize(recognition=recognition, quote=answer.quote)
    line = run.round.lines[answer.line]
    how = SkillRun.DECLINED if answer.declined else SkillRun.DISPATCHED
    how = SkillRun.SELF_INVOKED if utterance.invokes_skill else how
    taken = {"situation": line.situation, "skill": line.skill, "run": how if line.skill else None}
    return Recognize(recognition=recognition.model_copy(update=taken), quote=answer.quote, grounds=line.grounds)


def another_round(utterance: Utterance, run: Run) -> Redraw | Keep:
    """Lines are drawn again only where the ground moved."""
    reading, saw = utterance.reading, utterance.saw(run)
    set_aside = tuple(
        SetAside(situation=line.situation, skill=line.skill, turn=utterance.answers[-1])
        for position, line in enumerate(run.round.lines)
        if saw and position in reading.sets_aside
    )
    attached = any(utterance.state.received[turn].attachments for turn in utterance.answers)
    reads = attached or reading.points_at or reading.changed or admits(utterance, run)
    if set_aside or reads or reading.adds or not (reading.reaches or reading.reopens):
        return Redraw(set_aside=set_aside, admits=admits(utterance, run))
    if reading.answer is None and not reading.unsettled:
        return Keep(why=Why.UNMOVED)
    return Keep(why=Why.UNSETTLED if saw else Why.UNSEEN)


def outside_a_run(utterance: Utterance) -> Open | Pass | Note:
    """The skill that is named comes first, then the one that asked for more, then a probe, then the fallback."""
    reading, rules = utterance.reading, utterance.rules
    asking = utterance.state.seat(utterance.person).asking
    if utterance.invokes_skill or (not reading.stops and (rules.named or asking)):
        return Pass(skill=rules.named or asking)
    if not reading.stops and _only_a_peer(utterance):
        return Note()
    if not reading.stops and reading.unease:
        return Open(asked=False)
    return Pass(skill=rules.fallback, stops=reading.stops)


def next_move(step: Step) -> str | None:
    """The skill that runs: a taken line's, unless its run was declined, or the one that a passed turn goes to."""
    match step:
        case Recognize(recognition=Recognition(run=SkillRun.DISPATCHED | SkillRun.SELF_INVOKED, skill=skill)):
            return skill
        case Pass(skill=skill):
            return skill
    return None


def _new_objection(utterance: Utterance, run: Run, line: int | None) -> Objection | None:
    objection = utterance.reading.objection
    if objection is None or any((each.line, each.kind) == (line, objection.kind) for each in run.shown.raised):
        return None
    # A misquoted objection still holds the run back; the person is only never shown words that they did not write.
    quote = objection.quote if utterance.says(objection.quote) else utterance.turns[-1].text
    return objection.model_copy(update={"quote": quote})


def _only_a_peer(utterance: Utterance) -> bool:
    holding = {
        person
        for person, seat in utterance.state.seats.items()
        if (seat.run and seat.run.standing is not Standing.DORMANT) or seat.underway
    }
    return bool(holding) and utterance.person not in holding
