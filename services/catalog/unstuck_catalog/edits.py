"""Writing changed fields back into a skill's file, leaving the rest of it as its author wrote it."""

import json
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path

import yaml

from unstuck.contract.skills import SkillEntry
from unstuck.errors import UnstuckError

_KEYS = {"situation": "situation", "rules_out": "rules-out", "examples": "examples"}


def edited(path: Path, text: str, before: SkillEntry, after: SkillEntry) -> str:
    """`text`, the content of `path`, with the fields that `after` adds to `before`."""
    added = {key: getattr(after, name) for name, key in _KEYS.items() if getattr(after, name) != getattr(before, name)}
    return _in_front_matter(path, text, added) if path.suffix == ".md" else _in_lines(text, before.name, added)


def _in_front_matter(path: Path, text: str, added: Mapping[str, object]) -> str:
    fields = {key: "\n".join(value) if isinstance(value, tuple) else value for key, value in added.items()}
    block = "".join(
        f"{key}: |-\n{textwrap.indent(value, '  ')}\n"
        if isinstance(value, str) and "\n" in value
        else yaml.safe_dump({key: value}, allow_unicode=True, width=10_000)
        for key, value in fields.items()
    )
    end = text.index("\n---", 3) + 1
    if found := re.search(r"^metadata:[ \t]*\n(?=( *))", text[:end], re.MULTILINE):
        return text[: found.end()] + textwrap.indent(block, found[1] or "  ") + text[found.end() :]
    if re.search(r"^metadata:", text[:end], re.MULTILINE):
        raise UnstuckError(f"{path}: write `metadata` as a block, with one key a line.")
    return f"{text[:end]}metadata:\n{textwrap.indent(block, '  ')}{text[end:]}"


def _in_lines(text: str, name: str, added: Mapping[str, object]) -> str:
    lines = text.split("\n")
    at = next(at for at, line in enumerate(lines) if line.strip() and json.loads(line).get("name") == name)
    lines[at] = json.dumps({**json.loads(lines[at]), **added}, ensure_ascii=False)
    return "\n".join(lines)
