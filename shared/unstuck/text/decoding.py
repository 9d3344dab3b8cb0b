"""Text and YAML as people really save them."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import charset_normalizer
import yaml
from yaml._yaml import CParser

from unstuck.errors import UnstuckError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_MAX_YAML_NODES = 1_000_000
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


def decode(raw: bytes) -> str:
    """UTF-8, 16 or 32, and otherwise the likeliest code page, with every kind of line end as a newline."""
    head = raw[:200]
    encoding = marked_encoding(raw) or "utf-8"
    if encoding == "utf-8" and head.count(0) * 3 > len(head):
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        text = raw.decode(encoding, "replace")
        # A stray byte in text that is otherwise UTF-8 must not garble the rest.
        if encoding == "utf-8" and 2 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore")):
            text = raw.decode(_code_page(raw), "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def marked_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark says so."""
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def _code_page(raw: bytes) -> str:
    """Scattered accents say too little to guess from, and are Windows-1252. Other scripts come in whole words."""
    sample = raw[:100_000]
    high = sum(map(len, re.findall(rb"[\x80-\xff]+", sample)))
    if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample))) <= high:
        return "cp1252"
    guess = charset_normalizer.from_bytes(sample).best()
    return guess.encoding if guess else "cp1252"


def encode_like(original: bytes, text: str) -> bytes:
    """As UTF-8, with the original's line ends. A byte order mark stays, and tells of a change of encoding."""
    ended = text.replace("\n", "\r\n") if re.search(rb"\r\0?\n", original) else text
    plain = original.decode("utf-8", "ignore").encode() == original and not original.startswith(codecs.BOM_UTF8)
    return ended.encode("utf-8" if plain else "utf-8-sig")


def as_text(raw: bytes) -> str | None:
    """None for an upload that is no text."""
    text = decode(raw)
    return None if "\0" in text or text.startswith("%PDF") else text


def bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnstuckError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(bytes_of(path))


class _Loader(yaml.SafeLoader):
    """`yes`, `12:30` and `2026-01-02` stay text: only null, true, false and whole numbers are anything else."""

    yaml_implicit_resolvers = {  # noqa: RUF012 - PyYAML's own way of configuring a loader
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("^(?:true|false)$"), list("tf"))
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile("^(?:0|-?[1-9][0-9]{0,17})$"), list("-0123456789"))


class _Composer(yaml.composer.Composer, CParser, yaml.resolver.Resolver):
    """libyaml's quick parser under PyYAML's composer: libyaml's own overflows the C stack on deep nesting."""

    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        yaml.composer.Composer.__init__(self)
        yaml.resolver.Resolver.__init__(self)


def load_yaml(text: str) -> Any:
    """Raises `yaml.YAMLError`, also for a document whose aliases would expand without bound."""
    loader = _Loader(text)
    try:
        with _bounded_depth():
            node = loader.get_single_node()
            _bound_size([node] if node else [], text)
            return node and loader.construct_document(node)
    finally:
        loader.dispose()


def compose_yaml(text: str) -> list[yaml.Node]:
    """Every document's tree, with positions, within the same bounds."""
    with _bounded_depth():
        try:
            composer, nodes = _Composer(text), []
            while composer.check_node():
                nodes.append(cast(yaml.Node, composer.get_node()))
        except (yaml.YAMLError, UnicodeError):
            # PyYAML's parser takes escaped surrogate pairs too, and words its errors better.
            nodes = list(yaml.compose_all(text, yaml.SafeLoader))
        _bound_size(nodes, text)
        return nodes


@contextmanager
def _bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise yaml.YAMLError("it is nested too deeply, or contains itself") from None


def _bound_size(nodes: list[yaml.Node], text: str) -> None:
    if sum(_expanded(node, {}) for node in nodes) > _MAX_YAML_NODES + len(text):
        raise yaml.YAMLError(f"its aliases expand to more than {_MAX_YAML_NODES:,} values")


def _expanded(node: yaml.Node, sizes: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // 32
    if id(node) not in sizes:
        children = node.value if isinstance(node, yaml.SequenceNode) else [each for pair in node.value for each in pair]
        sizes[id(node)] = 1 + sum(_expanded(child, sizes) for child in children)
    return sizes[id(node)]
