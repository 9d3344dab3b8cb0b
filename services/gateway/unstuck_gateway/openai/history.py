"""Storing what is new in a request's history."""

from collections.abc import Collection, Sequence

from unstuck.contract.events import ConversationStarted, TurnsRetried
from unstuck.contract.values.results import Outcome
from unstuck.contract.values.turns import Author, Origin
from unstuck.store.log.arrivals import Arrival
from unstuck.store.log.intake import change_for_arrivals, check_owner, without_erased
from unstuck.store.log.store import Change, Log, Store
from unstuck_gateway.openai.messages import HistoryTurn
from unstuck_gateway.openai.position import HistoryPosition, Sender, files_digest, locate, message_id, next_of_theirs


async def take_in(
    store: Store, sender: Sender, history: Sequence[HistoryTurn], notified: Collection[str]
) -> HistoryPosition:
    """Store what is new, and give the position of the person's last message."""
    start = ConversationStarted(owner=sender.owner)
    while True:
        place, new = await locate(store, sender, history)
        check_owner(place.log, start)
        if not new:
            await _retry_if_failed(store, place, sender.author)
            return place
        arrivals = [*_instructions(store, history), *await _arrivals(store, place, sender, new)]
        arrivals = await without_erased(store, place.log.conversation, start.owner, arrivals)
        log = await _append(store, place, arrivals, start, notified)
        last_id = next(arrival.id for arrival in reversed(arrivals) if arrival.turn.origin is Origin.PERSON)
        if last_id in log.state.ids:
            return HistoryPosition(log, log.state.ids[last_id], last_id, place.seen)
        # Another message took this place first, so the next pass makes a branch.


async def _append(
    store: Store, place: HistoryPosition, arrivals: list[Arrival], start: ConversationStarted, notified: Collection[str]
) -> Log:
    def decide(log: Log) -> Change | None:
        if next_of_theirs(log.state, place.turn) is not None:
            return None
        return change_for_arrivals(store, log, arrivals, start, notified)

    return await store.commit(place.log.conversation, decide)


def _instructions(store: Store, history: Sequence[HistoryTurn]) -> list[Arrival]:
    """System messages. Their ids do not depend on their place, so each is stored once."""
    return [
        Arrival(message_id(store, "system", said), said.as_turn(), settled=True)
        for said in history
        if said.origin is Origin.INJECTED and said.fits_a_turn()
    ]


async def _arrivals(store: Store, place: HistoryPosition, sender: Sender, new: Sequence[HistoryTurn]) -> list[Arrival]:
    """Messages that another model has answered are stored as history, and are not acted on."""
    last_reply = max((index for index, said in enumerate(new) if said.origin is Origin.ASSISTANT), default=-1)
    arrivals = []
    previous_id = place.id
    for index, said in enumerate(new):
        if not said.fits_a_turn():
            continue
        own_id = message_id(store, previous_id, said)
        turn = said.as_turn()
        already_ran = place.already_ran if previous_id == place.id else ()
        if said.origin is Origin.PERSON:
            turn = turn.model_copy(update={"author": sender.author, "seen": place.seen, "addressed": True})
            previous_id = own_id
        files = await files_digest(store, said)
        arrivals.append(Arrival(own_id, turn, settled=index <= last_reply, files_digest=files, already_ran=already_ran))
    return arrivals


async def _retry_if_failed(store: Store, place: HistoryPosition, person: Author) -> None:
    """Regenerating a failure asks the judge again. A failed turn has run nothing."""

    def decide(log: Log) -> Change | None:
        result = log.state.result(place.turn)
        if result and result.outcome is Outcome.FAILED and next_of_theirs(log.state, place.turn) is None:
            return Change([TurnsRetried(person=person, answers=(place.turn,))])
        return None

    place.log = await store.commit(place.log.conversation, decide)
