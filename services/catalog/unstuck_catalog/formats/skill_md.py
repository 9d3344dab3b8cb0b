"""SKILL.md: optional front matter, then the body."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from unstuck.errors import UnstuckError
from unstuck_catalog.fields import Pairs, SkillRecord, field_of
from unstuck_catalog.formats import yaml_file

_OPENING = re.compile(r"(?:\s|<!--(?s:.*?)-->)*+---+[^\S\n]*\n")
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[^\S\n]*$", re.MULTILINE)
_NO_PROSE = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|^```(?s:.*?)(?:^```|\Z)|^#+ .*|^.+\n(?:===+|---+)$", re.MULTILINE)


def records(path: Path, text: str) -> Iterator[SkillRecord]:
    start, end, body = _parts(text)
    if not end and path.name != "SKILL.md" and path.stem.upper() == "SKILL":
        raise UnstuckError("it has no front matter; add some, or name it SKILL.md")
    # The blank lines make an error's line number the file's.
    documents = yaml_file.parsed("\n" * text.count("\n", 0, start) + text[start:end])[1]
    fields = yaml_file.plain(documents[0]) if documents else Pairs()
    if not isinstance(fields, Pairs):
        raise UnstuckError("its front matter is not `key: value` lines")
    paragraph = re.split(r"\n\s*\n", _NO_PROSE.sub("", text[body:]).strip(), maxsplit=1)[0]
    folder = Path(os.path.normpath(path.absolute())).parent.name
    name = folder if path.stem.upper() == "SKILL" else path.stem
    own = Pairs([*(pair for pair in fields if field_of(pair[0]) != "body"), ("body", text[body:])])
    yield SkillRecord(own, trail=(0,), defaults={"name": name, "description": " ".join(paragraph.split())})


def changed(text: str, record: SkillRecord, changes: Mapping[str, object]) -> str:
    start, end, body = _parts(text)
    opening, head, closing, rest = text[:start], text[start:end], text[end:body], text[body:]
    if "body" in changes:
        rest = f"\n\n{changes['body']}\n" if not rest.strip() else rest.replace(rest.strip(), str(changes["body"]), 1)
    if fields := {name: value for name, value in changes.items() if name != "body"}:
        if not end:
            opening, closing = "---\n", "---\n\n"
        if not yaml_file.parsed(head)[1]:
            head += "description:\n"
            fields = {"description": record.defaults["description"]} | fields
        # The format allows only text under `metadata`.
        lined = {name: "\n".join(value) if isinstance(value, list) else value for name, value in fields.items()}
        head = yaml_file.changed(head, record, lined, metadata=True)
    return opening + head + closing + rest


def _parts(text: str) -> tuple[int, int, int]:
    """Where the front matter starts and ends, and where the body starts."""
    if not (opening := _OPENING.match(text)):
        if re.match(r"\s*(?:name|description):", text):
            raise UnstuckError("its front matter must open with a line of ---")
        return 0, 0, 0
    if not (closing := _CLOSING.search(text, opening.end())):
        raise UnstuckError("its front matter is never closed by a line of ---")
    return opening.end(), closing.start(), closing.end()
