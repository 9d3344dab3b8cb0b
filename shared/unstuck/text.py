"""Text and YAML as people really save them."""

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from unstuck.errors import UnstuckError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_MOST_YAML_NODES = 1_000_000
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


def decode(raw: bytes) -> str:
    """UTF-8, 16 or 32, and otherwise Windows-1252, with every kind of line end as a newline."""
    head = raw[:200]
    encoding = next((name for mark, name in _MARKS.items() if raw.startswith(mark)), "utf-8")
    if encoding == "utf-8" and head.count(0) * 3 > len(head):
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        text = raw.decode(encoding, "replace")
        # A stray byte in text that is otherwise UTF-8 must not garble the rest.
        if encoding == "utf-8" and text.replace("\ufffd", "").isascii():
            text = raw.decode("cp1252", "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encode_like(original: bytes, text: str) -> bytes:
    """As UTF-8, with the original's line ends and byte order mark."""
    ended = text.replace("\n", "\r\n") if b"\r\n" in original else text
    return ended.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UnstuckError(f"{path} cannot be read: {error.strerror}.") from None


class _Loader(yaml.SafeLoader):
    """`yes`, `12:30` and `2026-01-02` stay text: only null, true, false and whole numbers are anything else."""

    yaml_implicit_resolvers = {  # noqa: RUF012 - PyYAML's own way of configuring a loader
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("^(?:true|false)$"), list("tf"))
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile("^(?:0|-?[1-9][0-9]{0,17})$"), list("-0123456789"))


def load_yaml(text: str) -> Any:
    """Raises `yaml.YAMLError`, also for a document whose aliases would expand without bound."""
    loader = _Loader(text)
    try:
        node = loader.get_single_node()
        if node and _expanded(node, {}) > _MOST_YAML_NODES:
            raise yaml.YAMLError(f"its aliases expand to more than {_MOST_YAML_NODES:,} values")
        return node and loader.construct_document(node)
    except RecursionError:
        raise yaml.YAMLError("it is nested too deeply, or contains itself") from None
    finally:
        loader.dispose()


def _expanded(node: yaml.Node, sizes: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in sizes:
        children = node.value if isinstance(node, yaml.SequenceNode) else [each for pair in node.value for each in pair]
        sizes[id(node)] = 1 + sum(_expanded(child, sizes) for child in children)
    return sizes[id(node)]
