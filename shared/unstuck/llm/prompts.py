"""A prompt: instructions from a data file, and everyone else's text as delimited data."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Prompt:
    instructions: str
    version: str

    def messages(self, data: dict[str, object]) -> list[dict[str, str]]:
        """As JSON, no text can end its own string. Put the keys that change least first, for providers' caches."""
        content = json.dumps(data, ensure_ascii=False)
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": content}]


@cache
def prompt(package: str, name: str) -> Prompt:
    text = files(package).joinpath("prompts", f"{name}.md").read_text("utf-8")
    return Prompt(text, f"{name}@{hashlib.sha256(text.encode()).hexdigest()[:8]}")


def cut(text: str, most: int) -> str:
    """At most `most` characters: the start and the end, which tell the most."""
    if len(text) <= most:
        return text
    head = most * 2 // 3
    return f"{text[:head]} […] {text[len(text) - max(0, most - head - 5) :]}"
