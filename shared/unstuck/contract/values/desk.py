"""What the desk knows and says. It answers the turns that are not the probe's, and never closes a run."""

from enum import StrEnum, auto

from unstuck.contract.values.turns import Value


class Intent(StrEnum):
    """What a turn wants, apart from anything that it says of a round's lines."""

    REQUEST = auto()
    GREETING = auto()
    ABILITIES = auto()
    THANKS = auto()
    SMALL_TALK = auto()
    PERSON = auto()
    HELPED = auto()
    NOT_HELPED = auto()
    YES = auto()
    NO = auto()
    MAYBE = auto()


class DeskRules(Value):
    """What the settings and the catalog add to the desk's decision. Recorded, so that it can be made again."""

    always: bool = False
    """Nobody else answers this turn."""
    handoff: str | None = None
    offers: bool = False
    """The desk may put a question of its own where the probe has come to nothing."""
    fitting: str | None = None
    """The skill that plainly fits the turn's words, where the decision depends on there being one."""


class Says(StrEnum):
    """Each is the name of a phrase under `[desk]` in the wording."""

    GREETING = auto()
    ABILITIES = auto()
    THANKS = auto()
    HELPED = auto()
    STOPPED = auto()
    LISTENING = auto()
    ALL_RIGHT = auto()
    NOT_YOURS = auto()
    CARE = auto()
    HANDING_OFF = auto()
    WAITING = auto()
    NOBODY = auto()
    OFFER_SKILL = auto()
    NOTHING_FITS = auto()
    UNCLEAR = auto()
    WITHDRAWN = auto()


class DeskReply(Value):
    says: Says
    offers: str | None = None
    """The skill that a yes to it would run, which may be the hand-off."""
