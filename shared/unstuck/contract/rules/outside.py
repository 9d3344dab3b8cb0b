"""The table's entries for a turn that is about no round: a new matter, an offer, a skill's question, or a courtesy.

The desk answers these where nobody else will. Otherwise they go to the fallback skill or to the calling platform.
"""

from unstuck.contract.rules.gate import Barred, Basis, Wish, gate, is_declined
from unstuck.contract.rules.utterance import MAX_QUOTE, Utterance
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.desk import DeskReply, Says
from unstuck.contract.values.plain import Plain
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Ground
from unstuck.contract.values.steps import Cause, Note, Pass, SkillCall, StartRun, Step
from unstuck.contract.values.turns import Kind

_LATE = 8
"""For how many turns after a question a stray yes may still be about it."""

_COURTESIES = {
    ActKind.GREET: Says.GREETING,
    ActKind.ABILITIES: Says.ABILITIES,
    ActKind.THANKS: Says.THANKS,
    ActKind.HELPED: Says.HELPED,
}
_WHY_NOT = {
    Barred.UNSEEN: Says.CROSSED,
    Barred.INTERRUPTED: Says.INTERRUPTED,
    Barred.ALREADY_RAN: Says.ALREADY_RAN,
    Barred.ONLY_A_NOD: Says.STILL_OPEN,
    Barred.DECLINED: Says.DECLINED,
}
_CAUSES = {ActKind.UNEASE: Cause.UNEASE, ActKind.REQUEST: Cause.REQUEST, ActKind.STATUS: Cause.STATUS}


def while_held(utterance: Utterance, holder: str) -> Step:
    """Every message goes to the human being, and Unstuck says nothing."""
    if utterance.plain and utterance.plain.kind is Plain.NEVER_MIND and not utterance.is_edit:
        return Pass(stops=True, reply=DeskReply(says=Says.STOPPED))
    call = gate(utterance, Wish(holder, Basis.CONTINUATION))
    assert isinstance(call, SkillCall), "nothing bars a message to someone who waits for it"
    reply = DeskReply(says=Says.CARE) if utterance.act.self_harm else None
    return Pass(call=call.model_copy(update={"handoff": True}), reply=reply)


def care(utterance: Utterance) -> Step:
    handoff = utterance.rules.handoff
    if handoff and utterance.act.kind is ActKind.PERSON:
        call = gate(utterance, Wish(handoff, Basis.HANDOFF))
        if isinstance(call, SkillCall):
            return Pass(call=call, stops=True, reply=DeskReply(says=Says.CARE))
    return Pass(stops=True, reply=DeskReply(says=Says.CARE, offers=handoff))


def hand_off(utterance: Utterance) -> Step:
    rules = utterance.rules
    if rules.handoff:
        return _run(utterance, Wish(rules.handoff, Basis.HANDOFF, _matter(utterance)))
    question = utterance.participant.question
    if question and question.asks is Asks.SKILL and not rules.desk:
        return answer_skill(utterance)
    if rules.desk or (rules.offers and not rules.fallback):
        return Pass(reply=DeskReply(says=Says.NOBODY), put_off=utterance.participant.put_off)
    return _pass_on(utterance)


def probe(utterance: Utterance) -> Step:
    return StartRun(asked=True)


def invoke(utterance: Utterance) -> Step:
    assert utterance.rules.named
    return _run(utterance, Wish(utterance.rules.named, Basis.COMMAND))


def trouble(utterance: Utterance) -> Step:
    if not utterance.rules.desk:
        return StartRun(asked=False)
    ends_in_a_question = utterance.turns[-1].text.rstrip().endswith("?")
    cause = _CAUSES.get(utterance.act.kind, Cause.REQUEST if ends_in_a_question else Cause.TROUBLE)
    return StartRun(cause=cause, asked=True, since=_start_of_their_matter(utterance))


def request(utterance: Utterance) -> Step:
    return trouble(utterance) if utterance.rules.desk else _pass_on(utterance)


def me_too(utterance: Utterance) -> Step:
    if _is_only_a_peer(utterance) and not utterance.rules.desk:
        return Note()
    return trouble(utterance)


def follow_up(utterance: Utterance) -> Step:
    if utterance.served is None:
        return request(utterance)
    if utterance.act.text and not utterance.act.in_doubt:
        return _desk_says(utterance, Says.FOLLOW_UP)
    return _desk_says(utterance, Says.NOT_IN_TEXT, offers_a_person=True)


