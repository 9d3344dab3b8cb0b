"""A person's waiting turns, read as one, with all that a decision about them may know."""

from dataclasses import dataclass
from typing import Self

from unstuck.contract.events import TurnRead
from unstuck.contract.participant import ParticipantState
from unstuck.contract.run import Run
from unstuck.contract.state import Delivery, State
from unstuck.contract.values.acts import Act
from unstuck.contract.values.plain import PlainAnswer
from unstuck.contract.values.questions import Question
from unstuck.contract.values.rounds import Ground, Line
from unstuck.contract.values.steps import Rules
from unstuck.contract.values.turns import Author, Kind, Origin, Turn

MAX_QUOTE = 400


@dataclass(frozen=True)
class Utterance:
    state: State
    person: Author
    answers: tuple[int, ...]
    act: Act
    rules: Rules
    plain: PlainAnswer | None = None
    """What code, and no judge, has read the words as."""
    other_lines: tuple[Line, ...] = ()

    @classmethod
    def of(cls, state: State, read: TurnRead) -> Self:
        return cls(state, read.person, read.answers, read.act, read.rules, read.plain, read.other_lines)

    @property
    def turns(self) -> list[Turn]:
        return [self.state.turns[turn] for turn in self.answers]

    @property
    def participant(self) -> ParticipantState:
        return self.state.participant(self.person)

    @property
    def run(self) -> Run:
        assert self.participant.run, "only the rules for a run ask for it"
        return self.participant.run

    @property
    def question(self) -> Question:
        assert self.participant.question, "only the rules for a question ask for it"
        return self.participant.question

    @property
    def served(self) -> Delivery | None:
        """The help that they have just had."""
        return self.state.deliveries.get(self.participant.served or "")

    @property
    def own_ground(self) -> Ground:
        """Their latest words, for a dispatch that rests on no line."""
        latest = self.turns[-1]
        return Ground(turn=latest.turn, quote=latest.text.strip()[:MAX_QUOTE])

    @property
    def is_edit(self) -> bool:
        return any(self.state.received[turn].edit for turn in self.answers)

    def replaces_a_run_of(self, skill: str) -> bool:
        return any(self.state.received[turn].already_ran == skill for turn in self.answers)

    def says(self, quote: str | None) -> bool:
        return any(turn.says(quote or "") for turn in self.turns)

    def saw(self, turn: int) -> bool:
        """It was written after that turn, and with that turn in view."""
        sent = (self.state.received[answer] for answer in self.answers)
        return all(message.turn > turn and (message.seen is None or message.seen >= turn) for message in sent)

    @property
    def may_be_to_another_voice(self) -> bool:
        """The platform's assistant or an operator has spoken since we did. A nod may be to that, and so may any bare
        answer if they asked something.
        """
        theirs: list[str] = []
        for turn in reversed(self.state.turns[: self.answers[0]]):
            if turn.from_person or (turn.origin is Origin.ASSISTANT and turn.kind is Kind.MESSAGE):
                theirs.append(turn.text)
            elif turn.origin is Origin.ASSISTANT:
                theirs = [text for text in theirs if turn.text not in text]
                break
        is_a_nod = self.plain is not None and self.plain.is_a_nod
        return any(is_a_nod or "?" in text for text in theirs)
