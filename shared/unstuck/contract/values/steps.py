"""What can come of reading a person's turn. `rules.decide` chooses one, and the log records it."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from unstuck.contract.values.desk import DeskRules
from unstuck.contract.values.judge_input import SetAside
from unstuck.contract.values.readings import Objection
from unstuck.contract.values.rounds import Ground, Line, Recognition
from unstuck.contract.values.turns import Value

EDITION = 2
"""Of the contract's rules. Each reading records it, so that it is replayed under the rules that it was decided by."""


class Rules(Value):
    """What the operator's settings and the catalog add to a decision. Recorded, so that it can be made again."""

    named: str | None = None
    """The skill that the utterance names with a slash."""
    confirm: tuple[str, ...] = ()
    """Of the skills that the utterance could run, those whose work cannot be undone."""
    fallback: str | None = None
    withdrawn: tuple[str, ...] = ()
    """Skills of the run's catalog, or that were offered or have asked for more, which may no longer run."""
    desk: DeskRules | None = None


class Open(Value):
    """A new run starts, on a fresh catalog."""

    kind: Literal["open"] = "open"
    asked: bool
    skill: str | None = None
    """The turn would pass to this skill, whose work cannot be undone. The run's one line asks whether to run it."""
    since: int | None = None
    """The turns before this one were about another matter, and ground no line."""
    tried: tuple[str, ...] = ()
    """Skills that did not help with this matter, and get no line."""
    brief: bool = False
    """The person asked plainly for something, so the run's rounds are short offers."""
    line: Line | None = None
    """A line that was put off for later. It is the run's one line, and nothing is drawn."""


class Redraw(Value):
    """The ground has moved, so the lines are drawn again."""

    kind: Literal["redraw"] = "redraw"
    set_aside: tuple[SetAside, ...] = ()
    admits: bool = False
    """The read that the latest round offered is made first."""


class Why(StrEnum):
    OWED = "owed"
    UNSETTLED = "unsettled"
    UNSEEN = "unseen"
    UNMOVED = "unmoved"


class Keep(Value):
    """The next round has the same lines, in the same order."""

    kind: Literal["keep"] = "keep"
    why: Why
    line: int | None = None
    objection: Objection | None = None
    confirm: bool = False
    tentative: bool = False


class Recognize(Value):
    """The person's answer closes the run."""

    kind: Literal["recognize"] = "recognize"
    recognition: Recognition
    quote: str
    grounds: tuple[Ground, ...] = ()
    cancelled: bool = False
    """The answer is a no to a confirmation."""


class Pass(Value):
    """The turn is not the probe's. It goes to `skill`, or else to the calling platform."""

    kind: Literal["pass"] = "pass"
    skill: str | None = None
    stops: bool = False
    withheld: str | None = None
    """The skill that was waiting for this answer, and has been withdrawn."""


class Note(Value):
    """Someone else's run holds, and to it this author is a peer."""

    kind: Literal["note"] = "note"


Step = Annotated[Open | Redraw | Keep | Recognize | Pass | Note, Field(discriminator="kind")]
