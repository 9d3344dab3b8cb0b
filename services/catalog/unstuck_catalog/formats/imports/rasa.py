"""Rasa's intents and flows."""

import re
from collections.abc import Iterator

from unstuck_catalog.fields import Pairs, SkillRecord, boolean, in_words, keyed
from unstuck_catalog.formats.trees import describes, wraps

_ENTITY = re.compile(r"\[([^\[\]]++)\](?:\([^()]++\)|\{[^{}]++\}|\[\s*\{[^\[\]]++\])")


def records(document: object) -> list[SkillRecord]:
    if not isinstance(document, Pairs) or describes(document) or any(wraps(*pair) for pair in document):
        return []
    examples, flows = dict[str, list[object]](), dict[str, dict[str, object]]()
    for key, section in document:
        if key == "nlu" and isinstance(section, list):
            for entry in map(keyed, section):
                if isinstance(name := entry.get("intent"), str):
                    examples.setdefault(name, []).extend(_examples(entry.get("examples")))
        elif key == "flows" and not describes(section):
            flows |= {name: _flow(name, keyed(flow)) for name, flow in keyed(section).items() if keyed(flow)}
    return [
        SkillRecord(
            Pairs({"name": name, "examples": _distinct(examples.get(name, [])), **flows.get(name, {})}.items()),
            origin="a Rasa file",
        )
        for name in examples | flows
    ]


def _flow(name: str, flow: dict[str, object]) -> dict[str, object]:
    return {
        "description": flow.get("description") or flow.get("name") or in_words(name),
        "user-invocable": not name.startswith("pattern_") and boolean(flow.get("if")) is not False,
    }


def _examples(given: object) -> Iterator[object]:
    """What is not text is passed on, so that it is reported like any other broken example."""
    if isinstance(given, str):
        given = [re.sub(r"^\s*-", "", line) for line in given.splitlines() if not line.lstrip().startswith("#")]
    for each in given if isinstance(given, list) else [given]:
        text = keyed(each).get("text", each)
        yield _ENTITY.sub(r"\1", text).strip() if isinstance(text, str) else text


def _distinct(examples: list[object]) -> list[object]:
    return list({repr(each): each for each in examples}.values())
