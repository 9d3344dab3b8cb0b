"""Waiting for something to appear in a conversation, without holding a connection to Redis."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from redis.exceptions import RedisError

from unstuck.contract.state import State
from unstuck.errors import Erased
from unstuck.store.log import Log
from unstuck_gateway.access import Backend

T = TypeVar("T")


async def wait_for(backend: Backend, log: Log, find: Callable[[State], T | None], seconds: float) -> T | None:
    """What `find` finds, or None if time runs out or the server is stopping."""
    deadline, incarnation = time.monotonic() + seconds, log.incarnation
    with backend.feed.watching(log.conversation) as watch:
        while (found := find(log.state)) is None:
            left = deadline - time.monotonic()
            if left <= 0 or backend.feed.closing:
                return None
            # What is being waited for is stored, so an outage is a delay and no error.
            with suppress(RedisError):
                log = await watch.next(left)
            if log.incarnation != incarnation:
                raise Erased("The conversation was erased.")
        return found
