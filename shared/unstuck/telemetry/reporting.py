"""What a process says of the events that it has appended: metrics, a log line for each result, and span attributes."""

import logging
from collections.abc import Mapping, Sequence

from opentelemetry import trace

from unstuck.contract.events import Answering, Event, RoundShown, SkillDispatched, SkillReplied, TurnReceived
from unstuck.store.log.entries import StoredEvent
from unstuck.telemetry import metrics

logger = logging.getLogger("unstuck.turns")
text_logger = logging.getLogger("unstuck.text")
"""People's words go to logs and spans only where this logger has a level of its own: see `capture_text`."""


def report(conversation: str, events: Sequence[Event], arrivals: Mapping[int, StoredEvent], now: int) -> None:
    span = trace.get_current_span()
    for event in events:
        metrics.count(event)
        facts: dict[str, str | int | float] = {}
        if isinstance(event, Answering) and (outcome := metrics.OUTCOMES.get(type(event))):
            facts = {"turn": event.answers[-1], "outcome": outcome.value}
            facts |= {"lines": len(event.round.lines)} if isinstance(event, RoundShown) else {}
            if arrival := arrivals.get(event.answers[-1]):
                facts["seconds"] = seconds = max(0, now - arrival.at) / 1000
                metrics.TURN_SECONDS.observe(seconds)
            _log(logger, "A turn was settled.", conversation, facts)
        elif isinstance(event, SkillDispatched):
            facts = {"skill": event.skill, "dispatch": event.id}
        elif isinstance(event, TurnReceived | SkillReplied) and text_logger.level:
            facts = {"turn": event.turn, "text": event.text}
            _log(text_logger, "A turn was stored.", conversation, facts)
        if span.is_recording():
            span.set_attributes({"gen_ai.conversation.id": conversation})
            span.set_attributes({f"unstuck.{name}": value for name, value in facts.items()})


def _log(to: logging.Logger, message: str, conversation: str, facts: Mapping[str, object]) -> None:
    to.info(message, extra={"facts": {"conversation": conversation, **facts}})
