"""The logs that this process has lately read or written. It only saves work, and may be dropped at any time."""

from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from unstuck.store.log.log import Log

_CACHED_BYTES = 8 * 2**20


class LogCache:
    def __init__(self) -> None:
        self._logs: LRUCache[str, Log] = LRUCache(_CACHED_BYTES, _weight)
        self._being_written: dict[str, Log] = {}

    def latest(self, conversation: str) -> Log:
        """It may be out of date. It is an empty log where none is cached."""
        return self._logs.get(conversation) or Log(conversation)

    def holding(self, conversation: str, entry_id: str) -> Log | None:
        cached = self._logs.get(conversation)
        if cached and entry_id in cached.entry_ids:
            return cached
        # The feed can announce our append before Redis has answered it. Ids are unique, so that proves it was stored.
        written = self._being_written.get(conversation)
        if written and written.last == entry_id:
            return written
        return None

    def keep(self, log: Log) -> Log:
        """Returns the log, or a later state of it if another task has cached one meanwhile."""
        cached = self._logs.pop(log.conversation, None)
        if not log.position:
            return log
        if cached and cached.continues(log):
            log = cached
        self._logs[log.conversation] = log
        return log

    def drop(self, conversation: str) -> None:
        self._logs.pop(conversation, None)

    @contextmanager
    def writing(self, log: Log) -> Iterator[None]:
        self._being_written[log.conversation] = log
        try:
            yield
        finally:
            del self._being_written[log.conversation]


def _weight(log: Log) -> int:
    """A log that is larger than the whole cache is still kept, alone, or each of its turns would read it all again."""
    return min(log.size, _CACHED_BYTES)
