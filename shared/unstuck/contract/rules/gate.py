"""The one gate. Every dispatch starts from a `SkillCall`, and only `gate` makes one.

A skill either tells or acts. A judge's reading may run one that tells, since a mistake costs a moment's reading. One
that acts runs only on a plain answer, which code has read whole.
"""

from dataclasses import dataclass
from enum import Enum, auto

from unstuck.contract.participant import memory_for_next_round
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.plain import Plain
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Ground
from unstuck.contract.values.steps import SkillCall


class Basis(Enum):
    """Why the skill would run."""

    ANSWER = auto()
    """They took its line, or accepted its offer."""
    MATCH = auto()
    """It clearly answers what they asked."""
    COMMAND = auto()
    FALLBACK = auto()
    HANDOFF = auto()
    """They asked for a person, or accepted the offer of one."""
    CONTINUATION = auto()
    """The skill has asked them something, or a human being holds them."""


class Barred(Enum):
    UNSEEN = auto()
    WITHDRAWN = auto()
    DECLINED = auto()
    NOT_PLAIN = auto()
    UNCONFIRMED = auto()
    ONLY_A_NOD = auto()
    INTERRUPTED = auto()
    ALREADY_RAN = auto()


@dataclass(frozen=True)
class Wish:
    """A skill that the turn would run."""

    skill: str
    basis: Basis
    grounds: tuple[Ground, ...] = ()
    situation: str | None = None
    """Without these, the person's latest words are both."""
    asked_at: int | None = None
    """The turn whose question they answer."""
    line: int | None = None


def gate(utterance: Utterance, wish: Wish) -> SkillCall | Barred:
    rules = utterance.rules
    to_a_human = wish.basis is Basis.HANDOFF or wish.skill == rules.handoff
    rests_on_a_judge = wish.basis in (Basis.ANSWER, Basis.MATCH) and not to_a_human
    acts = wish.skill not in rules.telling
    is_held = wish.basis is Basis.CONTINUATION and wish.asked_at is None
    if wish.basis is not Basis.CONTINUATION and utterance.is_edit:
        return Barred.UNSEEN
    if wish.asked_at is not None and not utterance.saw(wish.asked_at):
        return Barred.UNSEEN
    if wish.skill in utterance.already_acted and not is_held:
        return Barred.ALREADY_RAN
    if wish.basis is Basis.CONTINUATION and acts and not is_held and utterance.may_be_to_another_voice:
        return Barred.INTERRUPTED
    if rests_on_a_judge and is_declined(utterance, wish.skill):
        return Barred.DECLINED
    if wish.skill in rules.withdrawn:
        return Barred.WITHDRAWN
    if rests_on_a_judge and acts and _is_only_a_nod(utterance):
        return Barred.ONLY_A_NOD
    if wish.skill in rules.confirm and wish.basis is not Basis.CONTINUATION and not _is_confirmed(utterance, wish):
        return Barred.UNCONFIRMED
    if wish.basis is Basis.COMMAND and acts and utterance.act.declines:
        return Barred.UNCONFIRMED
    if rests_on_a_judge and acts and not _is_plain(utterance, wish):
        return Barred.NOT_PLAIN
    grounds = wish.grounds or (utterance.own_ground,)
    return SkillCall(
        skill=wish.skill,
        situation=wish.situation or grounds[0].quote,
        grounds=grounds,
        handoff=to_a_human,
        fallback=wish.basis is Basis.FALLBACK,
    )


def is_declined(utterance: Utterance, skill: str) -> bool:
    """A decline stands until they lift it in so many words. It keeps a skill that only tells from one matter."""
    person = utterance.participant
    if utterance.act.declines:
        return True
    if person.declined_at is None or utterance.act.asks_to_run:
        return False
    if skill not in utterance.rules.telling:
        return True
    since = memory_for_next_round(person).opened.since
    return person.declined_at >= (person.since if since is None else since)


def _is_plain(utterance: Utterance, wish: Wish) -> bool:
    """Code has read the words as a choice of this very skill."""
    plain = utterance.plain
    if plain is None or wish.basis is Basis.MATCH:
        return False
    names_the_line = plain.kind in (Plain.TAPPED, Plain.LINE_WORDS)
    if not names_the_line and utterance.may_be_to_another_voice:
        return False
    if plain.agrees:
        return _is_what_was_asked(utterance, wish)
    if plain.kind is Plain.LINE_WORDS and utterance.act.kind is not ActKind.TAKE:
        return False
    return plain.line is not None and plain.line == wish.line


def _is_only_a_nod(utterance: Utterance) -> bool:
    question = utterance.participant.question
    return question is not None and question.needs_a_word and utterance.is_a_nod


def _is_what_was_asked(utterance: Utterance, wish: Wish) -> bool:
    """A yes is to the open question, and so to the skill that it named or to the only line shown."""
    question = utterance.participant.question
    if question is None:
        return False
    if question.asks is Asks.WHICH_LINE:
        return len(utterance.run.round.lines) == 1
    is_about_running_it = question.asks in (Asks.GO_ON, Asks.OFFER, Asks.WITHHELD)
    return is_about_running_it and (question.skill, question.line) == (wish.skill, wish.line)


def _is_confirmed(utterance: Utterance, wish: Wish) -> bool:
    """Only a yes to the confirmation itself, or a tap on its line, will do. Naming the line again is no yes."""
    question, plain = utterance.participant.question, utterance.plain
    if question is None or plain is None or not question.confirms or question.line != wish.line:
        return False
    return (plain.agrees or plain.kind is Plain.TAPPED) and _is_plain(utterance, wish)
