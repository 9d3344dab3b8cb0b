"""A message on its way into the log, and the masking that it passes before any of it is stored."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from unstuck.sdk.requests import NewTurn
from unstuck.store.log.attachments import StoredAttachment, as_stored
from unstuck.store.log.store import Store

_QUICK_TO_MASK = 4096
"""Characters. Masking more than this is left to a thread, so that it holds up no other request."""


@dataclass(frozen=True, slots=True)
class Content:
    """What is stored of a message's words."""

    text: str
    attachments: list[StoredAttachment]
    had_secret: bool


@dataclass(frozen=True, slots=True)
class Arrival:
    id: str
    turn: NewTurn
    settled: bool = False
    """It is history: it can ground a line, and is not read or answered."""
    fetch: Mapping[str, str] | None = None
    """The names and addresses of the files that an adapter has yet to download."""
    files_digest: str | None = None
    edit: bool = False
    """It is a new wording of an earlier message."""
    already_ran: tuple[str, ...] = ()
    content: Content | None = None
    """Set by `mask_ahead`."""


def content_of(store: Store, arrival: Arrival) -> Content:
    if arrival.content:
        return arrival.content
    sent = arrival.turn.attachments or []
    text = store.masked(arrival.turn.text)
    attachments = as_stored(store, sent)
    in_a_file = any(stored.text != file.text for stored, file in zip(attachments, sent, strict=True))
    return Content(text, attachments, had_secret=text != arrival.turn.text or in_a_file)


async def mask_ahead(store: Store, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Do the masking once, before a commit that may have to be tried several times."""

    def mask_all() -> list[Arrival]:
        return [replace(arrival, content=content_of(store, arrival)) for arrival in arrivals]

    if sum(_length(arrival.turn) for arrival in arrivals) <= _QUICK_TO_MASK:
        return mask_all()
    return await asyncio.to_thread(mask_all)


def _length(turn: NewTurn) -> int:
    return len(turn.text) + sum(len(file.text) for file in turn.attachments or ())
