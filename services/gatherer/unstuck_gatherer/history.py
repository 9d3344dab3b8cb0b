"""A person's earlier conversations: only their own words, under the same key, and where no one reads along."""

from unstuck.contract.state import State
from unstuck.contract.values.turns import Author, Kind, Origin
from unstuck.store.log.listing import newest
from unstuck.store.log.store import Log, Store

_MOST = 3
_LOOKED_AT = 20


async def earlier(store: Store, log: Log, person: Author) -> list[str]:
    if person is None or not log.state.private_to(person):
        return []
    found: list[str] = []
    for listed in await newest(store, lambda partition: partition.by_author(person), None, _LOOKED_AT):
        if len(found) < _MOST and await own_words(store, log, person, listed.conversation):
            found.append(listed.conversation)
    return found


async def own_words(store: Store, log: Log, person: Author, conversation: str) -> str:
    if conversation == log.conversation or not log.state.private_to(person):
        return ""
    other = (await store.load(conversation)).state
    if _owner(other) != _owner(log.state):
        return ""
    theirs = (
        turn for turn in other.turns if (turn.kind, turn.origin, turn.author) == (Kind.MESSAGE, Origin.PERSON, person)
    )
    return "\n".join(turn.text.removeprefix("/probe").strip() for turn in theirs).strip()


def _owner(state: State) -> str | None:
    return state.started.owner if state.started else None
