"""What the log holds. Names and fields are a stored format: add to them, and never change what one means."""

from typing import Any, Literal

from pydantic import model_validator

from unstuck.contract import upcasting
from unstuck.contract.values.acts import Act, Contrary
from unstuck.contract.values.gathering import Offer, Unread
from unstuck.contract.values.plain import PlainAnswer
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment
from unstuck.contract.values.rounds import Ground, Line, Recognition, Round, WayOn
from unstuck.contract.values.steps import Rules, Step
from unstuck.contract.values.turns import Author, Origin, Value


class Event(Value):
    """An event with a `turn` field adds that turn to the conversation."""


class Answering(Event):
    """An event that helps to answer the person's turns in `answers`. Those turns share one result."""

    person: Author = None
    answers: tuple[int, ...]


class Address(Value):
    """Where an adapter posts all that is said in a conversation."""

    channel: str
    thread: str | None = None
    """None for a direct message's main line, and where the first post is to begin the thread."""
    url: str | None = None
    """Where the platform takes posts for it, if that differs from one conversation to the next."""


class ConversationStarted(Event):
    """The first event of every log."""

    owner: str | None = None
    """The name of the key that started it."""
    shared: bool = False
    """Others can read along."""
    branch_of: str | None = None
    """The conversation whose opening events this one copies."""
    slack: Address | None = None
    teams: Address | None = None

    @property
    def platform(self) -> str | None:
        """The chat platform whose adapter posts what is said back."""
        if self.slack:
            return "slack"
        if self.teams:
            return "teams"
        return None


class TurnReceived(Event):
    """A message came in, from a person or from anyone else outside."""

    turn: int
    id: str
    text: str
    origin: Origin = Origin.PERSON
    author: Author = None
    seen: int | None = None
    """The latest turn that the sender had seen when they wrote it."""
    takes: int | None = None
    """The position of the line that the person tapped, in the round that `seen` names."""
    edit: bool | None = None
    """It is a new wording of an earlier message. It answers no question and runs nothing."""
    already_ran: tuple[str, ...] = ()
    """It starts a branch, and these skills ran in the part of the conversation that it leaves behind."""
    masked: bool | None = None
    """A secret in it was hidden before it was stored."""
    attachments: tuple[str, ...] = ()
    context: dict[str, Any] | None = None
    addressed: bool | None = None
    """It was said to Unstuck itself, and nobody else will answer it."""
    notify: bool | None = None
    """From here on, the platform is to be notified of what is said back."""
    fetch: dict[str, str] | None = None
    """The names and addresses of attachments that the adapter has yet to download."""
    files_digest: str | None = None
    """Tells a front end's edit of the attachments from the same message sent again."""


class AttachmentsFetched(Event):
    of_turn: int
    missed: tuple[str, ...] = ()


class ThreadJoined(Event):
    """The turn called an adapter into a thread. It is read only once the earlier turns' attachments are evidence."""

    of_turn: int
    read: Literal["all", "part", "none"]
    """How much of the thread the platform gave."""


class EvidenceGathered(Event):
    """An attachment, a file, a page or part of an earlier conversation became a turn that lines may quote."""

    turn: int
    source: str
    text: str
    origin: Origin = Origin.EXTERNAL
    brought_by: int
    """The turn that attached it, pointed at it or admitted it."""
    locator: str | None = None
    """A real path, a URL or `conversation:ID`, by which it is known not to be read again."""


class AttachmentsRead(Event):
    of_turn: int


