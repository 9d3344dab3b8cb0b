"""What a platform gets back for a turn."""

from enum import StrEnum

from unstuck.contract.values.rounds import Recognition, Round
from unstuck.contract.values.turns import Value


class Outcome(StrEnum):
    ROUND = "round"
    RECOGNIZED = "recognized"
    PASSED = "passed"
    NOTED = "noted"
    FAILED = "failed"


class Dispatched(Value):
    id: str
    skill: str


class Result(Value):
    turn: int
    outcome: Outcome
    text: str = ""
    round: Round | None = None
    recognition: Recognition | None = None
    dispatch: Dispatched | None = None
