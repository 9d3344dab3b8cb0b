"""The table's entries for a person who has a round before them.

Whatever a judge says, only the person's own words close a run, and only against the latest round once they have seen
it. An answer that cannot close gets another round with the same lines.
"""

from collections.abc import Iterable

from unstuck.contract.rules import outside
from unstuck.contract.rules.gate import Barred, Basis, Wish, gate, is_declined
from unstuck.contract.rules.put_off import still_theirs
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import ActKind, Objection
from unstuck.contract.values.desk import DeskReply, Says
from unstuck.contract.values.judge_input import SetAside
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Answered, Candidate, Recognition, SkillRun
from unstuck.contract.values.steps import Cause, KeepLines, KeepReason, Recognize, Redraw, SkillCall, StartRun, Step


def take(utterance: Utterance) -> Step:
    if utterance.act.kind is ActKind.LEAN and utterance.act.points_at:
        return add(utterance)
    position = utterance.act.line
    if position is None:
        position = _line_in_question(utterance)
    if position is None or position not in range(len(utterance.run.round.lines)) or position in utterance.act.denied:
        return unsettled(utterance)
    if not _can_close(utterance):
        return unsettled(utterance)
    return _taking(utterance, position, Basis.ANSWER)


def take_several(utterance: Utterance) -> Step:
    """Problems are dealt with one at a time. Rival readings of the same words need a choice."""
    lines = utterance.run.round.lines
    share_grounds = len(lines) > 1 and len({line.grounds for line in lines}) == 1
    are_rivals = share_grounds and not (utterance.run.memory.opened.is_a_menu and len(lines) == 2)
    if not (utterance.rules.desk and lines) or are_rivals or not _can_close(utterance):
        return unsettled(utterance)
    told_first = min(range(len(lines)), key=lambda position: lines[position].grounds[0].turn)
    position = told_first if utterance.act.line is None else utterance.act.line
    if position not in range(len(lines)):
        return unsettled(utterance)
    return _taking(utterance, position, Basis.ANSWER)


def invoke(utterance: Utterance) -> Step:
    """Naming a line's skill with a slash takes that line, and runs it once."""
    lines = utterance.run.round.lines
    positions = [position for position, line in enumerate(lines) if line.skill == utterance.rules.named]
    if len(positions) != 1 or not utterance.saw(utterance.run.round.turn):
        return outside.invoke(utterance)
    return _taking(utterance, positions[0], Basis.COMMAND)


def none_fits(utterance: Utterance) -> Step:
    """At the desk the next nearest skills follow, once. After those, a person is offered."""
    run = utterance.run
    if not (run.round.lines and _can_close(utterance)):
        return unsettled(utterance)
    closing = _closing(utterance, Answered.NONE_SHOWN)
    opened = run.memory.opened
    if not utterance.rules.desk or opened.is_second_try or opened.cause in (Cause.CONFIRMATION, Cause.REWORDED):
        return _with_way_on(utterance, closing)
    turned_down = [line.skill for line in run.round.lines] + [aside.skill for aside in run.memory.set_aside]
    first_ground = min(ground.turn for line in run.round.lines for ground in line.grounds)
    since = first_ground if opened.since is None else opened.since
    tried = tuple(dict.fromkeys(skill for skill in turned_down if skill))
    return closing.model_copy(update={"then": StartRun(cause=Cause.NONE_FIT, asked=True, since=since, tried=tried)})


def reword(utterance: Utterance) -> Step:
    """A rewording runs nothing. A skill that fits the new words is offered."""
    if not (utterance.act.quote and _can_close(utterance)):
        return unsettled(utterance)
    closing = _closing(utterance, Answered.REWORDED, situation=utterance.act.quote.strip())
    if not utterance.rules.offers:
        return closing
    then = StartRun(cause=Cause.REWORDED, asked=True, since=utterance.answers[0])
    return closing.model_copy(update={"then": then})


def set_aside(utterance: Utterance) -> Step:
    if not utterance.act.denied:
        return _keep(utterance, KeepReason.UNMOVED)
    if set(utterance.act.denied) >= set(range(len(utterance.run.round.lines))):
        return none_fits(utterance)
    return _redraw(utterance, utterance.act.denied)


def add(utterance: Utterance) -> Step:
    if not utterance.act.changes_subject:
        return _redraw(utterance, utterance.act.denied)
    if utterance.rules.desk:
        return outside.trouble(utterance)
    return _redraw(utterance, range(len(utterance.run.round.lines)))


def not_helped(utterance: Utterance) -> Step:
    """With no help given since the round, "it still does not work" is more of the situation."""
    return outside.not_helped(utterance) if utterance.served else add(utterance)


