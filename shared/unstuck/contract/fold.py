"""Works out a conversation's `State` from its events.

Only the events are stored. `evolve` applies one of them to a state, and `fold` applies many. Neither decides anything
or does I/O, so every process that reads a log comes to the same state.

This module keeps the turns, results and deliveries. `participant` keeps each person's run and open question.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar

from unstuck.contract import events as e
from unstuck.contract import participant
from unstuck.contract.growing import appended, frozen_copy, mutable_copy, updated
from unstuck.contract.handover import HandoverEvent, ended, handovers_after
from unstuck.contract.state import Delivery, State
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.results import Dispatched, Outcome, Result
from unstuck.contract.values.steps import StartRun
from unstuck.contract.values.turns import Author, Kind, Origin, Turn

T = TypeVar("T")

_MAX_EVENTS_TO_COPY_FOR = 8
"""For more events than this, `fold` copies the state once and then changes that copy in place."""


def fold(events: Iterable[e.Event], state: State | None = None) -> State:
    """The state after these events, starting from `state` or from an empty conversation."""
    listed = list(events)
    state = state or State()
    if len(listed) > _MAX_EVENTS_TO_COPY_FOR:
        return frozen_copy(reduce(evolve, listed, mutable_copy(state)))
    return reduce(evolve, listed, state)


def evolve(state: State, event: e.Event) -> State:
    """The state after one event."""
    state = _conversation_after(state, event)
    if isinstance(event, e.Answering):
        person = participant.after(state.participant(event.person), event, state.turns)
        state = _with_participant(state, event.person, person)
    elif isinstance(event, HandoverEvent):
        state = _after_skill(state, event)
    return state


def _conversation_after(state: State, event: e.Event) -> State:
    match event:
        case e.ConversationStarted():
            return state._replace(started=event)
        case e.TurnReceived():
            return _received(state, event)
        case e.EvidenceGathered():
            if event.locator:
                state = state._replace(reads={**state.reads, event.locator: event.brought_by})
            return _with_turn(state, Kind.EVIDENCE, event.text, origin=event.origin, author=event.source)
        case e.AttachmentsFetched():
            return state._replace(unfetched=_without(state.unfetched, [event.of_turn]))
        case e.ThreadJoined() if event.of_turn not in state.unfetched:
            # Turns are fetched and read in order, so this one now waits for those before it.
            unread = _including(state.unread, event.of_turn)
            return state._replace(unread=unread, unfetched=(*state.unfetched, event.of_turn))
        case e.AttachmentsRead():
            return state._replace(unread=_without(state.unread, [event.of_turn]))
        case e.TurnRead(step=StartRun()):
            return _leaving_a_handover(state, event.person)
        case e.RoundShown() if _has_closed_a_run(state, event.answers[0]):
            state = _with_turn(state, Kind.ROUND, event.text)
            return _with_more_text(state, event, event.text, round=event.round)
        case e.RoundShown():
            state = _with_turn(state, Kind.ROUND, event.text)
            return _with_result(state, event, Outcome.ROUND, text=event.text, round=event.round)
        case e.SituationRecognized():
            state = _with_turn(state, Kind.TRACE, event.text)
            return _with_result(state, event, Outcome.RECOGNIZED, text=event.text, recognition=event.recognition)
        case e.TurnPassed():
            if event.stops:
                state = _leaving_a_handover(state, event.person)
            return _with_result(state, event, Outcome.PASSED)
        case e.TurnNoted():
            return _with_result(state, event, Outcome.NOTED)
        case e.TurnFailed():
            state = state._replace(unread=_without(state.unread, event.answers))
            state = _with_turn(state, Kind.NOTICE, event.text)
            return _with_result(state, event, Outcome.FAILED, text=event.text)
        case e.TurnsRetried():
            return _retried(state, event)
        case e.SkillDispatched():
            return _dispatched(state, event)
        case e.SkillWithheld() | e.DeskAnswered():
            state = _with_turn(state, Kind.NOTICE, event.text)
            return _with_more_text(state, event, event.text)
        case e.HelpReported():
            is_still_due = event.dispatch in state.undelivered
            return _with_delivery(state, event.dispatch, due=is_still_due, helped=event.helped)
        case e.LinesPutOff():
            return _with_delivery(state, event.dispatch, due=True, reminder=event.text)
        case e.PersonReminded():
            return _reminded(state, event)
        case e.DispatchDelivered():
            return _with_delivery(state, event.dispatch, via=event.via)
        case e.DeliveryResumed() if state.deliveries[event.dispatch].failed:
            return _with_delivery(state, event.dispatch, due=True, failed=False, called=None)
        case e.DeliveryResumed():
            return _with_delivery(state, event.dispatch, due=True)
        case e.DispatchFailed():
            state = _with_turn(state, Kind.NOTICE, event.text, dispatch_id=event.dispatch)
            return _with_delivery(state, event.dispatch, failed=True)
        case e.SkillReplied():
            return _replied(state, event)
        case e.SkillCalled():
            return _with_delivery(state, event.dispatch, due=True, called=event)
        case e.WordsErased():
            return _erased(state, event)
    return state


def _received(state: State, event: e.TurnReceived) -> State:
    """A person's turn waits to be read. Any other turn needs no answer, so it has its result at once."""
    state = _with_turn(state, Kind.MESSAGE, event.text, origin=event.origin, author=event.author)
    state = state._replace(
        received=updated(state.received, {event.turn: event}),
        ids=updated(state.ids, {event.id: event.turn}),
    )
    if event.attachments:
        state = state._replace(unread=(*state.unread, event.turn))
    if event.fetch:
        state = state._replace(unfetched=(*state.unfetched, event.turn))
    if event.origin is Origin.PERSON:
        person = participant.after_sending(state.participant(event.author), [event.turn])
        return _with_participant(state, event.author, person)
    noted = Result(turn=event.turn, outcome=Outcome.NOTED)
    return state._replace(results=updated(state.results, {event.turn: noted}))


