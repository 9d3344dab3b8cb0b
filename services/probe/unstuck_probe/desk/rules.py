"""What the desk makes of a turn. It may start a run or pass a turn on, but only the probe's rules close one."""

from typing import NamedTuple

from unstuck.contract.rules.decide import confirmed_first, decide, invoked, kept_if_all_stand
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.run import Run
from unstuck.contract.state import Delivery, State
from unstuck.contract.values.desk import DeskReply, DeskRules, Intent, Says
from unstuck.contract.values.judge_input import RoundStanding
from unstuck.contract.values.readings import Reworded, Shown
from unstuck.contract.values.rounds import Answered
from unstuck.contract.values.steps import Keep, Note, Open, Pass, Recognize, Redraw, Step, Why
from unstuck.contract.values.turns import Author, Kind

_COURTESIES = {
    Intent.GREETING: Says.GREETING,
    Intent.ABILITIES: Says.ABILITIES,
    Intent.THANKS: Says.THANKS,
    Intent.HELPED: Says.HELPED,
}
_BARE_ANSWERS = (Intent.YES, Intent.NO, Intent.MAYBE)
_THEIRS = (Kind.MESSAGE, Kind.EVIDENCE)


class DeskDecision(NamedTuple):
    step: Step
    reply: DeskReply | None = None


def answer(utterance: Utterance) -> DeskDecision:
    """Care comes first, then a person, then an offer of the desk's own, and only then the probe's step."""
    step, desk = decide(utterance), utterance.rules.desk
    if desk is None:
        return DeskDecision(step)
    if decided := _care(utterance, desk) or _hand_off(utterance, desk) or _to_an_offer(utterance, desk):
        return decided
    if isinstance(step, Recognize):
        return DeskDecision(step, _after_closing(utterance, desk, step))
    if not desk.always or invoked(utterance) or _is_for_a_skill(utterance):
        return DeskDecision(step)
    if utterance.reading.stops:
        return DeskDecision(Pass(stops=True), DeskReply(says=_courtesy(utterance) or Says.STOPPED))
    run = utterance.state.participant(utterance.person).run
    if isinstance(step, Keep | Redraw) or (run and run.standing is not RoundStanding.DORMANT):
        return _during_a_run(utterance, run, step)
    return _outside_a_run(utterance, desk, step)


def needs_a_match(utterance: Utterance) -> bool:
    """Whether `answer` will ask which skill fits the words, so that the judge must draw before it is called."""
    desk, reading = utterance.rules.desk, utterance.reading
    if desk and desk.offers and isinstance(reading.answer, Reworded):
        return True
    wants_something = reading.intent is Intent.REQUEST or not (reading.intent or reading.unease or reading.reaches)
    return bool(desk and desk.always and utterance.rules.fallback and wants_something and not utterance.rules.named)


def standing_offer(state: State, person: Author, answers: tuple[int, ...]) -> str | None:
    """The skill that the desk asked about before these turns were written."""
    offered = state.participant(person).offered
    return offered.skill if offered and offered.turn < answers[0] else None


def with_a_person(state: State, person: Author, handoff: str | None) -> bool:
    asking = state.participant(person).asking
    in_inbox = (it.dispatched.skill for it in state.deliveries.values() if it.via == "inbox")
    return asking is not None and (asking == handoff or asking in in_inbox)


def reported_on(utterance: Utterance) -> Delivery | None:
    """The dispatch that the turn says has helped, or has not. A round shown since then is what it is about."""
    state, person = utterance.state, utterance.state.participant(utterance.person)
    last = state.last_delivery(utterance.person)
    if utterance.reading.intent not in (Intent.HELPED, Intent.NOT_HELPED) or last is None:
        return None
    return None if person.run and person.run.round.turn >= last.position else last


def _care(utterance: Utterance, desk: DeskRules) -> DeskDecision | None:
    if not utterance.reading.self_harm:
        return None
    if with_a_person(utterance.state, utterance.person, desk.handoff):
        return DeskDecision(Pass(skill=utterance.state.participant(utterance.person).asking), DeskReply(says=Says.CARE))
    if utterance.reading.intent is Intent.PERSON and desk.handoff not in utterance.rules.confirm:
        return DeskDecision(Pass(skill=desk.handoff, stops=True), DeskReply(says=Says.CARE))
    return DeskDecision(Pass(stops=True), DeskReply(says=Says.CARE, offers=desk.handoff))


def _hand_off(utterance: Utterance, desk: DeskRules) -> DeskDecision | None:
    if utterance.reading.intent is not Intent.PERSON:
        return None
    if with_a_person(utterance.state, utterance.person, desk.handoff):
        asking = utterance.state.participant(utterance.person).asking
        return DeskDecision(Pass(skill=asking), DeskReply(says=Says.WAITING))
    if desk.handoff:
        return _passed_to(utterance, desk.handoff, DeskReply(says=Says.HANDING_OFF))
    return DeskDecision(Pass(), DeskReply(says=Says.NOBODY)) if desk.always else None


