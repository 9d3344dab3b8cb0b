"""What a delivery to a tool or an agent is given, and what it can come to."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from unstuck.contract.events import SkillCalled
from unstuck.contract.values.turns import Kind, Origin
from unstuck.llm.prompts import cut
from unstuck.sdk.dispatch import Dispatch
from unstuck.settings import DeliverySettings
from unstuck.text.markdown import printable

_LONGEST_REPLY = 16_000


@dataclass(frozen=True)
class Call:
    dispatch: Dispatch
    server: DeliverySettings
    said: str
    """The person's turns that caused the dispatch."""
    continues: str | None
    """The continuation of the question that they answer."""
    called: SkillCalled | None
    """Set where an earlier attempt got as far as calling."""
    record: Callable[[str | None], Awaitable[None]]
    """Writes to the log that it may run from here on, with its task if it has one. Await it before each call."""

    @property
    def their_words(self) -> list[str]:
        turns = (turn.seen_by(self.dispatch.person) for turn in self.dispatch.turns)
        return [turn.text for turn in turns if (turn.kind, turn.origin) == (Kind.MESSAGE, Origin.PERSON)]


class CallReply(NamedTuple):
    text: str
    continuation: str | None = None
    """Set where the text is a question."""


class CallRefused(Exception):
    """The tool or agent answered that it could not do it. The message is its own, and is for the person."""


class CallForgotten(Exception):
    """The call that asked the question is gone."""


class RemoteDelivery(Protocol):
    async def deliver(self, call: Call) -> CallReply: ...

    async def close(self) -> None: ...


def from_outside(text: str) -> str:
    """A front end would fetch an image unasked, and its address can carry the conversation away."""
    return printable(cut(text.strip(), _LONGEST_REPLY)).replace("![", "!\\[").encode(errors="replace").decode()