def _dispatched(state: State, event: e.SkillDispatched) -> State:
    state = _amend_result(state, event, dispatch=Dispatched(id=event.id, skill=event.skill))
    return state._replace(
        deliveries=updated(state.deliveries, {event.id: _new_delivery(state, event)}),
        undelivered=(*state.undelivered, event.id),
    )


def _new_delivery(state: State, event: e.SkillDispatched) -> Delivery:
    """An answer to a skill's own question continues the reply that asked it."""
    person = state.participant(event.person)
    question = person.question
    if question and question.asks is Asks.SKILL and question.skill == event.skill:
        asking_turn = state.turns[question.turn]
        asking = state.deliveries[asking_turn.dispatch_id or ""]
        return Delivery(event, len(state.turns), answer=person.act, continues=asking.continuation)
    return Delivery(event, len(state.turns))


def _replied(state: State, event: e.SkillReplied) -> State:
    delivery = state.deliveries[event.dispatch]
    state = _with_turn(
        state,
        Kind.REPLY,
        event.text,
        dispatch_id=event.dispatch,
        author=delivery.dispatched.skill,
        from_person=bool(event.from_person),
    )
    replies = delivery.replies | {event.id}
    return _with_delivery(state, event.dispatch, replies=replies, continuation=event.continuation)


def _reminded(state: State, event: e.PersonReminded) -> State:
    state = _with_turn(state, Kind.NOTICE, event.text, dispatch_id=event.dispatch)
    state = _with_delivery(state, event.dispatch, reminder=None)
    author = state.deliveries[event.dispatch].dispatched.person
    person = participant.after_reminder(state.participant(author), event.turn)
    return _with_participant(state, author, person)


def _retried(state: State, event: e.TurnsRetried) -> State:
    """The person's failed turns lose their results, and wait to be read again."""
    if event.attachments:
        state = state._replace(unread=(*state.unread, *event.answers))
    retried = [turn for turn in event.answers if state.turns[turn].origin is Origin.PERSON]
    results = {turn: result for turn, result in state.results.items() if turn not in retried}
    state = state._replace(results=results)
    person = participant.after_sending(state.participant(event.person), retried)
    return _with_participant(state, event.person, person)


