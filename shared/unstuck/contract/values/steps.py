"""What can come of a person's turn. `rules.table` chooses one step, and the log records it."""

from enum import StrEnum, auto
from typing import Annotated, Literal

from pydantic import Field

from unstuck.contract.values.acts import Objection
from unstuck.contract.values.desk import DeskReply
from unstuck.contract.values.judge_input import SetAside
from unstuck.contract.values.rounds import Ground, Line, Recognition
from unstuck.contract.values.turns import Value


class Rules(Value):
    """What the settings and the catalog add to a decision. They are recorded, so that it can be made again."""

    desk: bool = False
    """Nobody else answers this turn."""
    offers: bool = False
    """Where a run comes to nothing, a way on is offered."""
    named: str | None = None
    """The skill that the turn names with a slash."""
    fallback: str | None = None
    handoff: str | None = None
    telling: tuple[str, ...] = ()
    """Of the skills that the turn could run, those that change nothing. Any other acts."""
    confirm: tuple[str, ...] = ()
    """Of those skills, the ones that are confirmed before they run."""
    withdrawn: tuple[str, ...] = ()
    """Skills that were shown or offered, or have asked for more, and may no longer run."""

    def does_work(self, skill: str | None) -> bool:
        """It acts, and is neither the way to a person nor the skill for whatever is left over."""
        return skill not in (None, *self.telling, self.handoff, self.fallback)


class SkillCall(Value):
    """Leave to dispatch a skill. Only `rules.gate` makes one."""

    skill: str
    situation: str
    grounds: tuple[Ground, ...]
    handoff: bool = False
    fallback: bool = False


class Cause(StrEnum):
    """Why a run starts."""

    UNEASE = auto()
    """They asked for a probe, or cannot name what is wrong."""
    TROUBLE = auto()
    REQUEST = auto()
    STATUS = auto()
    NOT_HELPED = auto()
    NONE_FIT = auto()
    REWORDED = auto()
    CONFIRMATION = auto()
    """A skill would run, but is owed a plain yes first."""


class StartRun(Value):
    """A new run starts, on a fresh catalog."""

    kind: Literal["open"] = "open"
    cause: Cause = Cause.UNEASE
    asked: bool
    """The person asked for it, so it survives a digression."""
    since: int | None = None
    """The turns before this one were about another matter, and ground no line."""
    tried: tuple[str, ...] = ()
    """Skills that did not help with this matter or were turned down. They get no line."""
    skill: str | None = None
    """The skill to be confirmed. It has the run's one line, and nothing is drawn."""
    grounds: tuple[Ground, ...] = ()

    @property
    def brief(self) -> bool:
        """The person has named what they want or has seen a full round, so the lines are only named."""
        return self.cause not in (Cause.UNEASE, Cause.TROUBLE)

    @property
    def is_a_menu(self) -> bool:
        return self.brief and self.cause is not Cause.CONFIRMATION

    @property
    def is_second_try(self) -> bool:
        return self.cause in (Cause.NOT_HELPED, Cause.NONE_FIT)


class Redraw(Value):
    """The ground has moved, so the lines are drawn again."""

    kind: Literal["redraw"] = "redraw"
    set_aside: tuple[SetAside, ...] = ()
    admits: bool = False
    """The read that the latest round offered is made first."""


class KeepReason(StrEnum):
    OWED = auto()
    UNSETTLED = auto()
    UNSEEN = auto()
    UNMOVED = auto()
    UNSURE = auto()
    ASKED = auto()


class KeepLines(Value):
    """The next round has the same lines, in the same order. With `line`, it asks whether to go on with that one."""

    kind: Literal["keep"] = "keep"
    why: KeepReason
    line: int | None = None
    objection: Objection | None = None
    confirm: bool = False
    tentative: bool = False
    repeated: bool = False


class Recognize(Value):
    """The person's answer closes the run."""

    kind: Literal["recognize"] = "recognize"
    recognition: Recognition
    quote: str
    call: SkillCall | None = None
    cancelled: bool = False
    """The answer is a no to a confirmation."""
    put_off: tuple[Line, ...] = ()
    """Other problems of theirs, which are offered once the skill has answered."""
    reply: DeskReply | None = None
    then: StartRun | None = None
    """The run that follows at once. Its first round is part of the same result."""


class Pass(Value):
    """The turn gets no round. It goes to a skill, or to the desk, or else to the calling platform."""

    kind: Literal["pass"] = "pass"
    call: SkillCall | None = None
    reply: DeskReply | None = None
    stops: bool = False
    """It ends the run, a skill's question or a hand-off."""
    holds: bool = False
    """It leaves the run and the open question just as they were."""
    put_off: tuple[Line, ...] = ()
    """Other problems of theirs, which are offered after the skill's answer or the desk's."""


class Note(Value):
    """Someone else's run holds, and to it this author is a peer."""

    kind: Literal["note"] = "note"


Step = Annotated[StartRun | Redraw | KeepLines | Recognize | Pass | Note, Field(discriminator="kind")]
