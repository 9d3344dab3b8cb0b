"""YAML, in which every value is text, with the quotes that people leave out.

A change replaces one span of the text. A round trip through ruamel.yaml would put a new key beneath the next key's
comment, which `test_nothing_else_in_the_file_moves` forbids.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import yaml

from unstuck.errors import UnstuckError
from unstuck.text.yaml_loading import compose_yaml
from unstuck_catalog.fields import CONTROLS, KEYS, Pairs, SkillRecord, field_of
from unstuck_catalog.formats.imports import foreign_records
from unstuck_catalog.formats.trees import place_of, sharpens, skills_in

_ENTRY = re.compile(
    r"^(?P<indent> *+(?:- ++)?)(?P<key>[\w-][\w -]*+):[ \t]++(?P<value>[^#\n].*+)",
    re.MULTILINE,
)
_BLOCK = re.compile(r"(?:[&!]\S+ +)?[|>][-+\d]*\s*(?:#.*)?|[&!]\S+\s*|\*[\w-]+\s*")
_PRINTED = "description", "when_to_use", "situation", "rules_out", "end"


def records(path: Path, text: str) -> Iterator[SkillRecord]:
    for at, document in enumerate(parsed(text)[1]):
        if (foreign := foreign_records(path, content := plain(document))) is not None:
            yield from foreign
            continue
        for value, trail, defaults in skills_in(content):
            line = None
            with suppress(IndexError):  # Merged keys have no place of their own.
                line = _at(document, trail).start_mark.line + 1
            yield SkillRecord(value, line, trail=(at, *trail), defaults=defaults)


def changed(text: str, record: SkillRecord, changes: Mapping[str, object], *, metadata: bool = False) -> str:
    """With `metadata`, a new field that sharpens the line goes under that key, even if there is none yet."""
    for name, value in changes.items():
        text, documents = parsed(text)
        node = _at(documents[record.trail[0]], record.trail[1:])
        if isinstance(node, yaml.ScalarNode):
            fields = {"description": node.value} | {KEYS[name]: value}
            text = _replaced(text, node, json.dumps(fields if len(fields) > 1 else value, ensure_ascii=False))
            continue
        own = Pairs((key.value, plain(each)) for key, each in node.value)
        trail, exists = place_of(own, name, under_metadata=sharpens(name))
        if exists:
            text = _set(text, _at(node, trail[:-1]), trail[-1], KEYS[name], value)
        elif metadata and sharpens(name) and not trail:
            empty = next((at for at, (key, each) in enumerate(own) if field_of(key) == "metadata" and not each), None)
            text = _set(text, node, empty, "metadata", {KEYS[name]: value})
        else:
            text = _set(text, _at(node, trail), None, KEYS[name], value)
    return text


def parsed(text: str) -> tuple[str, list[yaml.Node]]:
    """The text with its slips put right, line for line, and its documents."""
    text = CONTROLS.sub("", text)
    text = re.sub(r"(?m)^[ \xa0]*(?:-[ \xa0]+)?|:\xa0", lambda gap: gap[0].replace("\xa0", " "), text)
    try:
        if not re.search(r"[^\s\"'] +#[^\s#]", text):
            with suppress(yaml.MarkedYAMLError):
                return text, compose_yaml(text)
        with suppress(yaml.MarkedYAMLError):
            return (quoted := "".join(_quoted(text))), compose_yaml(quoted)
        text = "".join(_quoted(re.sub(r"(?m)^[\t ]+", lambda gap: " " * len(gap[0].expandtabs(2)), text)))
        return text, compose_yaml(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnstuckError(f"it is not valid YAML (line {line}: {error.problem})") from None
    except yaml.YAMLError as error:
        raise UnstuckError(" ".join(str(error).split())) from None


def plain(node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [plain(each) for each in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    pairs = [(str(key.value), plain(each)) for key, each in node.value]
    for merged in [each for key, each in pairs if key == "<<"]:
        for mapping in merged if isinstance(merged, list) else [merged]:
            taken = {key for key, _ in pairs}
            pairs += [pair for pair in mapping if pair[0] not in taken] if isinstance(mapping, Pairs) else []
    return Pairs(pairs)


def _quoted(text: str) -> Iterator[str]:
    """Quotes each value that YAML would refuse, as for a colon, or would cut short, as at `#12`."""
    at = 0
    while entry := _ENTRY.search(text, at):
        deeper = re.compile(rf"(?:\n(?:[ \t]*+\n)*+ {{{len(entry['indent']) + 1},}}+[^#\n].*+)*+")
        end = more.end() if (more := deeper.match(text, entry.end())) else entry.end()
        value = text[entry.start("value") : end]
        if not _BLOCK.fullmatch(entry["value"]) and _needs_quotes(entry["key"], value):
            value = "'" + value.rstrip().replace("'", "''") + "'"
        yield text[at : entry.start("value")] + value
        at = end
    yield text[at:]


def _needs_quotes(key: str, value: str) -> bool:
    if re.match(r"[|>]|[\[{]\s*\n", value) or re.search(r"\n\s*(?:- )?(?:name|description): ", value):
        return False
    if field_of(key) in _PRINTED and re.match(r"[^\"'#&][^#]* #[^\s#]", value):
        return True
    try:
        compose_yaml(f"key: {value}")
    except yaml.composer.ComposerError:
        return value.startswith("*")
    except yaml.MarkedYAMLError:
        # A quote or bracket that never closes may have been meant to, and is the author's to mend.
        closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(value[0], "")
        return closer in value[1:] and not value.rstrip().endswith(",")
    return False


def _at(node: yaml.Node, trail: tuple[int, ...]) -> yaml.Node:
    for step in trail:
        node = node.value[step][1] if isinstance(node, yaml.MappingNode) else node.value[step]
    return node


def _set(text: str, mapping: yaml.Node, at: int | None, key: str, value: object) -> str:
    """Replaces the value at that position of the mapping, or adds the key at its end."""
    assert isinstance(mapping, yaml.MappingNode)
    if mapping.flow_style:
        written = json.dumps(value, ensure_ascii=False)
        if at is not None:
            return _replaced(text, mapping.value[at][1], written)
        start = _index(text, mapping.start_mark) + 1
        return f"{text[:start]}{key}: {written}{', ' if mapping.value else ''}{text[start:]}"
    indent = " " * mapping.value[0][0].start_mark.column
    if at is None:
        end = (text + "\n").index("\n", _end(text, mapping))
        return f"{text[:end]}\n{textwrap.indent(_block(key, value), indent)}{text[end:]}"
    old_key, old = mapping.value[at]
    new, end = textwrap.indent(_block(old_key.value, value), indent).lstrip(), _end(text, old)
    if "\n" in new:  # A comment behind the old value would become part of a block.
        end = (text + "\n").index("\n", end)
    return text[: _index(text, old_key.start_mark)] + new + text[end:]


def _block(key: str, value: object) -> str:
    if isinstance(value, dict):
        return f"{key}:\n" + textwrap.indent("\n".join(_block(*pair) for pair in value.items()), "  ")
    if isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable():
        return f"{key}: |-\n{textwrap.indent(value, '  ')}"
    return yaml.safe_dump({key: value}, allow_unicode=True, width=1_000_000).rstrip("\n")


def _replaced(text: str, node: yaml.Node, new: str) -> str:
    return text[: _index(text, node.start_mark)] + new + text[_end(text, node) :]


def _end(text: str, node: yaml.Node) -> int:
    """Where its last value ends. A block's own end lies past the comments and blank lines that follow it."""
    reached = 0
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        if isinstance(node, yaml.MappingNode):
            reached = _index(text, node.value[-1][0].end_mark)  # An alias ends where its anchor does, before its key.
        node = _at(node, (-1,))
    return max(reached, len(text[: _index(text, node.end_mark)].rstrip()))


def _index(text: str, mark: yaml.Mark) -> int:
    return min(mark.index, len(text))
