"""The words in Slack's markup, blocks and attachments, as plain text."""

import re
from collections.abc import Mapping
from typing import Any

_MARKUP = re.compile(r"<([@#!]|[a-z][a-z0-9+.-]*:)([^<>|]*)(?:\|([^<>]*))?>")
_AROUND = (
    ("pretext", "title"),
    ("value", "fields", "elements", "rows", "blocks", "attachments", "message_blocks", "message", "footer"),
)
"""The keys that hold words above a `text`, and those that hold words below it."""


def plain(text: str) -> str:
    """What the person typed, from the markup that Slack made of it."""

    def typed(found: re.Match[str]) -> str:
        kind, target, label = found.groups()
        if kind in ("@", "#", "!"):
            return ("#" if kind == "#" else "@") + (label or target).lstrip("@")
        # Slack links `build.sh` by itself, and shows the words as they were.
        return label if label and target.removeprefix("//") == label else kind + target

    return _valid(_MARKUP.sub(typed, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))


def words(node: object) -> list[str]:
    """The passages of a message or of any part of one, without its controls and link previews."""
    match node:
        case str():
            return [plain(node)] if node.strip() else []
        case list():
            return [passage for each in node for passage in words(each)]
        case {"type": "actions" | "input"}:
            return []
        case {"type": "rich_text_section" | "rich_text_preformatted" | "rich_text_quote", "elements": list(spans)}:
            return [_valid("".join(each.get("text") or each.get("url") or "" for each in spans))]
        case dict() if not is_preview(node):
            # Blocks often say again what the text beside them says.
            text = "\n".join(words(node.get("text")))
            above, below = ([each for each in words([*map(node.get, keys)]) if each not in text] for keys in _AROUND)
            return [*filter(str.strip, (*above, text, *below))] or words(node.get("fallback"))
    return []


def is_preview(card: Mapping[str, Any]) -> bool:
    """A forwarded message has an address too, but someone chose to show it."""
    return bool(card.get("from_url")) and not (card.get("is_share") or card.get("is_msg_unfurl"))


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()
