"""Slack's events as messages in plain text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from unstuck.sdk.requests import MAX_ATTACHMENTS

_SAID = {None, "file_share", "thread_broadcast", "bot_message", "me_message"}
_MARKUP = re.compile(r"<([@#!]|[a-z][a-z0-9+.-]*:)([^<>|]*)(?:\|([^<>]*))?>")
_PROBE = re.compile(r"(?i)/?probe(?:[:,.!?]*(?:\s+|$))|$")


@dataclass(frozen=True, slots=True)
class SlackMessage:
    id: str
    """The same for every retry and event type of one message, and new for each edit."""
    channel: str
    ts: str
    thread: str | None
    author: str
    text: str
    direct: bool
    mentions_us: bool
    from_bot: bool
    files: Mapping[str, str]
    """Names, and where each can be downloaded."""

    @classmethod
    def of(cls, event: Mapping[str, Any], us: str) -> Self | None:
        """None for whatever no one said: a link preview, a deletion, someone joining."""
        body, changed = event, event.get("subtype") == "message_changed"
        if changed:
            body, before = event["message"], event.get("previous_message")
            if body.get("text") == before.get("text") if before else "edited" not in body:
                return None
        raw = body.get("text") or _bot_text(body)
        files = _files(body.get("files") or ())
        if body.get("subtype") not in _SAID or not (raw.strip() or files):
            return None
        mention = re.compile(rf"<@{re.escape(us)}(?:\|[^<>]*)?>[:,]?")
        text, mentions_us = plain(mention.sub("", raw)).strip(), bool(mention.search(raw))
        if mentions_us and (asked := _PROBE.match(text)):
            text = f"/probe {text[asked.end() :]}".strip()
        edit = (body.get("edited") or {}).get("ts") or (changed and (event.get("event_ts") or event["ts"]))
        return cls(
            id=f"{body['ts']}:{edit}" if edit else body["ts"],
            channel=event["channel"],
            ts=body["ts"],
            thread=body.get("thread_ts"),
            author=body.get("user") or body.get("bot_id") or "unknown",
            text=text or ", ".join(files) or raw,
            direct=is_direct(event["channel"], event.get("channel_type")),
            mentions_us=mentions_us,
            from_bot=bool(body.get("bot_id"))
            or body.get("subtype") == "bot_message"
            or body.get("user") == "USLACKBOT",
            files={} if edit else files,
        )


def is_direct(channel: str, kind: str | None = None) -> bool:
    return kind == "im" if kind else channel.startswith("D")


def plain(text: str) -> str:
    """What the person typed, from the markup that Slack made of it."""

    def typed(found: re.Match[str]) -> str:
        kind, target, label = found.groups()
        if kind in ("@", "#", "!"):
            return ("#" if kind == "#" else "@") + (label or target).lstrip("@")
        # Slack links `build.sh` by itself, and shows the words as they were.
        return label if label and target.removeprefix("//") == label else kind + target

    text = _MARKUP.sub(typed, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text.encode(errors="replace").decode()


def _bot_text(body: Mapping[str, Any]) -> str:
    """Alerts often come as attachments alone."""
    cards = body.get("attachments") or () if body.get("bot_id") else ()
    return "\n".join(each.get("text") or each.get("fallback") or "" for each in cards)


def _files(listed: Any) -> dict[str, str]:
    """Files past the limit have no address, so that the person is told that they were left out."""
    files: dict[str, str] = {}
    for number, each in enumerate(listed, 1):
        name = plain(each.get("name") or each.get("title") or "file")[:200]
        unreadable = each.get("mimetype", "").startswith(("image/", "video/", "audio/")) or number > MAX_ATTACHMENTS
        url = "" if unreadable else each.get("url_private_download") or each.get("url_private") or ""
        files[f"{name} ({number})" if name in files else name] = url
    return files
