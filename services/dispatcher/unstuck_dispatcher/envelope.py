"""A dispatch as the CloudEvent that every kind of skill service receives."""

import json

from unstuck.sdk.dispatch import Dispatch
from unstuck.store.log.store import Log

RECENT_TURNS = 20
HANDOFF_TURNS = 200


def dispatch_of(log: Log, dispatch_id: str, recent: int) -> Dispatch:
    """The conversation as it stood at the dispatch, so that every attempt carries the same content."""
    delivery = log.state.deliveries[dispatch_id]
    event, turns = delivery.dispatched, log.state.turns[: delivery.position]
    sent = filter(None, map(log.state.received.get, range(event.answers[-1], -1, -1)))
    return Dispatch(
        id=event.id,
        conversation=log.conversation,
        skill=event.skill,
        person=event.person,
        context=next((turn.context for turn in sent if turn.author == event.person and turn.context), {}),
        turns=turns[max(0, min(len(turns) - recent, event.answers[0])) :],
        situation=event.situation,
        grounds=event.grounds,
        dissent=event.dissent,
    )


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
