"""Waiting for something to appear in a conversation, without holding a connection to Redis."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from redis.exceptions import RedisError

from unstuck.contract.state import State
from unstuck.errors import Erased, Unavailable
from unstuck.store.log.store import Log
from unstuck_gateway.backend import Backend

T = TypeVar("T")


async def wait_for(backend: Backend, log: Log, find: Callable[[State], T | None], seconds: float) -> T | None:
    """What `find` finds, or None if time runs out or the server is stopping."""
    deadline = time.monotonic() + seconds
    first = log

    def matters(now: Log) -> bool:
        return find(now.state) is not None or not now.continues(first)

    with backend.feed.watching(log.conversation, matters) as watch:
        while (found := find(log.state)) is None:
            left = deadline - time.monotonic()
            if left <= 0 or backend.feed.closing:
                break
            # What is being waited for is stored, so an outage is a delay and no error.
            with suppress(RedisError):
                log = await watch.next(left)
            if not log.continues(first):
                await _check_what_became_of_it(backend, first, log)
    await backend.store.replicated(log)
    return found


async def _check_what_became_of_it(backend: Backend, first: Log, now: Log) -> None:
    was_rewritten = now.incarnation == first.incarnation and now.state.erasures > first.state.erasures
    if was_rewritten and not _has_lost_a_message(first.state, now.state):
        return  # some words were cut from it, and the rest goes on
    tombstone = backend.store.partition(now.conversation).tombstone(now.conversation)
    if await backend.store.redis.exists(tombstone):
        raise Erased("The conversation was erased.")
    raise Unavailable("Redis failed over and lost this turn. Send it again, with the same id.")


def _has_lost_a_message(first: State, now: State) -> bool:
    kept = {message_id: turn for message_id, turn in first.ids.items() if turn not in now.erased}
    return not kept.items() <= now.ids.items()