class TurnRead(Answering):
    """All that the decision about a turn rested on, and the step that it came to."""

    act: Act
    plain: PlainAnswer | None = None
    other_lines: tuple[Line, ...] = ()
    """For a problem that they add to a take."""
    judgment: Judgment | None = None
    """None where the words alone decide, as with a plain answer."""
    rules: Rules = Rules()
    step: Step
    restarts: int = 0
    may_offer: bool = False
    """There may be files or earlier conversations to offer a new run."""
    earlier_rules: bool = False
    """An earlier release decided it, so today's rules may not come to the same step."""

    @model_validator(mode="before")
    @classmethod
    def _in_todays_shape(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return upcasting.turn_read(fields)


class GatheringFinished(Answering):
    """The gatherer is done with these turns. It may `offer` to read more, and says what it left `unread`."""

    offer: Offer = Offer()
    unread: tuple[Unread, ...] = ()


class CatalogPinned(Answering):
    """The run that these turns start uses this version of the catalog to its end."""

    version: str


class Raised(Value):
    """An objection that a round has put to the person. `line` is None for one against their own wording."""

    line: int | None = None
    kind: Contrary
    text: str


class Dropped(Value):
    """A line that a judge drew and the checks refused."""

    line: DraftLine
    reason: str


class RoundShown(Answering):
    """The person was shown a round. `text` is what they read, and the rest is what their answer is read against."""

    turn: int
    round: Round
    text: str
    at_issue: int | None = None
    """The line that the round asks a yes-or-no question about."""
    raised: tuple[Raised, ...] = ()
    offer: Offer = Offer()
    drawing: Drawing | None = None
    """None where the lines were kept."""
    judgment: Judgment | None = None
    dropped: tuple[Dropped, ...] = ()
    behaviour: str | None = None
    offers: str | None = None
    """The hand-off skill, where the round ends by offering a person."""
    way_on: WayOn | None = None
    checks: int | None = None
    """The line whose rules-out condition the round asks about."""
    telling: tuple[str, ...] = ()
    """The skills of its lines that change nothing."""
    without_condition: tuple[int, ...] = ()
    """The lines whose rules-out condition is too general to print."""
    declined: tuple[int, ...] = ()
    """The lines whose skills the person has declined."""
    brief: bool = False
    """Its lines are only named."""
    lead: str | None = None
    closing: str | None = None
    """With `lead`, the text after and before the lines, for a page that draws the lines itself."""


class SituationRecognized(Answering):
    """The person's answer closed the run. `text` tells them how it was read and what will run."""

    turn: int
    recognition: Recognition
    text: str
    continues: bool = False
    """The first round of the next run follows, in the same append and the same result."""


class TurnPassed(Answering):
    """The turns are not the probe's. They go to a skill, the desk or the caller's platform."""

    stops: bool = False
    """The person has asked to stop."""
    holds: bool = False
    drawing: Drawing | None = None
    """Where lines were drawn, and the desk answered in place of a round."""
    judgment: Judgment | None = None
    telling: tuple[str, ...] = ()


class TurnNoted(Answering):
    """The turns are recorded, and nothing is said back."""


class TurnFailed(Answering):
    """The work on these turns was given up, and `text` tells the person so."""

    turn: int
    text: str
    cause: str


class SkillDispatched(Answering):
    """A skill is to run. The dispatcher delivers it, and later events name it by its `id`."""

    id: str
    skill: str
    catalog: str
    situation: str | None = None
    grounds: tuple[Ground, ...] = ()
    dissent: tuple[str, ...] = ()
    handoff: bool | None = None
    """It brings in a human being, or takes a further message to them."""
    fallback: bool | None = None
    """No other skill wanted the turn."""
    at_once: bool | None = None
    """No round or trace has named the skill, so its reply opens with its title."""
    excerpt: str | None = None
    """The part of a long body that answers."""


class SkillWithheld(Answering):
    """The taken line's skill was withdrawn after the line was shown, so nothing is dispatched."""

    turn: int
    skill: str
    text: str


class DeskAnswered(Answering):
    """It follows the turn's outcome, and adds its text to the result."""

    turn: int
    text: str
    says: str | None = None
    offers: str | None = None
    put_off: tuple[Line, ...] = ()
    """Other problems of theirs. The text ends by offering the first."""


class HelpReported(Answering):
    """The person has said whether a dispatch helped. That skill is not offered again for the same matter."""

    dispatch: str
    helped: bool


class LinesPutOff(Answering):
    """Other problems of the person's, which `text` brings up again once the dispatch has been answered."""

    dispatch: str
    lines: tuple[Line, ...]
    text: str
    offers: bool = False
    """The text offers the first of them, so that a yes takes it."""


class PersonReminded(Event):
    """The text of a `LinesPutOff` was said to the person."""

    turn: int
    dispatch: str
    text: str


class DispatchDelivered(Event):
    """The dispatch reached its skill, or the operators' inbox."""

    dispatch: str
    via: str
    at: int | None = None
    """Milliseconds since 1970, where a person now waits in the inbox."""


class DeliveryResumed(Event):
    """It is to be sent again: an operator has retried its dead letter, or erased words were in its waiting copy."""

    dispatch: str


class TurnsRetried(Answering):
    """An operator has had failed turns tried again."""

    attachments: bool = False


class DispatchFailed(Event):
    """The dispatch could not be delivered or was not answered in time, and `text` tells the person so."""

    turn: int
    dispatch: str
    text: str
    cause: str


class SkillReplied(Event):
    """A skill or an operator answered a dispatch. With `more`, the person's next message goes back to them."""

    turn: int
    dispatch: str
    id: str
    text: str
    more: bool = False
    judgment: Judgment | None = None
    """Set where a model was asked to write it."""
    from_person: bool | None = None
    yes_or_no: bool | None = None
    """With `more`: what it asks for is a yes or a no."""
    continuation: str | None = None
    """What an MCP or A2A delivery needs in order to go on once the person has answered. Only it reads this."""


class SkillCalled(Event):
    """A tool or an agent is about to be called, or has taken on `task`. From here on it may have run."""

    dispatch: str
    attempt: str
    """Random, so that a worker can tell its own record from another's."""
    at: int
    task: str | None = None


class Operator(Value):
    key: str | None = None
    name: str


class HandoverClaimed(Event):
    """An operator holds the person who waits on this dispatch. With none, they are free for another to claim."""

    dispatch: str
    operator: Operator | None = None


class WordsErased(Event):
    """These turns lost their words. `person` is the alias of someone all of whose words went."""

    turns: tuple[int, ...] = ()
    person: Author = None


# Nothing writes the next seven, and the fold passes them by. Logs of earlier releases hold them in place of an outbox,
# and `store/outbox/old_ledgers.py` reads them.


class DeliveryPostponed(Event):
    dispatch: str
    attempts: int
    cause: str


class PostBegun(Event):
    at: int


class Posted(Event):
    receipt: str | None = None


class PostRetried(Event):
    number: int


class PlatformNotified(Event):
    of_turn: int


class NotificationPostponed(Event):
    attempts: int
    cause: str


class NotificationResumed(Event):
    of_turn: int | None = None


# Every direct subclass of Event or Answering is found here by its name, so a new one needs no registering.
EVENTS: dict[str, type[Event]] = {
    event.__name__: event for event in (*Event.__subclasses__(), *Answering.__subclasses__()) if event is not Answering
}
