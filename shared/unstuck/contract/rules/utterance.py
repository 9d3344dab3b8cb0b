"""A person's waiting turns, read as one, with all that a decision about them may know."""

from dataclasses import dataclass

from unstuck.contract.rules.commands import named_skill
from unstuck.contract.run import Run
from unstuck.contract.state import State
from unstuck.contract.values.readings import TurnReading
from unstuck.contract.values.steps import EDITION, Rules
from unstuck.contract.values.turns import Author, Turn


@dataclass(frozen=True)
class Utterance:
    state: State
    person: Author
    answers: tuple[int, ...]
    reading: TurnReading
    rules: Rules
    edition: int = EDITION

    @property
    def turns(self) -> list[Turn]:
        return [self.state.turns[turn] for turn in self.answers]

    def says(self, quote: str) -> bool:
        return any(turn.says(quote) for turn in self.turns)

    def saw(self, run: Run) -> bool:
        """It was written after the latest round, with that round in view."""
        sent = (self.state.received[turn] for turn in self.answers)
        return all(min(turn.turn, turn.turn if turn.seen is None else turn.seen) >= run.round.turn for turn in sent)

    @property
    def invokes_skill(self) -> bool:
        return self.rules.named is not None and named_skill(self.turns[-1], [self.rules.named]) is not None
