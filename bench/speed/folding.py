"""Reading a long log into its state, as a process does that has not seen it before."""

import time
from collections.abc import AsyncIterator

from bench.speed.report import Ratio
from unstuck.contract.events import Event, TurnPassed, TurnReceived
from unstuck.contract.fold import fold


def _microseconds_a_turn(turns: int) -> float:
    events: list[Event] = []
    for turn in range(turns):
        events += [TurnReceived(turn=turn, id=str(turn), text="hello"), TurnPassed(answers=(turn,))]
    began = time.perf_counter()
    fold(events)
    return 1e6 * (time.perf_counter() - began) / turns


async def cold_fold(repeats: int) -> AsyncIterator[Ratio]:
    ratio = Ratio("Folding a turn in a log of 8,000, against one of 1,000", "µs", at_most=1.5)
    for _ in range(repeats):
        ratio.add(_microseconds_a_turn(8000), _microseconds_a_turn(1000))
    yield ratio
