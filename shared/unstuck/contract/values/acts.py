"""What a judge makes of a person's turn: one act, with its few details. None of it is trusted."""

from enum import StrEnum, auto

from unstuck.contract.values.turns import Value


class ActKind(StrEnum):
    # Answers to a round.
    TAKE = auto()
    LEAN = auto()
    """They favour a line without committing to it, or the judge is not sure that they take it."""
    SEVERAL = auto()
    """More than one problem is theirs."""
    UNSETTLED = auto()
    """It sounds like an answer, but not which."""
    DENY = auto()
    """They set lines aside, and add nothing."""
    NONE = auto()
    REWORD = auto()
    """They say what is stuck in their own words."""
    ASK = auto()
    ADMIT = auto()
    """They agree to the read that was offered."""

    # Answers to any question.
    YES = auto()
    NO = auto()
    UNSURE = auto()

    # A matter of their own.
    PROBE = auto()
    UNEASE = auto()
    """They say that something is off and that they cannot name it."""
    TROUBLE = auto()
    """They tell of trouble, or of more of it."""
    ME_TOO = auto()
    """They have the trouble that someone else has told of."""
    REQUEST = auto()
    STATUS = auto()
    """They ask how something is going that was asked for before."""
    INVOKE = auto()
    """They name a skill with a slash."""

    # About the help that they have had.
    FOLLOW_UP = auto()
    HELPED = auto()
    NOT_HELPED = auto()

    # About the conversation.
    PERSON = auto()
    STOP = auto()
    GREET = auto()
    ABILITIES = auto()
    THANKS = auto()
    CHAT = auto()


class Contrary(StrEnum):
    RULES_OUT = "rules_out"
    TRIED = "tried"
    OTHER = "other"


class Objection(Value):
    """What a take says against itself: it meets the line's rules-out condition, or the remedy was tried."""

    kind: Contrary
    quote: str
    text: str | None = None
    """The objection in the judge's words. Without it, fixed wording is used."""


class Act(Value):
    kind: ActKind
    line: int | None = None
    """The line that they take, lean to or ask about, from 0 in the order shown."""
    denied: tuple[int, ...] = ()
    """The lines that they say are not theirs."""
    quote: str | None = None
    """The words that carry an answer, exactly as they wrote them."""
    objection: Objection | None = None
    text: str | None = None
    """What the skill's own text says to a follow-up. None where it does not say."""
    in_doubt: bool = False
    """That text is only what comes nearest."""
    reopens: bool = False
    """They go back, explicitly, to a round that they had left."""
    changes_subject: bool = False
    """They drop what was being asked."""
    evades: bool = False
    """They talk about a skill's question, and do not answer it."""
    points_at: tuple[str, ...] = ()
    """Paths and URLs, exactly as they wrote them."""
    changed: bool = False
    """They say that something already read has changed."""
    declines: bool = False
    """They say that nothing is to be run."""
    asks_to_run: bool = False
    """They ask for the run in so many words. A yes does not."""
    self_harm: bool = False