def _after_skill(state: State, event: HandoverEvent) -> State:
    """A skill or an operator has had the person's turn. While a human being holds them, no question is open."""
    dispatched = state.deliveries[event.dispatch].dispatched
    person = state.participant(dispatched.person)
    if isinstance(event, e.DispatchDelivered) and dispatched.answers[-1] < person.stopped_at:
        return state  # They left while this message was on its way to the inbox.
    state = state._replace(handovers=handovers_after(state.handovers, event, dispatched))
    if state.is_held(dispatched.person):
        changed = participant.after_handover(person)
    elif isinstance(event, e.SkillReplied) and event.more:
        changed = participant.after_skills_question(person, dispatched, event)
    elif isinstance(event, e.SkillReplied | e.DispatchFailed):
        changed = participant.after_skills_end(person, dispatched.skill)
    else:
        return state
    if changed == person:
        return state
    return _with_participant(state, dispatched.person, changed)


def _leaving_a_handover(state: State, person: Author) -> State:
    if not state.is_held(person):
        return state
    return state._replace(handovers=ended(state.handovers, person))


def _erased(state: State, event: e.WordsErased) -> State:
    """Whatever was under way for an erased person ends here."""
    unread = _without(state.unread, event.turns)
    state = state._replace(erased=state.erased.union(event.turns), erasures=state.erasures + 1, unread=unread)
    if event.person is None:
        return state
    for dispatch, delivery in state.deliveries.items():
        if delivery.dispatched.person == event.person:
            state = _with_delivery(state, dispatch, erased=True)
    others = {author: person for author, person in state.participants.items() if author != event.person}
    return state._replace(participants=others, handovers=ended(state.handovers, event.person))


def _with_delivery(state: State, dispatch: str, *, due: bool = False, **changes: Any) -> State:
    """Changes a delivery's fields. `due` says whether the dispatcher still has work to do on it afterwards."""
    delivery = replace(state.deliveries[dispatch], **changes)
    state = state._replace(deliveries=updated(state.deliveries, {dispatch: delivery}))
    if due:
        return state._replace(undelivered=_including(state.undelivered, dispatch))
    return state._replace(undelivered=_without(state.undelivered, [dispatch]))


def _with_result(state: State, event: e.Answering, outcome: Outcome, **fields: Any) -> State:
    result = Result(turn=event.answers[-1], outcome=outcome, **fields)
    return state._replace(results=updated(state.results, dict.fromkeys(event.answers, result)))


def _has_closed_a_run(state: State, turn: int) -> bool:
    return turn in state.results and state.results[turn].outcome is Outcome.RECOGNIZED


def _with_more_text(state: State, event: e.Answering, text: str, **fields: Any) -> State:
    """Adds a paragraph to the result that the turns already have."""
    earlier = state.results[event.answers[0]].text
    return _amend_result(state, event, text=f"{earlier}\n\n{text}".lstrip(), **fields)


def _amend_result(state: State, event: e.Answering, **fields: Any) -> State:
    result = state.results[event.answers[0]].model_copy(update=fields)
    return state._replace(results=updated(state.results, dict.fromkeys(event.answers, result)))


def _with_turn(state: State, kind: Kind, text: str, origin: Origin = Origin.ASSISTANT, **fields: Any) -> State:
    turn = Turn(turn=len(state.turns), kind=kind, origin=origin, text=text, **fields)
    return state._replace(turns=appended(state.turns, turn))


def _with_participant(state: State, author: Author, person: participant.ParticipantState) -> State:
    return state._replace(participants={**state.participants, author: person})


def _including(items: tuple[T, ...], item: T) -> tuple[T, ...]:
    if item in items:
        return items
    return (*items, item)


def _without(items: tuple[T, ...], removed: Collection[T]) -> tuple[T, ...]:
    return tuple(item for item in items if item not in removed)
