"""The line by which a reply, or a summary of replies, names its conversation."""

import re
from dataclasses import dataclass
from typing import Self

MARK = re.compile(r"\[//\]: # \(unstuck ([\w.:-]{1,200}) ([0-9a-f]+) (\d{1,9})(?: ([0-9a-f]+))?\)", re.ASCII)


@dataclass(frozen=True, slots=True)
class ConversationMark:
    """Markdown renders it as nothing, and front ends send it back with the history."""

    conversation: str
    incarnation: str
    seen: int
    answers: str | None = None
    """Stands for the front end's own id of the message that was answered, if it sent one."""

    @classmethod
    def of(cls, found: re.Match[str]) -> Self:
        return cls(found[1], found[2], int(found[3]), found[4])

    def __str__(self) -> str:
        answers = f" {self.answers}" if self.answers else ""
        return f"[//]: # (unstuck {self.conversation} {self.incarnation} {self.seen}{answers})"


def last_mark(text: str) -> re.Match[str] | None:
    return next(reversed(list(MARK.finditer(text))), None)
