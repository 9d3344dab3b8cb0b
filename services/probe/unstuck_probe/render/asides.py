"""A skill's title, and the notes that can go before or after any reply."""

from collections.abc import Iterable

from unstuck.contract.events import RoundShown
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import Objection
from unstuck.contract.values.gathering import Offer
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.skills import Catalog, label_of
from unstuck.text.markdown import inline
from unstuck.text.wording import Wording


def title(name: str | None, catalog: Catalog) -> str:
    """As plain text. A hand-off skill need not be in the catalog."""
    skill = catalog.by_name.get(name or "")
    return skill.label if skill else label_of(name or "")


def notes(utterance: Utterance, catalog: Catalog, say: Wording) -> str:
    """What the message has set off by the way. Each is said once, in answer to that message."""
    said = []
    if any(utterance.state.received[turn].masked for turn in utterance.answers):
        said.append(say("notice.masked"))
    for skill in utterance.already_acted:
        said.append(say("notice.not_undone", skill=inline(title(skill, catalog))))
    if unfinished := _left_unfinished(utterance):
        said.append(say("notice.unfinished", skill=inline(title(unfinished, catalog))))
    return joined("\n\n", said)


def _left_unfinished(utterance: Utterance) -> str | None:
    """The skill that acts, and whose question they leave for another matter."""
    question, rules = utterance.participant.question, utterance.rules
    if not (rules.desk and question and question.asks is Asks.SKILL and utterance.act.changes_subject):
        return None
    return question.skill if rules.does_work(question.skill) else None


def objection(raised: Objection, say: Wording) -> str:
    quote = " ".join(raised.quote.split())[:400].rstrip(".")
    return (raised.text or "").strip() or say(f"owed.{raised.kind}", quote=quote)


def offered_read(offer: Offer, say: Wording) -> str | None:
    files = say("gather.files", files=", ".join(offer.files))
    conversations = say("gather.conversations", count=len(offer.conversations))
    if offer.files and offer.conversations:
        return say("gather.offer", what=say("gather.both", files=files, conversations=conversations))
    if offer.files or offer.conversations:
        return say("gather.offer", what=files if offer.files else conversations)
    return None


def is_by_model(utterance: Utterance, shown: RoundShown) -> bool:
    """A language model wrote the lines, so they are in the person's own terms and not the catalog's."""
    drawn = shown if shown.drawing else utterance.participant.last_drawn
    judgment = drawn.judgment if drawn else None
    return judgment is not None and judgment.judge != "local"


def joined(gap: str, parts: Iterable[str | None]) -> str:
    """An operator can blank an optional phrase, which then leaves no gap."""
    return gap.join(part.strip(" ") for part in parts if part and part.strip())
