"""Where in Slack a conversation's turns stand, and what their senders could see there."""

from decimal import Decimal

from unstuck.contract.events import Address
from unstuck.contract.state import State
from unstuck.contract.values.turns import Kind


def where(state: State, turn: int) -> dict[str, object]:
    context = state.received[turn].context if turn in state.received else None
    found = (context or {}).get("slack")
    return found if isinstance(found, dict) else {}


def address_of(state: State, turn: int) -> Address:
    """A direct message is answered where the person last wrote, which is its main line or one of its threads."""
    assert state.started and state.started.slack
    address = state.started.slack
    if address.thread:
        return address
    if state.started.shared:
        return Address(channel=address.channel, thread=next((ts for _, ts in state.outbox.done if ts), None))
    latest = next((each for each in range(turn, -1, -1) if each in state.received), turn)
    thread = where(state, latest).get("thread")
    return Address(channel=address.channel, thread=str(thread) if thread else None)


def seen(state: State, ts: str, thread: str | None) -> int:
    """The last round that Slack was showing with the message. An edit counts as sent with its original.

    A reply under one of our posts is not about a later round, unless that was shown in the same thread.
    """
    under_ours = Decimal(thread) if thread and thread not in state.ids else None
    for item, receipt in sorted(state.outbox.done, key=lambda done: -done[0].turn):
        if receipt and item.kind == "turn" and state.turns[item.turn].kind is Kind.ROUND:
            beside = not under_ours or Decimal(receipt) <= under_ours or address_of(state, item.turn).thread == thread
            if beside and Decimal(receipt) < Decimal(ts):
                return item.turn
    return -1
