"""All that is said of a turn or a conversation when someone asks."""

from typing import Any

from unstuck.contract.values.turns import Value
from unstuck.errors import NotFound
from unstuck.explain.account import account
from unstuck.explain.canonical import canonical
from unstuck.explain.episodes import ConversationRecord
from unstuck.explain.trace import trace_hash


class Explanation(Value):
    account: str
    canonical: list[dict[str, Any]]
    trace_hash: str


def explain(record: ConversationRecord, turn: int | None = None) -> Explanation:
    if turn is not None and turn not in range(len(record.state.turns)):
        raise NotFound(f"There is no turn {turn}. The conversation's turns are 0 to {len(record.state.turns) - 1}.")
    return Explanation(
        account=account(record, turn), canonical=canonical(record, turn), trace_hash=trace_hash(record, turn)
    )
