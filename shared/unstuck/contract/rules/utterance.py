"""A person's waiting turns, read as one, with all that a decision about them may know."""

import re
from dataclasses import dataclass
from typing import Self

from unstuck.contract.events import TurnRead
from unstuck.contract.participant import ParticipantState
from unstuck.contract.rules.quoting import plain_words
from unstuck.contract.run import Run
from unstuck.contract.state import Delivery, State
from unstuck.contract.values.acts import Act
from unstuck.contract.values.plain import Plain, PlainAnswer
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

    @property
    def is_a_nod(self) -> bool:
        return self.plain is not None and self.plain.is_a_nod

    @property
    def already_acted(self) -> list[str]:
        """The skills that acted in the history that this edit leaves behind."""
        ran = (skill for turn in self.answers for skill in self.state.received[turn].already_ran)
        return [skill for skill in ran if skill not in self.rules.telling]

    def says(self, quote: str | None) -> bool:
        return any(turn.says(quote or "") for turn in self.turns)

    def saw(self, turn: int) -> bool:
        """It was written after that turn, and with that turn in view."""
        sent = (self.state.received[answer] for answer in self.answers)
        return all(message.turn > turn and (message.seen is None or message.seen >= turn) for message in sent)

    @property
    def may_be_to_another_voice(self) -> bool:
        """The platform's assistant or an operator has spoken since we did. A yes may be to anything that they said,
        and any other answer to what asks a question or gives numbers to choose from.
        """
        theirs = [text for turn, text in self._said_by_others() if self.saw(turn)]
        if self.plain and self.plain.agrees:
            return bool(theirs)
        is_a_position = self.plain is not None and self.plain.kind is Plain.POSITION
        return any("?" in text or (is_a_position and re.search(r"\d", text)) for text in theirs)

    def _said_by_others(self) -> list[tuple[int, str]]:
        """Since our last word, and apart from passing that on."""
        theirs: list[tuple[int, str]] = []
        for turn in reversed(self.state.turns[: self.answers[0]]):
            if turn.from_person or (turn.origin is Origin.ASSISTANT and turn.kind is Kind.MESSAGE):
                theirs.append((turn.turn, turn.text))
            elif turn.origin is Origin.ASSISTANT:
                return [(number, text) for number, text in theirs if plain_words(turn.text) not in plain_words(text)]
        return theirs