def admit(utterance: Utterance) -> Step:
    shown = utterance.run.round
    if shown.offered_read is None or not utterance.saw(shown.turn):
        return unsettled(utterance)
    return Redraw(admits=True)


def agree_to_read(utterance: Utterance) -> Step:
    """Beside a single line, a bare yes may as well be to that line, so they are asked."""
    if len(utterance.run.round.lines) == 1:
        return _owed(utterance, 0, tentative=True)
    return admit(utterance)


def refuse_read(utterance: Utterance) -> Step:
    return _keep(utterance, KeepReason.UNMOVED)


def ask(utterance: Utterance) -> Step:
    return _keep(utterance, KeepReason.ASKED)


def unsure(utterance: Utterance) -> Step:
    return _keep(utterance, KeepReason.UNSURE)


def unsettled(utterance: Utterance) -> Step:
    if utterance.saw(utterance.run.round.turn):
        return _keep(utterance, KeepReason.UNSETTLED)
    kept = _keep(utterance, KeepReason.UNSEEN)
    question = utterance.participant.question
    if isinstance(kept, KeepLines) and question and question.asks is Asks.GO_ON:
        return kept.model_copy(update={"line": question.line, "confirm": question.confirms})
    return kept


def aside(utterance: Utterance) -> Step:
    """Small talk, or a bare yes or no that may be to something said since. Only the desk goes back to the round."""
    if not utterance.rules.desk:
        return outside.stray_answer(utterance)
    if utterance.served and utterance.act.kind is ActKind.NO:
        return outside.refusal(utterance)
    return _keep(utterance, KeepReason.UNMOVED)


def turn_down(utterance: Utterance) -> Step:
    """A no to going on with one line. It cancels a confirmation, and otherwise sets that line aside."""
    question, act = utterance.question, utterance.act
    assert question.line is not None
    if not _can_close(utterance):
        return unsettled(utterance)
    if act.denied and question.line not in act.denied:
        return _redraw(utterance, act.denied)
    others_stand = len(utterance.run.round.lines) > 1
    if question.confirms and not (question.tentative and others_stand):
        cancelled = _closing(utterance, Answered.SHOWN, question.line, run=SkillRun.DECLINED)
        return cancelled.model_copy(update={"cancelled": True})
    if others_stand and act.kind is not ActKind.NONE:
        return _redraw(utterance, (question.line, *act.denied))
    return none_fits(utterance)


def ask_again(utterance: Utterance) -> Step:
    """The question stands through a question of theirs, and through one unclear answer."""
    question, act = utterance.question, utterance.act
    if act.declines:
        return turn_down(utterance)
    is_unclear = act.kind is not ActKind.ASK
    if is_unclear and question.repeated:
        return _keep(utterance, KeepReason.UNMOVED)
    if question.skill in utterance.rules.withdrawn:
        return Redraw()
    return KeepLines(
        why=KeepReason.OWED,
        line=question.line,
        confirm=question.confirms,
        tentative=question.tentative,
        repeated=question.repeated or is_unclear,
    )


def check_holds(utterance: Utterance) -> Step:
    """What would rule the line out is so."""
    assert utterance.question.line is not None
    return _redraw(utterance, (utterance.question.line,))


def check_fails(utterance: Utterance) -> Step:
    if not utterance.saw(utterance.question.turn):
        return unsettled(utterance)
    return _owed(utterance, utterance.question.line, tentative=True)


def _taking(utterance: Utterance, position: int, basis: Basis) -> Step:
    """A round comes first for a new objection, for a take in doubt, and wherever the gate wants a plain yes."""
    line = utterance.run.round.lines[position]
    objection = _new_objection(utterance, position)
    leans = utterance.act.kind is ActKind.LEAN
    if (objection or leans) and line.skill not in utterance.rules.withdrawn:
        return _owed(utterance, position, objection=objection, tentative=leans)
    if line.skill is None:
        return _with_way_on(utterance, _closing(utterance, Answered.SHOWN, position))
    verdict = gate(utterance, Wish(line.skill, basis, line.grounds, line.situation, utterance.run.round.turn, position))
    if isinstance(verdict, SkillCall):
        run = SkillRun.SELF_INVOKED if basis is Basis.COMMAND else SkillRun.DISPATCHED
        closing = _closing(utterance, Answered.SHOWN, position, run=run)
        return closing.model_copy(update={"call": verdict, "put_off": still_theirs(utterance, line)})
    if verdict is Barred.DECLINED:
        return _closing(utterance, Answered.SHOWN, position, run=SkillRun.DECLINED)
    if verdict in (Barred.ONLY_A_NOD, Barred.ALREADY_RAN):
        return outside.held_back(verdict)
    if verdict is Barred.WITHDRAWN:
        withdrawn = DeskReply(says=Says.WITHDRAWN, offers=utterance.rules.handoff if utterance.rules.offers else None)
        return _closing(utterance, Answered.SHOWN, position).model_copy(update={"reply": withdrawn})
    return _owed(utterance, position)


