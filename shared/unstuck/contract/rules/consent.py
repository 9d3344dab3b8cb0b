"""Whether the person has agreed to a skill's run: a decline that stands, and a confirmation that is due.

The first edition of the rules knew a decline only in the turn that made it, and took any question about a line for
its confirmation. Those clauses remain so that the conversations held by it replay as they went.
"""

from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.run import Run
from unstuck.contract.values.judge_input import RoundStanding
from unstuck.contract.values.readings import NoneShown, Shown, TurnReading


def is_declined(utterance: Utterance, run: Run, take: Shown) -> bool:
    """A decline stands until the person lifts it in so many words, or invokes the line's skill themselves."""
    if utterance.edition == 1 or utterance.invokes_skill:
        return take.declined
    return take.declined or utterance.reading.declines or (run.memory.declined and not utterance.reading.lifts_decline)


def is_confirmed(utterance: Utterance, run: Run, line: int) -> bool:
    """The take answers the very question whether to run this line's skill. Invoking it again is no answer."""
    if utterance.edition == 1:
        return run.shown.at_issue == line and run.standing is RoundStanding.FRESH
    return awaiting_confirmation(utterance, run) == line and not utterance.invokes_skill


def awaiting_confirmation(utterance: Utterance, run: Run) -> int | None:
    """The line whose skill the person has just been asked to confirm."""
    asked = utterance.edition > 1 and run.question is not None and run.question.confirm
    return run.shown.at_issue if asked and run.standing is RoundStanding.FRESH and utterance.saw(run) else None


def refuses(reading: TurnReading, line: int) -> bool:
    """It is a no to the question that was put about this line, and says nothing else."""
    says_no = isinstance(reading.answer, NoneShown) or (
        reading.answer is None and (reading.declines or reading.sets_aside == (line,))
    )
    return says_no and not (reading.adds or reading.asks_about)
