"""What the desk says. It answers the turns that get no round, and never closes a run."""

from enum import StrEnum, auto

from unstuck.contract.values.turns import Value


class Says(StrEnum):
    """Each is the name of a phrase under `[desk]` in the wording."""

    GREETING = auto()
    ABILITIES = auto()
    THANKS = auto()
    HELPED = auto()
    STOPPED = auto()
    TOO_LATE = auto()
    STILL_OPEN = auto()
    LISTENING = auto()
    ALL_RIGHT = auto()
    NOT_YOURS = auto()
    CARE = auto()
    HANDING_OFF = auto()
    NOBODY = auto()
    NOTHING_FITS = auto()
    NO_STATUS = auto()
    UNWANTED = auto()
    FOLLOW_UP = auto()
    NOT_IN_TEXT = auto()
    OFFER_STANDS = auto()
    LEFT_OPEN = auto()
    CROSSED = auto()
    INTERRUPTED = auto()
    ALREADY_RAN = auto()
    EDITED = auto()
    NO_LONGER_OPEN = auto()
    DECLINED = auto()
    WITHDRAWN = auto()


class DeskReply(Value):
    says: Says
    offers: str | None = None
    """The hand-off skill, where the reply ends by offering a person."""
