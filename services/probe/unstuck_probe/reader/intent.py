"""What a message wants of the desk, apart from anything that it says of a round's lines."""

import re

from unstuck.contract.values.desk import Intent
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.turns import Kind, Origin
from unstuck_probe.reader import plain
from unstuck_probe.reader.labels import TROUBLE, Act, Flag, LineMark
from unstuck_probe.reader.network import Network, Prediction
from unstuck_probe.reader.thresholds import ASK, CLOSE, LIKELY, RUN
from unstuck_probe.reader.tokens import LineInput

_BY_ACT = {
    Act.REQUEST: Intent.REQUEST,
    Act.GREET: Intent.GREETING,
    Act.THANKS: Intent.THANKS,
    Act.SOLVED: Intent.HELPED,
    Act.NOHELP: Intent.NOT_HELPED,
    Act.CHAT: Intent.SMALL_TALK,
}
_BARE_WORDS = 3
_SOMEONE_ELSE = re.compile(
    r"(?i)\b(person|people|human|agent|some(one|body)|any(one|body)|staff|operator|manager|\w*bot|speak|talk|escalat)"
)
"""A hand-off runs at once, so without one of these words the model must be as sure as it is of a take."""
_STILL = re.compile(r"(?i)\b(still|same|no (better|different|change))\b")


def intent_of(network: Network, judge_input: JudgeInput, text: str, said: Prediction) -> Intent | None:
    if said.acts[Act.PERSON] >= (CLOSE if _SOMEONE_ELSE.search(text) else RUN):
        return Intent.PERSON
    if judge_input.offered and not said.names_a_line and (found := _to_the_offer(network, judge_input.offered, text)):
        return found
    bare = len(text.split()) <= _BARE_WORDS and not said.names_a_line
    if follows_a_skill(judge_input) and (
        (said.likely(Act.NOHELP, *TROUBLE) and (said.acts[Act.NOHELP] >= ASK or _STILL.search(text)))
        or (bare and plain.plain_act(text) is Act.DENY)
    ):
        return Intent.NOT_HELPED
    if said.flags[Flag.ABILITIES] >= LIKELY and not said.names_a_line:
        return Intent.ABILITIES
    if bare and said.likely(Act.DENY, Act.NONE):
        return Intent.NO
    if bare and plain.has_yes(text) and said.likely(Act.TAKE, Act.LEAN) and not judge_input.offered:
        return Intent.YES
    return next((intent for act, intent in _BY_ACT.items() if said.likely(act)), None)


def follows_a_skill(judge_input: JudgeInput) -> bool:
    """The last thing that they were told, notices aside, was a skill's reply or that it is running."""
    ours = (it for it in reversed(judge_input.turns) if it.origin is Origin.ASSISTANT and it.kind is not Kind.NOTICE)
    return next((turn.kind for turn in ours), None) in (Kind.REPLY, Kind.TRACE)


def _to_the_offer(network: Network, offer: str, text: str) -> Intent | None:
    if act := plain.plain_act(text):
        return Intent.YES if act in (Act.TAKE, Act.LEAN) else Intent.NO
    said = network.predict(text.split(), [LineInput(0, 1, offer)])
    agrees = said.chance(Act.TAKE, Act.RESTATE, Act.PERSON) if "person" in offer else said.chance(Act.TAKE)
    if said.likely(Act.DENY, Act.NONE, Act.STOP) or said.flags[Flag.DECLINE] >= LIKELY:
        return Intent.NO
    if "person" in offer and plain.opens_with_yes(text) and not (plain.objects(text) or "?" in text):
        agrees = 1 - said.chance(Act.WAIT, Act.THANKS, Act.SOLVED)
    if agrees >= CLOSE and said.whole and not said.marked(LineMark.DENIED) and not plain.opens_with_no(text):
        return Intent.YES
    return Intent.MAYBE if said.likely(Act.TAKE, Act.LEAN, Act.WAIT, Act.UNSURE) else None
