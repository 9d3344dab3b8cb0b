"""How each event changes the state."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

from unstuck.contract import events as e
from unstuck.contract.rules.consent import decline_stands
from unstuck.contract.state import Delivery, Exchange, PendingRound, Run, State
from unstuck.contract.values.gathering import MAX_POINTERS
from unstuck.contract.values.judge_input import RoundStanding
from unstuck.contract.values.results import Dispatched, Outcome, Result
from unstuck.contract.values.steps import Keep, Open, Step, Why
from unstuck.contract.values.turns import Author, Kind, Origin, Turn


def fold(events: Iterable[e.Event], state: State | None = None) -> State:
    return reduce(evolve, events, state or State())


def evolve(state: State, event: e.Event) -> State:
    state = _changed(state, event)
    if state.started and state.started.slack:
        return state._replace(outbox=state.outbox.after(event, len(state.turns) - 1))
    return state


def _changed(state: State, event: e.Event) -> State:
    match event:
        case e.ConversationStarted():
            return state._replace(started=event)
        case e.TurnReceived():
            return _received(state, event)
        case e.EvidenceGathered():
            state = state._replace(reads={**state.reads, event.locator: event.brought_by}) if event.locator else state
            return _said(state, Kind.EVIDENCE, event.text, origin=event.origin, author=event.source)
        case e.AttachmentsFetched():
            return state._replace(unfetched=tuple(turn for turn in state.unfetched if turn != event.of_turn))
        case e.AttachmentsRead():
            return state._replace(unread=tuple(turn for turn in state.unread if turn != event.of_turn))
        case e.TurnRead():
            return _read(state, event)
        case e.GatheringFinished() if pending := state.participant(event.person).pending:
            return _with_participant(state, event.person, pending=replace(pending, gathered=event), pointed_at=())
        case e.CatalogPinned() if pending := state.participant(event.person).pending:
            return _with_participant(state, event.person, pending=replace(pending, catalog=event.version))
        case e.RoundShown():
            return _shown(_said(state, Kind.ROUND, event.text), event)
        case e.SituationRecognized():
            state = _said(state, Kind.TRACE, event.text)
            state = _settled(state, event, Outcome.RECOGNIZED, text=event.text, recognition=event.recognition)
            return _with_participant(state, event.person, run=None, asking=None, since=event.turn + 1)
        case e.TurnPassed():
            return _passed(_settled(state, event, Outcome.PASSED), event)
        case e.TurnNoted():
            return _settled(state, event, Outcome.NOTED)
        case e.TurnFailed():
            state = state._replace(unread=tuple(turn for turn in state.unread if turn not in event.answers))
            return _settled(_said(state, Kind.NOTICE, event.text), event, Outcome.FAILED, text=event.text)
        case e.SkillDispatched():
            return _dispatched(state, event)
        case e.SkillWithheld():
            text = f"{state.results[event.answers[0]].text}\n\n{event.text}"
            return _amended(_said(state, Kind.NOTICE, event.text), event, text=text)
        case e.DispatchDelivered():
            return _delivery(state, event.dispatch, via=event.via)
        case e.DeliveryPostponed():
            return _delivery(state, event.dispatch, due=True, postponed=True, attempts=event.attempts)
        case e.DeliveryResumed():
            afresh = {"failed": False, "attempts": 0} if state.deliveries[event.dispatch].failed else {}
            return _delivery(state, event.dispatch, due=True, postponed=False, **afresh)
        case e.TurnsRetried():
            return _retried(state, event)
        case e.DispatchFailed():
            state = _said(state, Kind.NOTICE, event.text, dispatch_id=event.dispatch)
            return _released(_delivery(state, event.dispatch, failed=True), event.dispatch)
        case e.SkillReplied():
            return _replied(state, event)
        case e.WordsErased():
            return _erased(state, event)
    return state


def _received(state: State, event: e.TurnReceived) -> State:
    state = _said(state, Kind.MESSAGE, event.text, origin=event.origin, author=event.author)._replace(
        received={**state.received, event.turn: event},
        ids={**state.ids, event.id: event.turn},
        unread=(*state.unread, event.turn) if event.attachments else state.unread,
        unfetched=(*state.unfetched, event.turn) if event.fetch else state.unfetched,
    )
    if event.origin is Origin.PERSON:
        return _with_participant(state, event.author, waiting=(*state.participant(event.author).waiting, event.turn))
    return state._replace(results={**state.results, event.turn: Result(turn=event.turn, outcome=Outcome.NOTED)})


def _read(state: State, event: e.TurnRead) -> State:
    participant = state.participant(event.person)
    catalog = participant.run.catalog if participant.run and not isinstance(event.step, Open) else None
    # Whatever a judge says, only what stands in the person's own turns has been pointed at.
    theirs = (each for each in event.reading.points_at if any(state.turns[turn].says(each) for turn in event.answers))
    pointed_at = tuple(dict.fromkeys((*participant.pointed_at, *theirs)))[-MAX_POINTERS:]
    run = participant.run and replace(
        participant.run, declined=decline_stands(participant.run, event.reading, event.step)
    )
    return _with_participant(state, event.person, run=run, pending=PendingRound(event, catalog), pointed_at=pointed_at)


def _retried(state: State, event: e.TurnsRetried) -> State:
    state = state._replace(unread=(*state.unread, *event.answers)) if event.attachments else state
    theirs = {turn for turn in event.answers if state.turns[turn].origin is Origin.PERSON}
    state = state._replace(results={turn: result for turn, result in state.results.items() if turn not in theirs})
    return _with_participant(
        state, event.person, waiting=tuple(sorted(theirs.union(state.participant(event.person).waiting)))
    )


def _shown(state: State, event: e.RoundShown) -> State:
    participant = state.participant(event.person)
    assert participant.pending and participant.pending.catalog, "a round follows its reading and its pin"
    step, reading = participant.pending.read.step, participant.pending.read.reading
    asked = step.asked if isinstance(step, Open) else bool(participant.run and participant.run.asked) or reading.reopens
    only_about_lines = isinstance(step, Keep) or not (isinstance(step, Open) or reading.adds)
    before = participant.run.objections if participant.run and not isinstance(step, Open) else ()
    new = event.raised[-1:] if isinstance(step, Keep) and step.objection else ()
    raised = ((None if it.line is None else event.round.lines[it.line], it) for it in new)
    run = Run(
        participant.pending.catalog,
        asked,
        event,
        set_aside=participant.set_aside,
        offer=participant.offer,
        question=_question(step),
        declined=participant.declined,
        objections=(*before, *raised),
    )
    return _with_participant(
        _settled(state, event, Outcome.ROUND, text=event.text, round=event.round),
        event.person,
        run=run,
        asking=None,
        about_lines=participant.about_lines.union(event.answers) if only_about_lines else participant.about_lines,
    )


def _question(step: Step) -> Keep | None:
    if isinstance(step, Open) and step.skill is not None:
        return Keep(why=Why.OWED, line=0, confirm=True)
    return step if isinstance(step, Keep) and step.line is not None else None


def _passed(state: State, event: e.TurnPassed) -> State:
    run = state.participant(event.person).run
    survives = run is not None and run.asked and not event.stops
    state = _drifted(state, event.person, RoundStanding.DIGRESSED if survives else RoundStanding.DORMANT)
    return _with_participant(state, event.person, asking=None) if event.stops else state


def _dispatched(state: State, event: e.SkillDispatched) -> State:
    return _amended(state, event, dispatch=Dispatched(id=event.id, skill=event.skill))._replace(
        deliveries={**state.deliveries, event.id: Delivery(event, len(state.turns))},
        undelivered=(*state.undelivered, event.id),
    )


def _replied(state: State, event: e.SkillReplied) -> State:
    delivery = state.deliveries[event.dispatch]
    person, skill = delivery.dispatched.person, delivery.dispatched.skill
    state = _said(state, Kind.REPLY, event.text, author=skill, dispatch_id=event.dispatch)
    state = _delivery(state, event.dispatch, replies=delivery.replies | {event.id})
    if event.more:
        return _with_participant(_drifted(state, person, RoundStanding.DORMANT), person, asking=skill)
    return _released(state, event.dispatch)


def _erased(state: State, event: e.WordsErased) -> State:
    """Whatever was under way for an erased person ends here."""
    unread = tuple(turn for turn in state.unread if turn not in event.turns)
    state = state._replace(erased=state.erased.union(event.turns), erasures=state.erasures + 1, unread=unread)
    if event.person is None:
        return state
    for dispatch, delivery in state.deliveries.items():
        if delivery.dispatched.person == event.person:
            state = _delivery(state, dispatch, erased=True)
    return state._replace(
        participants={
            person: participant for person, participant in state.participants.items() if person != event.person
        }
    )


def _released(state: State, dispatch: str) -> State:
    dispatched = state.deliveries[dispatch].dispatched
    if state.participant(dispatched.person).asking != dispatched.skill:
        return state
    return _with_participant(state, dispatched.person, asking=None)


def _drifted(state: State, person: Author, standing: RoundStanding) -> State:
    run = state.participant(person).run
    if run is None or run.standing is RoundStanding.DORMANT:
        return state
    return _with_participant(state, person, run=replace(run, standing=standing))


def _delivery(state: State, dispatch: str, *, due: bool = False, **changes: Any) -> State:
    undelivered = dict.fromkeys((*state.undelivered, dispatch))
    return state._replace(
        deliveries={**state.deliveries, dispatch: replace(state.deliveries[dispatch], **changes)},
        undelivered=tuple(other for other in undelivered if due or other != dispatch),
    )


def _settled(state: State, event: e.Answering, outcome: Outcome, **fields: Any) -> State:
    result = Result(turn=event.answers[-1], outcome=outcome, **fields)
    waiting = tuple(turn for turn in state.participant(event.person).waiting if turn not in event.answers)
    state = state._replace(results={**state.results, **dict.fromkeys(event.answers, result)})
    participant = state.participant(event.person)
    exchanges = participant.exchanges
    if participant.pending and (
        isinstance(event, e.RoundShown) or (participant.run and isinstance(event, e.SituationRecognized | e.TurnPassed))
    ):
        exchanges = participant.exchanges_with(Exchange(participant.pending.read, event))
    return _with_participant(state, event.person, waiting=waiting, pending=None, exchanges=exchanges)


def _amended(state: State, event: e.Answering, **fields: Any) -> State:
    result = state.results[event.answers[0]].model_copy(update=fields)
    return state._replace(results={**state.results, **dict.fromkeys(event.answers, result)})


def _said(state: State, kind: Kind, text: str, origin: Origin = Origin.ASSISTANT, **fields: Any) -> State:
    turn = Turn(turn=len(state.turns), kind=kind, origin=origin, text=text, **fields)
    return state._replace(turns=(*state.turns, turn))


def _with_participant(state: State, person: Author, **changes: Any) -> State:
    return state._replace(participants={**state.participants, person: state.participant(person)._replace(**changes)})