def not_helped(utterance: Utterance) -> Step:
    """The words that led to the help ground a new run, without the skills that were tried on them."""
    served = utterance.served
    if served is None:
        return trouble(utterance)
    if not utterance.rules.desk:
        return _pass_on(utterance)
    since = min((ground.turn for ground in served.dispatched.grounds), default=served.dispatched.answers[0])
    tried = [served.dispatched.skill]
    for delivery in utterance.state.deliveries.values():
        if delivery.helped is False and delivery.position > since and delivery.dispatched.person == utterance.person:
            tried.append(delivery.dispatched.skill)
    return StartRun(cause=Cause.NOT_HELPED, asked=True, since=since, tried=tuple(dict.fromkeys(tried)))


def refusal(utterance: Utterance) -> Step:
    """A no that answers no question is about the help that they have just had. What was done, a person must undo."""
    served = utterance.served
    if served is None:
        return stray_answer(utterance)
    if served.dispatched.skill in utterance.rules.telling:
        return not_helped(utterance)
    return _desk_says(utterance, Says.UNWANTED, offers_a_person=True)


def stop(utterance: Utterance) -> Step:
    if utterance.rules.desk:
        says = Says.TOO_LATE if _has_just_acted(utterance) else Says.STOPPED
        return Pass(stops=True, reply=DeskReply(says=says))
    passed = _pass_on(utterance)
    return passed.model_copy(update={"stops": True}) if isinstance(passed, Pass) else Pass(stops=True)


def courtesy(utterance: Utterance) -> Step:
    passed = _desk_says(utterance, _COURTESIES[utterance.act.kind])
    if isinstance(passed, Pass) and utterance.act.kind is ActKind.HELPED and utterance.participant.run:
        return passed.model_copy(update={"stops": True})
    return passed


def stray_answer(utterance: Utterance) -> Step:
    """Small talk, or an answer where nothing was asked."""
    rules = utterance.rules
    if _is_only_a_peer(utterance):
        return _desk_says(utterance, Says.NOT_YOURS) if rules.desk else Note()
    if utterance.plain and utterance.plain.kind is Plain.TAPPED:
        return Pass(holds=True, reply=DeskReply(says=Says.NO_LONGER_OPEN))
    if rules.fallback and not utterance.served:
        return _pass_on(utterance)
    return _desk_says(utterance, Says.ALL_RIGHT if utterance.served else Says.LISTENING)


def stray_yes(utterance: Utterance) -> Step:
    """It may be a late yes to work that they had passed over, so they are asked about that again."""
    late = utterance.participant.passed_over
    if not (utterance.rules.desk and late and late.skill):
        return stray_answer(utterance)
    if utterance.is_a_nod or utterance.answers[0] - late.turn > _LATE:
        return stray_answer(utterance)
    return _run(utterance, Wish(late.skill, Basis.MATCH, late.grounds, late.situation))


def run_after_all(utterance: Utterance) -> Step:
    if utterance.act.asks_to_run:
        return accept(utterance)
    if utterance.rules.desk and not utterance.is_a_nod:
        return held_back(Barred.DECLINED)
    return stray_answer(utterance)


def held_back(why: Barred) -> Step:
    """They are told why nothing has run. The question stands, unless it was answered before an edit."""
    reply = DeskReply(says=_WHY_NOT[why])
    return Pass(stops=True, reply=reply) if why is Barred.ALREADY_RAN else Pass(holds=True, reply=reply)


def courtesy_to_an_offer(utterance: Utterance) -> Step:
    """Someone who thanks us for offering to act may think that it has been done."""
    skill = utterance.question.skill
    rules = utterance.rules
    if rules.desk and skill and skill not in rules.telling and not is_declined(utterance, skill):
        return held_back(Barred.ONLY_A_NOD)
    return courtesy(utterance)


def accept(utterance: Utterance) -> Step:
    question = utterance.question
    assert question.skill
    is_a_person = question.skill == utterance.rules.handoff
    basis = Basis.HANDOFF if is_a_person else Basis.ANSWER
    grounds = question.grounds or _matter(utterance)
    return _run(utterance, Wish(question.skill, basis, grounds, question.situation, asked_at=question.turn))


def accept_unless_a_position(utterance: Utterance) -> Step:
    """What sounds like a take and names no line is a yes to the offer."""
    return leave_open(utterance) if utterance.plain else accept(utterance)


def refuse(utterance: Utterance) -> Step:
    return Pass(reply=DeskReply(says=Says.ALL_RIGHT), put_off=utterance.participant.put_off[1:])


