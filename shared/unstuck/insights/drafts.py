"""A gap as files to start from. People's words go through a YAML writer, so they stay text."""

from collections.abc import Sequence

from unstuck.text.yaml_writing import dump_yaml


def skill_md(name: str, examples: Sequence[str]) -> str:
    head = {
        "name": name,
        "description": f"Use when someone says something like: {_one_line(examples[0])[:200]}",
        "metadata": {"examples": "\n".join(map(_one_line, examples))},
    }
    body = "Replace this with the reply that the person should get, and say in the description what this skill does."
    return f"---\n{dump_yaml(head)}---\n\n{body}\n"


def cases(name: str, examples: Sequence[str]) -> str:
    """Conversation tests, which both `unstuck test` and `unstuck evolve` read."""
    tests = [
        {"name": text[:80], "turns": [{"say": f"/probe {text}", "expect": {"shows": [name]}}]}
        for text in map(_one_line, examples)
    ]
    return dump_yaml({"conversations": tests})


def _one_line(text: str) -> str:
    return " ".join(text.split())
