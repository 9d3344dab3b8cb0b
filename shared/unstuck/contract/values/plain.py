"""An answer that code has read whole. `unstuck.text.plain` has the grammar."""

from enum import StrEnum, auto

from unstuck.contract.values.turns import Value


class Plain(StrEnum):
    YES = auto()
    OKAY = auto()
    """It answers a yes-or-no question, but only acknowledges a round."""
    POSITION = auto()
    LINE_WORDS = auto()
    """Words of one line and of no other. They take it only if the judge reads them so too."""
    TAPPED = auto()
    NO = auto()
    NONE = auto()
    STOP = auto()
    NEVER_MIND = auto()
    UNSURE = auto()


class PlainAnswer(Value):
    kind: Plain
    line: int | None = None
    """The line that it picks out, from 0. None also for a position that the round does not have."""
    asks_to_run: bool = False
    """It asks for the work in so many words, as "run it" does."""
    is_a_nod: bool = False
    """It agrees only by an "OK" or an emoji, which may as well mean "I hear you"."""

    @property
    def agrees(self) -> bool:
        return self.kind in (Plain.YES, Plain.OKAY)
