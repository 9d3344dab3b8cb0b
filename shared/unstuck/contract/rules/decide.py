"""Deciding the step: what comes of a person's utterance, given a judge's reading of it.

The order is the contract's: invoked, reaches, owed, closing, and otherwise another round. This module may know the
state, the reading and the rules, and nothing else. Whatever a judge says, only the words of the person's waiting
turns close a run, and only against the latest round, once they have seen it.
"""

from unstuck.contract.rules.commands import invokes_probe
from unstuck.contract.rules.consent import awaiting_confirmation, is_confirmed, is_declined, refuses
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.run import Run
from unstuck.contract.values.judge_input import RoundStanding, SetAside
from unstuck.contract.values.readings import Answer, NoneShown, Objection, Reworded, Shown
from unstuck.contract.values.rounds import Answered, Candidate, Recognition, SkillRun
from unstuck.contract.values.steps import Keep, Note, Open, Pass, Recognize, Redraw, Step, Why

_RUNS = (SkillRun.DISPATCHED, SkillRun.SELF_INVOKED)


def decide(utterance: Utterance) -> Step:
    run = utterance.state.participant(utterance.person).run
    if invoked(utterance):
        return Open(asked=True)
    if run is None or not reaches(utterance, run):
        return confirmed_first(utterance, outside_a_run(utterance))
    if cancelled := cancelling(utterance, run):
        return cancelled
    answer = answer_in(utterance, run)
    if answer is None:
        return kept_if_all_stand(utterance, run, another_round(utterance, run))
    return owed(utterance, run, answer) or closing(utterance, run, answer)


def kept_if_all_stand(utterance: Utterance, run: Run, step: Redraw | Keep) -> Redraw | Keep:
    """Lines are not named again once one of their skills has been withdrawn."""
    gone = any(line.skill in utterance.rules.withdrawn for line in run.round.lines)
    return Redraw() if gone and isinstance(step, Keep) else step


def invoked(utterance: Utterance) -> bool:
    return invokes_probe(utterance.turns) or utterance.reading.invoked


def reaches(utterance: Utterance, run: Run) -> bool:
    """While a run holds, fresh unease is that run's. Once it is dormant, only reopening reaches it."""
    reading = utterance.reading
    if utterance.invokes_skill:
        return run.standing is not RoundStanding.DORMANT and answer_in(utterance, run) is not None
    if reading.stops:
        return False
    if run.standing is RoundStanding.DORMANT:
        return reading.reopens
    return reading.reaches or reading.unease


def cancelling(utterance: Utterance, run: Run) -> Recognize | Redraw | None:
    """A no to a confirmation closes the run as declined. If the line was only leant to, it sets that line aside."""
    line, reading = awaiting_confirmation(utterance, run), utterance.reading
    if line is None or utterance.invokes_skill or not refuses(reading, line):
        return None
    if run.question and run.question.tentative and len(run.round.lines) > 1:
        return Redraw(set_aside=_set_aside(utterance, run, (line,)))
    no = Shown(line=line, quote=utterance.turns[-1].text, declined=True)
    return closing(utterance, run, no).model_copy(update={"cancelled": True})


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
    if not isinstance(answer, Shown):
        return Keep(why=Why.OWED, objection=objection) if objection else None
    skill = run.round.lines[answer.line].skill
    if skill in utterance.rules.withdrawn:
        return None
    confirm = skill in utterance.rules.confirm and _skill_run(utterance, run, answer) in _RUNS
    if objection or answer.tentative or (confirm and not is_confirmed(utterance, run, answer.line)):
        return Keep(why=Why.OWED, line=line, objection=objection, confirm=confirm, tentative=answer.tentative)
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
    taken = {"situation": line.situation, "skill": line.skill, "run": _skill_run(utterance, run, answer)}
    return Recognize(recognition=recognition.model_copy(update=taken), quote=answer.quote, grounds=line.grounds)


def another_round(utterance: Utterance, run: Run) -> Redraw | Keep:
    """Lines are drawn again only where the ground moved."""
    reading, saw = utterance.reading, utterance.saw(run)
    set_aside = _set_aside(utterance, run, reading.sets_aside if saw else ())
    attached = any(utterance.state.received[turn].attachments for turn in utterance.answers)
    reads = attached or reading.points_at or reading.changed or admits(utterance, run)
    if set_aside or reads or reading.adds or not (reading.reaches or reading.reopens):
        return Redraw(set_aside=set_aside, admits=admits(utterance, run))
    if run.question and awaiting_confirmation(utterance, run) is not None and reading.answer is None:
        return run.question.model_copy(update={"objection": None})
    if reading.answer is None and not reading.unsettled:
        return Keep(why=Why.UNMOVED)
    return Keep(why=Why.UNSETTLED if saw else Why.UNSEEN)


def outside_a_run(utterance: Utterance) -> Open | Pass | Note:
    """The skill that is named comes first, then the one that asked for more, then a probe, then the fallback."""
    reading, rules = utterance.reading, utterance.rules
    asking = None if reading.changes_subject else utterance.state.participant(utterance.person).asking
    named = None if rules.named in rules.withdrawn else rules.named
    if asking in rules.withdrawn and not (named or reading.stops):
        return Pass(stops=True, withheld=asking)
    if (named and utterance.invokes_skill) or (not reading.stops and (named or asking)):
        return Pass(skill=named or asking)
    if not reading.stops and (reading.reaches or utterance.edition == 1) and _only_a_peer(utterance):
        return Note()
    if not reading.stops and reading.unease:
        return Open(asked=False)
    return Pass(skill=rules.fallback, stops=reading.stops or reading.changes_subject)


def confirmed_first(utterance: Utterance, step: Open | Pass | Note) -> Open | Pass | Note:
    """A passed turn runs no `confirm` skill, unless it answers what that skill itself has asked."""
    if not isinstance(step, Pass) or step.skill not in utterance.rules.confirm or utterance.edition == 1:
        return step
    if step.skill == utterance.state.participant(utterance.person).asking and not (utterance.rules.named or step.stops):
        return step
    return Pass(stops=True) if utterance.reading.stops else Open(asked=False, skill=step.skill)


def next_move(step: Step) -> str | None:
    """The skill that runs: a taken line's, unless its run was declined, or the one that a passed turn goes to."""
    match step:
        case Recognize(recognition=found) if found.run in _RUNS:
            return found.skill
        case Pass(skill=skill):
            return skill
    return None


def _skill_run(utterance: Utterance, run: Run, take: Shown) -> SkillRun | None:
    """What taking a line does about its skill. None where it has no skill, or none that may still be run."""
    skill = run.round.lines[take.line].skill
    if skill is None:
        return None
    if is_declined(utterance, run, take):
        return SkillRun.DECLINED
    if skill in utterance.rules.withdrawn:
        return None
    return SkillRun.SELF_INVOKED if utterance.invokes_skill else SkillRun.DISPATCHED


def _set_aside(utterance: Utterance, run: Run, positions: tuple[int, ...]) -> tuple[SetAside, ...]:
    gone = [line for position, line in enumerate(run.round.lines) if position in positions]
    staying = {line.skill for line in run.round.lines if line not in gone}
    return tuple(
        SetAside(
            situation=line.situation,
            skill=None if line.skill in staying else line.skill,
            turn=utterance.answers[-1],
            grounds=line.grounds,
        )
        for line in gone
    )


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
        for person, participant in utterance.state.participants.items()
        if (participant.run and participant.run.standing is not RoundStanding.DORMANT) or participant.pending
    }
    return bool(holding) and utterance.person not in holding
