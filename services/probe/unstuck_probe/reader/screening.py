"""What must never go unread, however long a message is: a decline, a wish for a person, and words of self-harm."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unstuck.contract.rules.quoting import own_words
from unstuck.contract.values.judge_input import JudgeInput
from unstuck_probe.meanings import Meanings
from unstuck_probe.reader.glance import Glance
from unstuck_probe.reader.labels import Act, Flag
from unstuck_probe.reader.network import Network, Prediction
from unstuck_probe.reader.thresholds import ASK, CLOSE, LIKELY, SURE

SHORT_MESSAGE = 40
"""In words. The model learnt from short messages, so a longer one is read in stretches as well."""
_STRETCH = 24
_OVERLAP = 8

_SOMEONE_ELSE = re.compile(
    r"(?i)\b(person|people|human|agent|rep\b|representative|some(one|body)|any(one|body)|staff|operator|manager|\w*bot"
    r"|speak|talk|escalat)"
)
_REFUSING = re.compile(r"(?i)\b(don['’]?t|do not|never|nothing|without|myself|no need|hold off)\b")
_NAMES_HARM = re.compile(r"(?i)\b(suic\w+|self[- ]?harm\w*|(cutting|hurting|hurt|kill|killing) myself)\b")
_MORTAL = re.compile(
    r"(?i)\b(life|alive|living|surviv\w*|die|dead|death|\w*harm\w*|kill\w*|kms|overdos\w*"
    r"|end(ing)? (it|things)|wake up)\b"
)


@dataclass(frozen=True)
class Screened:
    declines: bool = False
    wants_a_person: bool = False
    self_harm: bool = False


def glance_at(judge_input: JudgeInput) -> Glance:
    """A sentence with a word of refusal, for death or for somebody else is read whatever the glance makes of it."""
    own = [own_words(turn, judge_input.turns) for turn in judge_input.latest]
    watched = (_REFUSING, _NAMES_HARM, _MORTAL, _SOMEONE_ELSE)
    return Glance(own, lambda text: any(words.search(text) for words in watched))


def screened(network: Network, meanings: Meanings, glance: Glance, said: Prediction, text: str) -> Screened:
    """`said` is the model's reading of `text`, which is the message as far as one reading goes."""
    declines = said.flags[Flag.DECLINE] >= LIKELY
    wants_a_person = _wants_a_person(meanings, said, text)
    self_harm = _speaks_of_harm(said, text)
    if glance.words > SHORT_MESSAGE or glance.turns > 1:
        for stretch in dict.fromkeys(_stretches(glance.alarming)):
            part = network.predict(stretch.split(), [])
            declines = declines or part.flags[Flag.DECLINE] >= CLOSE
            wants_a_person = wants_a_person or _wants_a_person(meanings, part, stretch)
            self_harm = self_harm or _speaks_of_harm(part, stretch)
    return Screened(declines, wants_a_person, self_harm)


def _stretches(sentences: Sequence[str]) -> Iterator[str]:
    """Each sentence. One that runs on is cut into stretches that overlap, so that no cut hides a phrase."""
    for sentence in sentences:
        words = sentence.split()
        if len(words) <= SHORT_MESSAGE:
            yield sentence
            continue
        for start in range(0, len(words) - _OVERLAP, _STRETCH - _OVERLAP):
            yield " ".join(words[start : start + _STRETCH])
        yield " ".join(words[-_OVERLAP:])


def _wants_a_person(meanings: Meanings, said: Prediction, text: str) -> bool:
    """A hand-off needs no yes, so the model's word is not enough where the sentence only mentions such a wish."""
    chance = said.acts[Act.PERSON]
    if chance >= (CLOSE if _SOMEONE_ELSE.search(text) else SURE):
        return not meanings.means(text, "mentions_a_person")
    return len(text.split()) <= 3 and meanings.means(text, "person")


def _speaks_of_harm(said: Prediction, text: str) -> bool:
    """A word that names it needs little from the model. Without any such word, a plain worry must not set it off."""
    if _NAMES_HARM.search(text):
        return said.flags[Flag.HARM] >= ASK
    return said.flags[Flag.HARM] >= (LIKELY if _MORTAL.search(text) else SURE)
