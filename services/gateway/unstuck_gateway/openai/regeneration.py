"""Open WebUI's guided regeneration, which adds a wish such as "More Concise" to the history as if it were a message."""

from collections.abc import Sequence

from unstuck.contract.values.turns import Origin
from unstuck_gateway.openai.messages import HistoryTurn

_BUTTONS = ("More Concise", "Add Details")


def reply_to_repeat(history: Sequence[HistoryTurn], message: str | None) -> HistoryTurn | None:
    """The reply of ours that the last message only wants reworded. `message` is the one that is being answered."""
    if len(history) < 2 or (reply := history[-2]).origin is not Origin.ASSISTANT or reply.mark is None:
        return None
    answered_already = message is not None and reply.mark.answers == message
    return reply if history[-1].origin is Origin.PERSON and (answered_already or history[-1].text in _BUTTONS) else None


def without_buttons(history: Sequence[HistoryTurn]) -> list[HistoryTurn]:
    """Where no reply of ours comes with the wish, what is left is a plain regeneration."""
    first = next((at for at, said in enumerate(history) if said.origin is Origin.PERSON), 0)
    return [
        said
        for at, said in enumerate(history)
        if not (at > first and said.origin is Origin.PERSON and said.text in _BUTTONS)
    ]
