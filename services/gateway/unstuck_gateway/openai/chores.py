"""What a front end asks for on its own behalf: titles, tags and follow-ups. None of it is the person's."""

import json
import re
import textwrap
from collections.abc import Sequence

from unstuck.contract.values.turns import Origin
from unstuck_gateway.openai.messages import HistoryTurn

_OPEN_WEBUI = "### Task:"
_LIBRECHAT = re.compile(
    r"(?:Analyze this conversation and provide|Provide a concise, 5-word-or-less title"
    r"|Please generate a concise, 5-word-or-less title)"
)
_FIRST_WORDS = re.compile(r'(?im)^(?:\|\|>)?user:\s*"?(?:/probe\b)?(.+?)"?$')


def chore(history: Sequence[HistoryTurn]) -> str | None:
    """The answer, if this request is a chore."""
    prompt = history[-1].text if history[-1].origin is not Origin.ASSISTANT else ""
    if _LIBRECHAT.match(prompt) and _FIRST_WORDS.search(prompt):
        return _title(prompt)
    if not prompt.startswith(_OPEN_WEBUI):
        return None
    task = prompt.partition("<chat_history>")[0].lower()
    # No follow-up is suggested: a button that takes a line would put words into the person's mouth.
    answers: dict[str, object] = {"follow_ups": [], "tags": ["Troubleshooting"], "queries": [], "title": _title(prompt)}
    asked = [key for key in answers if f'"{key}"' in task]
    asked = asked or [key for key in answers if re.search(rf"\b{key[:-1].replace('_', '.')}", task)]
    return json.dumps({key: answers[key] for key in asked[:1]} or {"text": ""})


def _title(prompt: str) -> str:
    found = _FIRST_WORDS.search(prompt)
    return textwrap.shorten(found[1][:400] if found else "", 48, placeholder="") or "Something feels off"
