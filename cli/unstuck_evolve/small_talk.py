"""Telling a greeting from a request. Only a request is something that a skill's text has to match."""

from functools import cache

from unstuck.contract.values.desk import Intent
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.turns import Turn

_ASKS_FOR_NOTHING = {Intent.GREETING, Intent.ABILITIES, Intent.THANKS, Intent.PERSON, Intent.YES, Intent.NO}


@cache
def asks_for_nothing(text: str) -> bool:
    """The local reader is asked, since a log from before the desk records no intent."""
    from unstuck_probe.reader.reader import Reader  # Most commands have no need of the model.

    turn = Turn(turn=0, text=text.removeprefix("/probe"))
    reading = Reader().read(JudgeInput(Catalog.of([]), [turn], (turn,)))
    return reading.intent in _ASKS_FOR_NOTHING or reading.stops