def _owed(
    utterance: Utterance, position: int | None, *, objection: Objection | None = None, tentative: bool = False
) -> Step:
    """Asks whether to go on with a line. The same question is put twice at most."""
    assert position is not None
    skill = utterance.run.round.lines[position].skill
    confirm = skill is not None and skill in utterance.rules.confirm and not is_declined(utterance, skill)
    repeated = not objection and _is_asked_again(utterance, position, confirm=confirm)
    if repeated and utterance.question.repeated:
        return _keep(utterance, KeepReason.UNMOVED)
    return KeepLines(
        why=KeepReason.OWED, line=position, objection=objection, confirm=confirm, tentative=tentative, repeated=repeated
    )


def _is_asked_again(utterance: Utterance, position: int, *, confirm: bool) -> bool:
    """They had this very question, and their answer was unclear. A plain yes never is."""
    question = utterance.participant.question
    if question is None or (utterance.plain and utterance.plain.agrees):
        return False
    return (question.asks, question.line, question.confirms) == (Asks.GO_ON, position, confirm)


def _closing(
    utterance: Utterance,
    answer: Answered,
    position: int | None = None,
    *,
    situation: str | None = None,
    run: SkillRun | None = None,
) -> Recognize:
    shown = utterance.run.shown
    line = None if position is None else shown.round.lines[position]
    against_other_lines = {raised.text for raised in shown.raised if raised.line != position}
    recognition = Recognition(
        answer=answer,
        situation=line.situation if line else situation,
        skill=line.skill if line else None,
        run=run,
        shown=tuple(Candidate(situation=line.situation, skill=line.skill) for line in shown.round.lines),
        dissent=tuple(text for text in shown.round.dissent if text not in against_other_lines),
    )
    return Recognize(recognition=recognition, quote=utterance.act.quote or utterance.own_ground.quote)


def _with_way_on(utterance: Utterance, closing: Recognize) -> Recognize:
    """The run has come to no skill, so a person is offered."""
    if not utterance.rules.offers:
        return closing
    return closing.model_copy(update={"reply": DeskReply(says=Says.NOTHING_FITS, offers=utterance.rules.handoff)})


def _can_close(utterance: Utterance) -> bool:
    """They have seen the latest round, and a judge's quote is of their own words."""
    quote = utterance.act.quote
    return utterance.saw(utterance.run.round.turn) and (quote is None or utterance.says(quote))


def _line_in_question(utterance: Utterance) -> int | None:
    """The line that a bare yes is about."""
    question = utterance.participant.question
    if question and question.asks is Asks.GO_ON:
        return question.line
    if question and question.asks is Asks.WHICH_LINE and len(utterance.run.round.lines) == 1:
        return 0
    return None


def _keep(utterance: Utterance, why: KeepReason) -> KeepLines | Redraw:
    """The lines are drawn again all the same if there is more to read, or one of their skills has been withdrawn."""
    attached = any(utterance.state.received[turn].attachments for turn in utterance.answers)
    withdrawn = any(line.skill in utterance.rules.withdrawn for line in utterance.run.round.lines)
    if attached or withdrawn or utterance.act.points_at or utterance.act.changed:
        return Redraw()
    return KeepLines(why=why)


def _redraw(utterance: Utterance, denied: Iterable[int]) -> Redraw:
    """Positions mean nothing unless the person has seen the order that they are in."""
    lines = utterance.run.round.lines
    positions = set(denied) if utterance.saw(utterance.run.round.turn) and not utterance.is_edit else set()
    gone = [line for position, line in enumerate(lines) if position in positions]
    staying = {line.skill for line in lines if line not in gone}
    turn = utterance.answers[-1]
    set_aside = []
    for line in gone:
        skill = None if line.skill in staying else line.skill
        set_aside.append(SetAside(situation=line.situation, skill=skill, turn=turn, grounds=line.grounds))
    return Redraw(set_aside=tuple(set_aside))


def _new_objection(utterance: Utterance, position: int) -> Objection | None:
    objection = utterance.act.objection
    raised = {(raised.line, raised.kind) for raised in utterance.run.shown.raised}
    if objection is None or (position, objection.kind) in raised:
        return None
    if utterance.says(objection.quote):
        return objection
    # A misquoted objection still holds the run back, but the person is never shown words that they did not write.
    return objection.model_copy(update={"quote": utterance.own_ground.quote})
