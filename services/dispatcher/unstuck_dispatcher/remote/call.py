"""The input, the reply and the errors of a delivery to an MCP tool or an A2A agent."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from unstuck.contract.events import SkillCalled
from unstuck.sdk.dispatch import Dispatch
from unstuck.settings import DeliverySettings


@dataclass(frozen=True)
class Call:
    dispatch: Dispatch
    server: DeliverySettings
    label: str
    """What people call the skill."""
    acts: bool
    """Whether running the skill changes anything."""
    said: str
    """The person's turns that caused the dispatch."""
    request: list[str]
    """The person's messages in which they asked for this."""
    their_words: list[str]
    """All of the person's recent messages."""
    continues: str | None
    """Where the person is answering the skill's question, the `continuation` of the reply that asked it."""
    earlier: list[str]
    """The continuations of the replies that this person has had in the conversation, latest first."""
    called: SkillCalled | None
    """Set where an earlier attempt got as far as calling."""
    record: Callable[[str | None], Awaitable[None]]
    """Logs that the call may have started, with the agent's task id if there is one. Await it before each call."""
    evades: bool = False
    """The judge takes what they said for talk about the question."""
    declines: bool = False
    """The judge hears them say that nothing is to be run."""


class CallReply(NamedTuple):
    text: str
    continuation: str | None = None
    """What a later call needs in order to go on from here."""
    asks: bool = False
    """Whether the text is a question, which the person's next turn answers."""
    yes_or_no: bool = False


class CallRefused(Exception):
    """The tool or agent answered that it could not do it. The message is its own, and is for the person."""


class CallForgotten(Exception):
    """The call that asked the question is gone."""


class RemoteDelivery(Protocol):
    async def deliver(self, call: Call) -> CallReply: ...

    async def close(self) -> None: ...
