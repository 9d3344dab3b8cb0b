"""What a person has been asked and has not yet answered. They have at most one such question."""

from dataclasses import dataclass
from enum import StrEnum, auto

from unstuck.contract.values.rounds import Ground


class Asks(StrEnum):
    WHICH_LINE = auto()
    """Which line of the latest round is theirs, or what more they can tell."""
    GO_ON = auto()
    """Whether to go on with one line of it."""
    CHECK = auto()
    """Whether one line's rules-out condition holds."""
    READ = auto()
    """Whether more may be read."""
    OFFER = auto()
    """Whether they want a person, or a skill that they had put off."""
    WITHHELD = auto()
    """Whether, after all, to run the skill that they have just taken and declined. A yes is not enough."""
    SKILL = auto()
    """Whatever a skill or a tool has asked."""


@dataclass(frozen=True, slots=True)
class Question:
    asks: Asks
    turn: int
    """The turn that asked it. Only someone who has seen that turn can answer."""
    line: int | None = None
    skill: str | None = None
    """The skill that was offered, or that asked."""
    situation: str | None = None
    grounds: tuple[Ground, ...] = ()
    confirms: bool = False
    """A yes is the confirmation of work that cannot be undone."""
    tentative: bool = False
    """They only leant to the line, so a no leaves the others standing."""
    repeated: bool = False
    """It has had one unclear answer already."""
    needs_a_word: bool = False
    """It follows their hesitation, or a skill's answer. A nod may only acknowledge that, so it makes nothing act."""
    wants_a_yes: bool = False
    """A skill's own question is one that a yes or a no answers."""

    @property
    def yes_or_no(self) -> bool:
        """It gets Yes and No buttons. `READ` does not, since its round asks which line is theirs as well."""
        return self.wants_a_yes or self.asks in (Asks.GO_ON, Asks.CHECK, Asks.OFFER)
