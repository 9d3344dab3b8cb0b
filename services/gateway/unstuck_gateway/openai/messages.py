"""A request's messages as turns, and the mark by which a reply names its conversation."""

import base64
import binascii
import re
from dataclasses import dataclass
from typing import Any, Literal, Self
from urllib.parse import unquote_to_bytes

from pydantic import BaseModel, Field

from unstuck.contract.values.turns import Origin
from unstuck.sdk.requests import Name
from unstuck.text.decoding import as_text

_MARK = re.compile(r"\[//\]: # \(unstuck ([\w.:-]{1,200}) ([0-9a-f]+) (\d{1,9})\)\s*\Z", re.ASCII)
_ORIGINS = {
    "user": Origin.PERSON,
    "assistant": Origin.ASSISTANT,
    "system": Origin.INJECTED,
    "developer": Origin.INJECTED,
    "tool": Origin.EXTERNAL,
    "function": Origin.EXTERNAL,
}


class FilePart(BaseModel):
    filename: str = "file"
    file_data: str = ""


class Part(BaseModel):
    type: str
    text: str = ""
    file: FilePart | None = None


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[Part] | None = None


class Completion(BaseModel):
    """Sampling options, tools and the like are accepted, and have no effect."""

    model: str = "unstuck"
    messages: list[ChatMessage] = Field(min_length=1, max_length=10_000)
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    user: Name | Literal[""] | None = None


@dataclass(frozen=True, slots=True)
class ConversationMark:
    """Markdown renders it as nothing, and front ends send it back with the history."""

    conversation: str
    incarnation: str
    seen: int

    def __str__(self) -> str:
        return f"[//]: # (unstuck {self.conversation} {self.incarnation} {self.seen})"


@dataclass(frozen=True, slots=True)
class HistoryTurn:
    origin: Origin
    text: str
    files: tuple[tuple[str, str], ...] = ()
    left_out: bool = False
    """It had parts that are not text."""
    mark: ConversationMark | None = None

    @classmethod
    def of(cls, message: ChatMessage) -> Self:
        content, origin = message.content or "", _ORIGINS[message.role]
        parts = [Part(type="text", text=content)] if isinstance(content, str) else content
        text = "\n".join(part.text for part in parts if part.text).strip()
        if origin is Origin.ASSISTANT and (found := _MARK.search(text)):
            return cls(origin, text[: found.start()].strip(), mark=ConversationMark(found[1], found[2], int(found[3])))
        others = [_text_file(part) for part in parts if part.type not in ("text", "input_text")]
        files = tuple(filter(None, others))
        if origin is Origin.PERSON:
            text, retrieved = _unwrapped(text)
            text = text or ", ".join(name for name, _ in files)
            files += (("documents", retrieved),) if retrieved else ()
        return cls(origin, text, files, left_out=None in others)


def _unwrapped(text: str) -> tuple[str, str]:
    """Open WebUI puts what it retrieved in front of the person's words. That is evidence, and not theirs."""
    head, closed, words = text.rpartition("</context>")
    if not (text.startswith("### Task:") and closed) or "<chat_history>" in text:
        return text, ""
    query, ended, rest = words.partition("</user_query>")
    words = rest.strip() or query.partition("<user_query>")[2] if ended else words
    return words.strip(), head.partition("<context>\n")[2].strip() or head.rpartition("<context>")[2].strip()


def _text_file(part: Part) -> tuple[str, str] | None:
    if part.file is None:
        return None
    data = part.file.file_data
    header, _, body = data.partition(",") if data.startswith("data:") else (";base64", "", data)
    try:
        raw = base64.b64decode(body) if header.endswith(";base64") else unquote_to_bytes(body)
    except (binascii.Error, ValueError):
        return None
    return (part.file.filename[:256] or "file", text) if (text := as_text(raw)) else None
