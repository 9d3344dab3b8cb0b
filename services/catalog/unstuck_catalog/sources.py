"""Reading skills from folders of SKILL.md files and from JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from unstuck.contract.skills import SkillEntry
from unstuck.errors import UnstuckError


@dataclass(frozen=True)
class Problem:
    where: str
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


@dataclass
class Loaded:
    skills: dict[str, SkillEntry] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def load(sources: Sequence[Path]) -> Loaded:
    """A broken skill is skipped and reported. A source that does not exist is an error."""
    loaded = Loaded()
    for source in sources:
        if not source.exists():
            raise UnstuckError(f"There is no skills folder or file at {source}. Correct the `skills` setting.")
        for where, text in _texts(source):
            try:
                skill = _entry(_front_matter(text) if source.is_dir() else json.loads(text))
            except (ValueError, KeyError, AttributeError, TypeError, yaml.YAMLError) as error:
                loaded.problems.append(Problem(where, f"{type(error).__name__}: {error}"))
                continue
            if loaded.skills.setdefault(skill.name, skill) is not skill:
                loaded.problems.append(Problem(where, f"the name {skill.name} is taken"))
            loaded.files.setdefault(skill.name, Path(where) if source.is_dir() else source)
    return loaded


def _texts(source: Path) -> Iterator[tuple[str, str]]:
    if source.is_dir():
        yield from ((str(path), path.read_text("utf-8-sig")) for path in sorted(source.rglob("SKILL.md")))
    else:
        lines = enumerate(source.read_text("utf-8-sig").split("\n"), 1)
        yield from ((f"{source}:{number}", line) for number, line in lines if line.strip())


def _front_matter(text: str) -> dict[str, Any]:
    _, head, body = text.split("---\n", 2)
    fields = yaml.safe_load(head)
    return {**fields.get("metadata", {}), **fields, "body": body.strip()}


def _entry(fields: dict[str, Any]) -> SkillEntry:
    examples = fields.get("examples") or ()
    return SkillEntry(
        name=fields["name"],
        description=fields["description"],
        situation=fields.get("situation"),
        rules_out=fields.get("rules-out"),
        end=fields.get("end"),
        examples=tuple(examples.splitlines() if isinstance(examples, str) else examples),
        invocable=fields.get("user-invocable", True),
        body=fields.get("body", ""),
    )
