"""The events that record a step, with their words. Ids and the shuffle are arguments, so this is pure."""

from collections.abc import Callable

from unstuck.contract.events import (
    Event,
    Raised,
    RoundShown,
    SituationRecognized,
    SkillDispatched,
    SkillWithheld,
    TurnNoted,
    TurnPassed,
    TurnRead,
)
from unstuck.contract.rules.checks import arrange, check
from unstuck.contract.rules.decide import next_move
from unstuck.contract.run import CONFIRM_ONLY_LINE, Exchange, memory_for_next_round
from unstuck.contract.state import State
from unstuck.contract.values.gathering import Offer
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.readings import Drawing, Judgment
from unstuck.contract.values.rounds import Ground, Line, Round
from unstuck.contract.values.steps import Keep, Note, Open, Pass, Recognize, Why
from unstuck.investigation.cycle import cycle
from unstuck.text.markdown import inline
from unstuck_probe.render.framing import frame
from unstuck_probe.render.renderer import RoundRenderer


def after_reading(
    state: State, read: TurnRead, renderer: RoundRenderer, dispatch_id: str, current_catalog: str
) -> list[Event]:
    """The reading, and whatever it settles at once. A trace always precedes its dispatch."""
    step, skill = read.step, next_move(read.step)
    to: dict[str, object] = {"person": read.person, "answers": read.answers}
    events: list[Event] = [read]
    dispatch = {**to, "id": dispatch_id, "skill": skill, "catalog": current_catalog}
    match step:
        case Recognize(recognition=found):
            run = state.participant(read.person).run
            assert run, "only a run is closed"
            trace = {
                "turn": len(state.turns),
                "recognition": found,
                "text": renderer.trace(step, brief=run.memory.opened.brief),
            }
            events.append(SituationRecognized.model_validate(to | trace))
            if found.skill and found.run is None:
                notice = {"turn": len(state.turns) + 1, "skill": found.skill, "text": renderer.withdrawn(found.skill)}
                events.append(SkillWithheld.model_validate(to | notice))
            dispatch |= {"catalog": run.catalog, "situation": found.situation}
            dispatch |= {"grounds": step.grounds, "dissent": found.dissent}
        case Pass():
            events.append(TurnPassed.model_validate(to | {"stops": step.stops}))
            if step.withheld:
                notice = {"turn": len(state.turns), "skill": step.withheld, "text": renderer.withdrawn(step.withheld)}
                events.append(SkillWithheld.model_validate(to | notice))
        case Note():
            events.append(TurnNoted.model_validate(to))
    return [*events, SkillDispatched.model_validate(dispatch)] if skill else events


def drawn_round(
    state: State,
    read: TurnRead,
    judge_input: JudgeInput,
    drawn: tuple[Drawing, Judgment | None],
    renderer: RoundRenderer,
    shuffle: Callable[[list[int]], None],
) -> RoundShown:
    drawing, judgment = drawn
    lines, dropped = check(drawing, judge_input, read.edition)
    memory = memory_for_next_round(state.participant(read.person))
    offer = memory.offer
    # Every returning person has earlier conversations, and beside one line that offer would spoil a plain yes.
    offer = Offer(files=offer.files) if len(lines) == 1 or not state.private_to(read.person) else offer
    arranged = arrange(lines, judge_input.round.lines if judge_input.round else (), shuffle)
    # In the first edition of the rules, a new drawing dropped the objections.
    raised = tuple(memory.objections_to(arranged)) if read.edition > 1 else ()
    shown = Round(
        turn=len(state.turns),
        lines=arranged,
        would_help=(drawing.would_help or "").strip() or None,
        dissent=(*(each for each in drawing.dissent if each.strip()), *(each.text for each in raised)),
        offered_read=renderer.offer(offer),
    )
    unframed = RoundShown(
        person=read.person,
        answers=read.answers,
        turn=shown.turn,
        round=shown,
        text="",
        offer=offer,
        raised=raised,
        drawing=drawing,
        judgment=judgment,
        dropped=tuple(dropped),
    )
    return _framed(state, read, judge_input, renderer, unframed)