def leave_open(utterance: Utterance) -> Step:
    """An offer stands through one unclear answer, and is then dropped."""
    if utterance.question.repeated:
        return Pass(stops=True, reply=DeskReply(says=Says.LEFT_OPEN))
    return Pass(holds=True, reply=DeskReply(says=Says.OFFER_STANDS))


def answer_skill(utterance: Utterance) -> Step:
    question = utterance.question
    assert question.skill
    if utterance.plain and utterance.plain.kind is Plain.TAPPED:
        return stray_answer(utterance)
    if utterance.act.declines and _would_take_it_for_an_answer(utterance):
        return stop(utterance)
    wish = Wish(question.skill, Basis.CONTINUATION, question.grounds, question.situation, asked_at=question.turn)
    return _run(utterance, wish)


def _run(utterance: Utterance, wish: Wish) -> Step:
    """Passes the turn to the skill, or says why not."""
    rules = utterance.rules
    verdict = gate(utterance, wish)
    if isinstance(verdict, SkillCall) and wish.basis is Basis.HANDOFF:
        return Pass(call=verdict, stops=True, reply=DeskReply(says=Says.HANDING_OFF))
    if isinstance(verdict, SkillCall):
        put_off = tuple(line for line in utterance.participant.put_off if line.skill != wish.skill)
        return Pass(call=verdict, stops=utterance.act.changes_subject, put_off=put_off)
    if verdict in _WHY_NOT:
        return held_back(verdict)
    if verdict is Barred.WITHDRAWN:
        return Pass(stops=True, reply=DeskReply(says=Says.WITHDRAWN, offers=rules.handoff if rules.offers else None))
    grounds = wish.grounds or (utterance.own_ground,)
    return StartRun(cause=Cause.CONFIRMATION, asked=False, skill=wish.skill, grounds=grounds)


def _pass_on(utterance: Utterance) -> Step:
    fallback = utterance.rules.fallback
    if fallback is None:
        return Pass(stops=utterance.act.changes_subject)
    return _run(utterance, Wish(fallback, Basis.FALLBACK))


def _desk_says(utterance: Utterance, says: Says, *, offers_a_person: bool = False) -> Step:
    if not utterance.rules.desk:
        return _pass_on(utterance)
    if offers_a_person and utterance.rules.handoff:
        return Pass(reply=DeskReply(says=says, offers=utterance.rules.handoff))
    return Pass(reply=DeskReply(says=says), put_off=utterance.participant.put_off)


def _would_take_it_for_an_answer(utterance: Utterance) -> bool:
    """The skill that asked acts. Only a tool or an agent, which asks with a continuation, is known to hear a no."""
    question = utterance.question
    asking = utterance.state.deliveries[utterance.state.turns[question.turn].dispatch_id or ""]
    return utterance.rules.does_work(question.skill) and asking.continuation is None


def _has_just_acted(utterance: Utterance) -> bool:
    """A skill that acts had their last message, and has asked nothing since."""
    served = utterance.served
    if served is None or served.answer or served.failed or utterance.participant.question:
        return False
    is_the_latest = served.dispatched.answers[-1] == max(utterance.state.results)
    return is_the_latest and served.dispatched.skill not in utterance.rules.telling


def _matter(utterance: Utterance) -> tuple[Ground, ...]:
    """The words of theirs that an offer was about. A bare yes would tell its skill nothing."""
    person = utterance.participant
    if utterance.served and utterance.served.dispatched.grounds:
        return utterance.served.dispatched.grounds
    if person.exchanges and (person.question or person.run):
        reworded = [exchange for exchange in person.exchanges if exchange.read.act.kind is ActKind.REWORD]
        turn = (reworded[-1] if reworded else person.exchanges[0]).read.answers[0]
    elif person.question:
        turn = max(turn for turn in utterance.state.results if turn < person.question.turn)
    else:
        return ()
    return (Ground(turn=turn, quote=utterance.state.turns[turn].text.strip()[:MAX_QUOTE]),)


def _start_of_their_matter(utterance: Utterance) -> int:
    """The turn after the last thing that was said back. While a run holds, only their latest words are new."""
    run = utterance.participant.run
    if run and not run.dormant:
        return utterance.answers[0]
    earlier = reversed(utterance.state.turns[: utterance.answers[0]])
    ours = (turn.turn for turn in earlier if turn.kind not in (Kind.MESSAGE, Kind.EVIDENCE))
    return next(ours, -1) + 1


def _is_only_a_peer(utterance: Utterance) -> bool:
    holding = set()
    for person, participant in utterance.state.participants.items():
        if participant.pending or (participant.run and not participant.run.dormant):
            holding.add(person)
    return bool(holding) and utterance.person not in holding
