"""A gap as files to start from. People's words go through a YAML writer, so they stay text."""

from collections.abc import Sequence

import yaml


def skill_md(name: str, examples: Sequence[str]) -> str:
    head = {
        "name": name,
        "description": f"Use when someone says something like: {_one_line(examples[0])[:200]}",
        "metadata": {"examples": "\n".join(map(_one_line, examples))},
    }
    body = "Replace this with the reply that the person should get, and say in the description what this skill does."
    return f"---\n{_dumped(head)}---\n\n{body}\n"


def cases(name: str, examples: Sequence[str]) -> str:
    """Conversation tests, which both `unstuck test` and `unstuck evolve` read."""
    tests = [
        {"name": text[:80], "turns": [{"say": f"/probe {text}", "expect": {"shows": [name]}}]}
        for text in map(_one_line, examples)
    ]
    return _dumped({"conversations": tests})


class _Dumper(yaml.SafeDumper):
    """Writes several lines as a block, which is easier to edit."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _dumped(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def _one_line(text: str) -> str:
    return " ".join(text.split())