def confirming_round(state: State, read: TurnRead, judge_input: JudgeInput, renderer: RoundRenderer) -> RoundShown:
    """The one line that asks whether to run the skill that a turn would have passed to."""
    assert isinstance(read.step, Open) and read.step.skill, "only a skill's run is confirmed"
    skill, said = read.step.skill, judge_input.latest[-1]
    line = Line(
        situation=renderer.say("confirm.situation", skill=skill),
        grounds=(Ground(turn=said.turn, quote=said.text[:400]),),
        rules_out=renderer.say("confirm.rules_out"),
        skill=skill,
    )
    shown = Round(turn=len(state.turns), lines=(line,), owed=renderer.owed(CONFIRM_ONLY_LINE, [line]))
    text = renderer.question(CONFIRM_ONLY_LINE, shown, judge_input, list(renderer.about([line], judge_input)))
    return RoundShown(person=read.person, answers=read.answers, turn=shown.turn, round=shown, text=text, at_issue=0)


def kept_round(
    state: State,
    read: TurnRead,
    judge_input: JudgeInput,
    renderer: RoundRenderer,
    answered: tuple[str | None, Judgment | None] = (None, None),
) -> RoundShown:
    answer, judgment = answered
    step, run = read.step, state.participant(read.person).run
    assert run and isinstance(step, Keep), "only a run's lines are kept"
    objected = [Raised(line=step.line, kind=it.kind, text=renderer.objection(it))] if (it := step.objection) else []
    offer = Offer() if step.why is Why.OWED else run.shown.offer
    shown = run.round.model_copy(
        update={
            "turn": len(state.turns),
            "owed": renderer.owed(step, run.round.lines, several=read.reading.wants_several),
            "offered_read": renderer.offer(offer),
            "dissent": (*run.round.dissent, *(each.text for each in objected)),
        }
    )
    unframed = RoundShown(
        person=read.person,
        answers=read.answers,
        turn=shown.turn,
        round=shown,
        text="",
        offer=offer,
        at_issue=step.line,
        judgment=judgment,
        raised=(*run.shown.raised, *objected),
    )
    return _framed(state, read, judge_input, renderer, unframed, answer)


def _framed(
    state: State,
    read: TurnRead,
    judge_input: JudgeInput,
    renderer: RoundRenderer,
    event: RoundShown,
    answer: str | None = None,
) -> RoundShown:
    """The behaviour is chosen once the lines are fixed, and changes only the words around them."""
    exchanges = state.participant(read.person).exchanges_with(Exchange(read, event))
    now, step = cycle(exchanges, state.turns), read.step
    framing = frame(now, exchanges, judge_input, renderer.say)
    shown = event.round.model_copy(update={"would_help": framing.would_help})
    before = preface(state, read, judge_input, renderer, event.judgment, answer)
    if isinstance(step, Keep) and step.why is Why.OWED:
        text = renderer.question(step, shown, judge_input, [framing.opening, *before])
    elif isinstance(step, Keep) and shown.lines:
        text = renderer.kept(shown, judge_input, [framing.opening, *before], several=read.reading.wants_several)
    else:
        text = renderer.round(event.model_copy(update={"round": shown}), judge_input, framing.opening, before)
    return event.model_copy(update={"round": shown, "text": text, "behaviour": now.behaviour.name.value})


def preface(
    state: State,
    read: TurnRead,
    judge_input: JudgeInput,
    renderer: RoundRenderer,
    judgment: Judgment | None,
    answer: str | None = None,
) -> list[str]:
    """A word on a stand-in and on what could not be read, and the answer to a question about the lines."""
    pending = state.participant(read.person).pending
    unread = pending.gathered.unread if pending and pending.gathered else ()
    stood_in = any(each and each.stands_in_for for each in (read.judgment, judgment))
    lines = enumerate(judge_input.round.lines if judge_input.round else ())
    asked_about = [line for position, line in lines if position in read.reading.asks_about]
    return [
        *([renderer.stand_in()] if stood_in else []),
        *map(renderer.unread, unread),
        *([inline(answer, 1200)] if answer else renderer.about(asked_about, judge_input)),
    ]