def _to_an_offer(utterance: Utterance, desk: DeskRules) -> DeskDecision | None:
    """A bare yes or no is to the desk's question, which was the last thing asked."""
    skill, reading = standing_offer(utterance.state, utterance.person, utterance.answers), utterance.reading
    if skill is None or reading.intent not in _BARE_ANSWERS or invoked(utterance):
        return None
    is_person = skill == desk.handoff
    if reading.intent is Intent.NO or reading.declines_a_run:
        refused = DeskReply(says=Says.ALL_RIGHT, offers=None if is_person else desk.handoff)
        return DeskDecision(Pass(), refused)
    if reading.intent is Intent.MAYBE:
        return DeskDecision(Pass(), DeskReply(says=Says.UNCLEAR, offers=skill))
    if skill in utterance.rules.withdrawn:
        return DeskDecision(Pass(), DeskReply(says=Says.WITHDRAWN, offers=desk.handoff))
    return _passed_to(utterance, skill, DeskReply(says=Says.HANDING_OFF) if is_person else None)


def _passed_to(utterance: Utterance, skill: str, reply: DeskReply | None = None) -> DeskDecision:
    if skill in utterance.rules.confirm:
        return DeskDecision(Open(asked=False, skill=skill))
    return DeskDecision(Pass(skill=skill, stops=True), reply)


def _after_closing(utterance: Utterance, desk: DeskRules, step: Recognize) -> DeskReply | None:
    """A run that ends with no skill to run leads to one that fits the person's own words, or to a person."""
    found, run = step.recognition, utterance.state.participant(utterance.person).run
    if not desk.offers or found.run is not None:
        return None
    declined = utterance.reading.declines or bool(run and run.memory.declined)
    if found.answer is Answered.REWORDED and desk.fitting and not declined:
        return DeskReply(says=Says.OFFER_SKILL, offers=desk.fitting)
    return DeskReply(says=Says.NOTHING_FITS, offers=desk.handoff)


def _is_for_a_skill(utterance: Utterance) -> bool:
    """It names a skill, or answers one that has asked for more."""
    reading, rules = utterance.reading, utterance.rules
    if rules.named and rules.named not in rules.withdrawn and (utterance.invokes_skill or not reading.stops):
        return True
    asking = utterance.state.participant(utterance.person).asking
    return asking is not None and not (reading.stops or reading.changes_subject)


def _during_a_run(utterance: Utterance, run: Run | None, step: Step) -> DeskDecision:
    reading = utterance.reading
    about_the_round = reading.answer or reading.asks_about or reading.points_at or reading.reopens
    if (reading.changes_subject or reading.intent is Intent.REQUEST) and not about_the_round:
        return _new_matter(utterance, utterance.answers[0])
    if isinstance(step, Keep | Redraw):
        return DeskDecision(step)
    if says := _courtesy(utterance):
        return DeskDecision(Pass(), DeskReply(says=says))
    kept = Keep(why=Why.UNSETTLED if reading.intent is Intent.YES else Why.UNMOVED)
    return DeskDecision(kept_if_all_stand(utterance, run, kept) if run else kept)


def _outside_a_run(utterance: Utterance, desk: DeskRules, step: Step) -> DeskDecision:
    state, reading = utterance.state, utterance.reading
    put_off = state.participant(utterance.person).put_off
    if isinstance(reading.answer, Shown) and reading.answer.line in range(len(put_off)):
        line = put_off[reading.answer.line]
        return DeskDecision(Open(asked=True, brief=True, line=line, since=line.grounds[0].turn))
    if reading.intent is Intent.NOT_HELPED and (last := reported_on(utterance)):
        return DeskDecision(_second_try(utterance, last))
    if says := _courtesy(utterance):
        return DeskDecision(Pass(), DeskReply(says=says))
    if isinstance(step, Note) and not reading.unease:
        return DeskDecision(Pass(), DeskReply(says=Says.NOT_YOURS))
    if reading.intent is Intent.SMALL_TALK and utterance.rules.fallback:
        return DeskDecision(confirmed_first(utterance, Pass(skill=utterance.rules.fallback)))
    if reading.intent in (*_BARE_ANSWERS, Intent.SMALL_TALK) or reading.sets_aside:
        return DeskDecision(Pass(), DeskReply(says=Says.LISTENING))
    ours = (turn.turn for turn in reversed(state.turns[: utterance.answers[0]]) if turn.kind not in _THEIRS)
    return _new_matter(utterance, next(ours, -1) + 1)


def _new_matter(utterance: Utterance, since: int) -> DeskDecision:
    reading, rules = utterance.reading, utterance.rules
    if rules.fallback and rules.desk and not rules.desk.fitting and needs_a_match(utterance):
        return _passed_to(utterance, rules.fallback)
    trouble = reading.intent is not Intent.REQUEST and (
        reading.unease or reading.adds or reading.intent is Intent.NOT_HELPED
    )
    return DeskDecision(Open(asked=True, brief=not trouble, since=since))


def _second_try(utterance: Utterance, last: Delivery) -> Open:
    """The words that led to the dispatch ground a new run, without the skills that were tried on them."""
    dispatched = last.dispatched
    since = min((ground.turn for ground in dispatched.grounds), default=dispatched.answers[0])
    earlier = (it for it in utterance.state.deliveries.values() if it.helped is False and it.position > since)
    tried = [it.dispatched.skill for it in (*earlier, last) if it.dispatched.person == utterance.person]
    return Open(asked=True, since=since, tried=tuple(dict.fromkeys(tried)))


def _courtesy(utterance: Utterance) -> Says | None:
    return _COURTESIES.get(utterance.reading.intent) if utterance.reading.intent else None
