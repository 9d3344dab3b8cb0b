"""All that a judge may see: one conversation as one person's run sees it, and a catalog."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from unstuck.contract.values.questions import Question
from unstuck.contract.values.rounds import Ground, Round
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.turns import Turn, Value

LOOK_BACK = 200
"""The most turns that a judge looks back over."""


class RoundStanding(StrEnum):
    """Where the latest round stands with the person."""

    FRESH = "fresh"
    """It is the last thing that they were asked."""
    DIGRESSED = "digressed"
    """They asked for it and then spoke of something else. A bare yes may now answer that instead."""
    DORMANT = "dormant"
    """They stopped it or passed over it, or a skill has asked them something since. Only reopening reaches it."""


class SetAside(Value):
    """A line that the person said is not theirs. It returns only on a ground later than `turn`."""

    situation: str
    skill: str | None
    """None also where another line of the same skill stays, which must not be taken for this one reworded."""
    turn: int
    grounds: tuple[Ground, ...] = ()


@dataclass(frozen=True)
class HelpGiven:
    skill: SkillEntry
    request: str
    """The person's words that led to it."""
    text: str
    """All that the skill has to say, of which they may have been shown only a part."""
    acted: bool = False


@dataclass(frozen=True)
class JudgeInput:
    catalog: Catalog
    turns: Sequence[Turn]
    """The whole conversation; `turns[n].turn == n`. Other authors' turns have the origin `peer`."""
    latest: tuple[Turn, ...]
    """The person's turns that are being answered. Several are one utterance, and a later one overrides an earlier."""
    round: Round | None = None
    """The latest round of the run that holds, in the order shown. None with no run, and when drawing a new one."""
    standing: RoundStanding = RoundStanding.FRESH
    is_a_menu: bool = False
    """The run only offers a choice of skills to someone who has named what they want."""
    question: Question | None = None
    """What they were last asked, if it is still open."""
    set_aside: tuple[SetAside, ...] = ()
    about_lines: frozenset[int] = frozenset()
    """Turns of the person's that only spoke about a round's lines, and added nothing to the situation."""
    since: int = 0
    """The turn after the person's last recognition. What came before it has been dealt with once."""
    only_since: bool = False
    """What came before `since` is another matter altogether."""
    tried: tuple[str, ...] = ()
    """Skills that did not help with this matter."""
    withdrawn: frozenset[str] = frozenset()
    """Skills of the catalog that have been switched off or removed since the run began."""
    help_given: HelpGiven | None = None
    """The help that they have just had, where the desk takes questions about it."""
