"""How many turns each key has sent to this process in the current minute."""

import time
from collections import Counter

from unstuck.errors import Overloaded
from unstuck.telemetry.metrics import REFUSED

_BUSY = 100


class Rates:
    def __init__(self) -> None:
        self._minute, self._turns, self._before = time.monotonic(), Counter[str](), Counter[str]()

    def count(self, key: str, limit: int) -> bool:
        """Whether the key is a busy one. Past its limit, this raises."""
        if time.monotonic() - self._minute >= 60:
            self._minute, self._turns, self._before = time.monotonic(), Counter(), self._turns
        if self._turns[key] >= limit:
            REFUSED.labels("rate").inc()
            raise Overloaded(
                f"This key has sent its rate_limit of {limit:,} turns a minute. Send this one again later."
            )
        self._turns[key] += 1
        return self._turns[key] + self._before[key] > _BUSY
