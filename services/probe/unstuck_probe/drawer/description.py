"""A skill's description, taken apart: what it does, when to use it, when not to, and what comes of it."""

import re
from dataclasses import dataclass
from typing import Self

_MAX_CHARACTERS = 4096
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?![a-z])|(?<=[.!?][\"”'])\s+(?=[A-Z])"
    r"|(?:[;,]|\s[-–—])\s+(?=(?i:use (?:it |this )?when|not for|afterwards)\b)"
)
_USE = r"(?:use|used|invoke|trigger|triggers|activate|apply|useful)(?: (?:it|this skill|this))?"
_WHEN = re.compile(
    rf"(?:(?:(?:this skill|it) should be |also |always )?{_USE} (?:\w+ly )?(?:when|whenever|if)|(?:for )?when)"
    r":? (?P<rest>.+)",
    re.IGNORECASE,
)
_UNLESS = re.compile(
    rf"(?:not(?: (?:meant|intended))?|(?:do not|don['’]t|never) {_USE})"
    r" (?:(?P<subject>for|on)|when|if):? (?P<rest>.+)",
    re.IGNORECASE,
)
_END = re.compile(
    r"(?:afterwards?|after (?:this|that|it has run|it runs|running it)|once (?:it has run|it is done|done)"
    r"|(?:by|at|in) the end),? (?P<rest>(?:the|you|they|users?)\b.+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Description:
    does: str = ""
    """The first sentence that says what the skill does."""
    when: str = ""
    """A clause: what follows "Use when"."""
    not_for: str = ""
    """A noun phrase: what follows "Not for"."""
    not_when: str = ""
    end: str = ""
    affirmed: str = ""
    """All but what the skill is not for and its end, which would attract the wrong messages."""

    @classmethod
    def of(cls, text: str) -> Self:
        parts: dict[str, str] = {}
        affirmed = []
        plain = " ".join(re.sub(r"\*\*|`|^\s*[-*#]+ ", "", text[:_MAX_CHARACTERS], flags=re.MULTILINE).split())
        for sentence in _SENTENCE_END.split(plain):
            if found := _UNLESS.match(sentence):
                part = "not_for" if found["subject"] else "not_when"
            elif found := _END.match(sentence):
                part = "end"
            else:
                found = _WHEN.match(sentence)
                part = "when" if found else "does"
                affirmed.append(sentence)
            parts.setdefault(part, (found["rest"] if found else sentence).rstrip(".!?;:, "))
        return cls(**parts, affirmed=" ".join(affirmed))
