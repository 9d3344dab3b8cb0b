"""Slack's events as messages in plain text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from unstuck.sdk.requests import MAX_ATTACHMENTS
from unstuck_slack.markup import is_preview, plain, words

BY_ID = "file:"
"""How the address of a file begins when Slack has given only its id."""
_SAID = {None, "file_share", "thread_broadcast", "bot_message", "me_message"}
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
    """The author's own words, if there are any."""
    direct: bool
    mentions_us: bool
    from_bot: bool
    files: Mapping[str, str]
    """Names, and where each can be downloaded."""
    forwarded: str = ""
    """Words that a person passed on, which are not their own."""

    @property
    def calls_us(self) -> bool:
        return self.direct or self.mentions_us

    @classmethod
    def of(cls, event: Mapping[str, Any], us: str) -> Self | None:
        """None for whatever no one said: a link preview, a deletion, someone joining."""
        body, changed = event, event.get("subtype") == "message_changed"
        if changed:
            body, before = event["message"], event.get("previous_message")
            if _own_words(body) == _own_words(before) if before else "edited" not in body:
                return None
        raw, own_files, from_bot = body.get("text") or "", body.get("files") or [], _from_bot(body)
        cards = [each for each in body.get("attachments") or () if not is_preview(each)]
        files = _files([*own_files, *(file for card in cards for file in card.get("files") or ())])
        if body.get("subtype") not in _SAID or not (_own_words(body) or files or cards):
            return None
        mention = re.compile(rf"<@{re.escape(us)}(?:\|[^<>]*)?>[:,]?")
        text, mentions_us = _own_words({**body, "text": mention.sub("", raw)}), bool(mention.search(raw))
        # A person's rich text repeats their text, and the app's own words may not come back as evidence.
        beside = [each for each in body.get("blocks") or () if each.get("type") != "rich_text"]
        beside += [each for each in cards if each.get("author_id") != us]
        if mentions_us and (asked := _PROBE.match(text)):
            text = f"/probe {text[asked.end() :]}".strip()
        edit = (body.get("edited") or {}).get("ts") or (changed and (event.get("event_ts") or event["ts"]))
        return cls(
            id=f"{body['ts']}:{edit}" if edit else body["ts"],
            channel=event["channel"],
            ts=body["ts"],
            # Once it has replies, a message names itself as its thread. It is still on the main line.
            thread=None if body.get("thread_ts") == body["ts"] else body.get("thread_ts"),
            author=body.get("user") or body.get("bot_id") or "unknown",
            text=text or ", ".join(_files([each for each in own_files if each.get("name")])),
            direct=is_direct(event["channel"], event.get("channel_type")),
            mentions_us=mentions_us,
            from_bot=from_bot,
            files=files,
            forwarded="" if from_bot else "\n".join(words(beside)),
        )


def is_direct(channel: str, kind: str | None = None) -> bool:
    return kind == "im" if kind else channel.startswith("D")


def name_and_address(file: Mapping[str, Any]) -> tuple[str, str]:
    """A file that cannot be text has no address."""
    name = plain(file.get("name") or file.get("title") or file.get("id") or "file")[:200]
    if file.get("file_access") == "check_file_info":
        return name, BY_ID + file.get("id", "")
    unreadable = (file.get("mimetype") or "").startswith(("image/", "video/", "audio/"))
    return name, "" if unreadable else file.get("url_private_download") or file.get("url_private") or ""


def _from_bot(body: Mapping[str, Any]) -> bool:
    return bool(body.get("bot_id")) or body.get("subtype") == "bot_message" or body.get("user") == "USLACKBOT"


def _own_words(body: Mapping[str, Any]) -> str:
    """An alert's text is often only a headline, with the rest in its blocks and attachments."""
    return "\n".join(words(body if _from_bot(body) else body.get("text"))).strip()


def _files(listed: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """Files past the limit have no address, so that the person is told that they were left out."""
    files: dict[str, str] = {}
    for number, (name, address) in enumerate(map(name_and_address, listed), 1):
        files[f"{name} ({number})" if name in files else name] = address if number <= MAX_ATTACHMENTS else ""
    return files
