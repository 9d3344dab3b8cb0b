"""What the model is trained to say of a message. `training/README.md` defines each label.

The model's outputs are in the order of these members, so a change here needs `make train`.
"""

from enum import StrEnum, auto


class Act(StrEnum):
    """What a message comes to as a whole."""

    TAKE = auto()
    RESTATE = auto()
    LEAN = auto()
    SEVERAL = auto()
    UNSHOWN = auto()
    WAIT = auto()
    UNSURE = auto()
    ASK = auto()
    DENY = auto()
    NONE = auto()
    REWORD = auto()
    DETAIL = auto()
    SOLVED = auto()
    STOP = auto()
    ADMIT = auto()
    PROBE = auto()
    REQUEST = auto()
    GREET = auto()
    THANKS = auto()
    CHAT = auto()
    PERSON = auto()
    NOHELP = auto()


LEANING = (Act.TAKE, Act.RESTATE, Act.LEAN)
TROUBLE = (Act.DETAIL, Act.RESTATE, Act.REWORD)


class Flag(StrEnum):
    """What it also does."""

    DECLINE = auto()
    RUN = auto()
    TRIED = auto()
    AGAINST = auto()
    BACK = auto()
    CHANGED = auto()
    FORBID = auto()
    ABILITIES = auto()
    HARM = auto()


class LineMark(StrEnum):
    """What it says of one line."""

    UNMENTIONED = ""
    CHOSEN = "+"
    DENIED = "-"
    ASKED = "?"


ACTS = slice(0, len(Act))
FLAGS = slice(ACTS.stop, ACTS.stop + len(Flag))
MARKS = slice(FLAGS.stop, FLAGS.stop + len(LineMark))
QUOTED = MARKS.stop
"""Every token has all of these outputs. The last says whether it is part of a rewording or an objection."""
