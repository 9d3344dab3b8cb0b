"""What people asked that nothing took, grouped by meaning and counted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unstuck.insights.unmet import UnmetRequest

Embed = Callable[[str], NDArray[np.float32]]
"""From a text to a unit vector of its meaning."""

MAX_REQUESTS = 2000
ABANDONED_AFTER = 10 * 60_000
"""Milliseconds after which a round that nobody has answered counts as left."""

_ALIKE, _VAGUE = 0.5, 0.6
_SAYS_NOTHING = (
    "Something feels off.",
    "Something is wrong.",
    "Something is not right.",
    "I can't say what it is.",
    "I don't know what is going on.",
    "Hello",
    "Good morning",
    "Can you help me?",
    "Thank you",
)
_EXAMPLES = 20


def gaps(requests: Iterable[UnmetRequest], embed: Embed, now: int) -> list[dict[str, Any]]:
    """The commonest first. Each request joins the group that it is most like, or begins one."""
    over = [it for it in requests if it.ending != "waiting" or now - it.at >= ABANDONED_AFTER]
    newest = sorted(over, key=lambda it: -it.at)[:MAX_REQUESTS]
    telling = [it._replace(text=text) for it in newest if (text := _telling(it.text, embed))]
    groups: list[list[UnmetRequest]] = []
    centres = np.zeros((len(telling), len(embed(telling[0].text)) if telling else 0), np.float32)
    for request in reversed(telling):  # Oldest first, so that a new request does not regroup the others.
        likeness = centres[: len(groups)] @ embed(request.text)
        if not groups or likeness.max() < _ALIKE:
            groups.append([])
        place = int(likeness.argmax()) if groups[-1] else len(groups) - 1
        groups[place].append(request)
        centres[place] += (embed(request.text) - centres[place]) / len(groups[place])
    found = [_gap(group[::-1], centre, embed) for group, centre in zip(groups, centres, strict=False)]
    return sorted(found, key=lambda gap: (-gap["count"], -gap["last"]))


def _telling(text: str, embed: Embed) -> str:
    """Without greetings and bare unease, which would make unlike requests look alike."""
    parts = re.split(r"(?<=[.!?,:;])\s+", text)
    kept = [it for it in parts if max(float(embed(it) @ embed(empty)) for empty in _SAYS_NOTHING) < _VAGUE]
    return " ".join(kept).rstrip(",:;")


def _gap(group: Sequence[UnmetRequest], centre: NDArray[np.float32], embed: Embed) -> dict[str, Any]:
    distinct = {it.text.casefold(): it for it in reversed(group)}
    return {
        "id": f"{group[-1].conversation}/{group[-1].identity[1]}",
        "text": max(group, key=lambda it: float(embed(it.text) @ centre)).text,
        "count": len(group),
        "last": group[0].at,
        "endings": dict(Counter("abandoned" if it.ending == "waiting" else it.ending for it in group).most_common()),
        "shown": [name for name, _ in Counter(name for it in group for name in it.shown).most_common(4)],
        "examples": [
            {"text": it.text, "conversation": it.conversation, "at": it.at}
            for it in sorted(distinct.values(), key=lambda it: -it.at)[:_EXAMPLES]
        ],
    }
