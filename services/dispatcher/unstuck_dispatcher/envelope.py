"""A dispatch as the CloudEvent that every kind of skill service receives."""

import json
from typing import Any

from unstuck.contract.events import SkillDispatched
from unstuck.contract.state import State
from unstuck.sdk.dispatch import Dispatch
from unstuck.store.log.store import Log

RECENT_TURNS = 20
HANDOFF_TURNS = 200


def dispatch_of(log: Log, dispatch_id: str, recent: int) -> Dispatch:
    """The conversation as it stood at the dispatch, so that every attempt carries the same content."""
    delivery = log.state.deliveries[dispatch_id]
    event = delivery.dispatched
    turns = log.state.turns[: delivery.position]
    first_recent = max(len(turns) - recent, 0)
    first = min(first_recent, event.answers[0])  # The turns that caused it are included, however old.
    return Dispatch(
        id=event.id,
        conversation=log.conversation,
        skill=event.skill,
        person=event.person,
        context=_latest_context(log.state, event),
        turns=turns[first:],
        # With no situation, a skill knows that this is the answer to its own question, and no new request.
        situation=None if delivery.answer else event.situation,
        grounds=event.grounds,
        dissent=event.dissent,
    )


def _latest_context(state: State, event: SkillDispatched) -> dict[str, Any]:
    for number in range(event.answers[-1], -1, -1):
        message = state.received.get(number)
        if message and message.author == event.person and message.context:
            return message.context
    return {}


def dispatch_event(dispatch: Dispatch) -> str:
    data = dispatch.model_dump(mode="json")
    return cloud_event("unstuck.skill.dispatched", dispatch.id, dispatch.conversation, dispatch.skill, data)


def cloud_event(kind: str, event_id: str, conversation: str, subject: str, data: dict[str, object]) -> str:
    return json.dumps(
        {
            "specversion": "1.0",
            "id": event_id,
            "source": f"/v1/conversations/{conversation}",
            "type": kind,
            "subject": subject,
            "datacontenttype": "application/json",
            "data": data,
        }
    )
