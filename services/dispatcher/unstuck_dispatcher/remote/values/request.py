"""Values that a sentence gives beyond doubt, so that they need not be asked for.

A value counts if its field's name stands beside it ("4 seats", "ticket INC-12"), or if it can belong to one required
field only: a choice, an address or a date. A sentence with "not", "or" and their like in it gives none.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from unstuck.remote.fields import Field
from unstuck_dispatcher.remote.values import speech
from unstuck_dispatcher.remote.values.naming import FieldNames, name_pattern
from unstuck_dispatcher.remote.values.numbers import is_number
from unstuck_dispatcher.remote.values.problems import Ambiguous, BadValue
from unstuck_dispatcher.remote.values.reading import ADDRESSES, ValueReader, format_of, spoken

_MAX_CHARACTERS = 400
"""A longer message tells a story, and what it mentions may be no part of the request."""
_QUOTED = r'"[^"]+"|“[^”]+”'
_CODE = r"#?(?=[\w@./-]*(?:\d|\w[@._/]\w))\w(?:[\w@./,-]*\w)?"
"""A word that is not prose, since it has a digit or inner punctuation."""
_PHRASE_END = r"(?=[,.;!?]*$|[,.;!?]\s|\s+(?:for|in|on|to|at|and|with|from|please)\b)"
_DATE_START = re.compile(r"\b(?:on|for)\s+|(?=\b(?:today|tomorrow)\b)", re.IGNORECASE)
_MAX_DATE_WORDS = 7


def values_in(text: str, fields: list[Field], reader: ValueReader) -> dict[str, Any]:
    """By the names of their fields."""
    if len(text) > _MAX_CHARACTERS:
        return {}
    unquoted = re.sub(_QUOTED, " ", text)
    if speech.contains("doubt", unquoted):
        return {}
    mentions = [*_beside_names(text, fields), *_count(unquoted, fields, reader)]
    mentions += _unmistakable(unquoted, fields, reader)

    values_by_field: dict[str, list[Any]] = defaultdict(list)
    claims: dict[str, set[str]] = defaultdict(set)
    for field, words in mentions:
        with suppress(BadValue, Ambiguous):
            value = reader.read(field, words)
            if value not in values_by_field[field.name]:
                values_by_field[field.name].append(value)
            claims[words.casefold()].add(field.name)
    contested = {name for names in claims.values() if len(names) > 1 for name in names}
    return {name: values[0] for name, values in values_by_field.items() if len(values) == 1 and name not in contested}


def _beside_names(text: str, fields: list[Field]) -> Iterator[tuple[Field, str]]:
    for name, field in FieldNames(fields).by_name.items():
        # People say "order 4411" of a field named "order id".
        stem = re.sub(r" (?:id|number|key)$", "", name)
        called = rf"(?:{name_pattern(name)}|{name_pattern(stem)})"
        after_name = rf"\b{called}\s+(?:is\s+)?({_QUOTED}|{_CODE}{_PHRASE_END})"
        for words in re.findall(after_name, text, re.IGNORECASE):
            yield field, words
        if field.is_number:
            for found in re.finditer(rf"(\S+)\s+{name_pattern(name)}\b", text, re.IGNORECASE):
                # The number must stand alone, which it does not in "twenty two seats" or "4 to 6 seats".
                words_before = text[: found.start()].split()[-2:]
                if not any(map(is_number, words_before)):
                    yield field, found[1]


def _count(text: str, fields: list[Field], reader: ValueReader) -> Iterator[tuple[Field, str]]:
    """The number in "order 4 keyboards", where a tool named "Order keyboards" asks how many."""
    counts = [field for field in fields if field.is_number and speech.is_only("how_many", field.label)]
    verb, _, things = reader.tool_label.rpartition(" ")
    if len(counts) == 1 and verb:
        request = rf"\b{name_pattern(verb)}\s+(\S+)\s+{name_pattern(things.removesuffix('s'))}s?\b"
        yield from ((counts[0], number) for number in re.findall(request, text, re.IGNORECASE))


def _unmistakable(text: str, fields: list[Field], reader: ValueReader) -> Iterator[tuple[Field, str]]:
    for field in fields:
        if not field.required:
            continue
        for choice in field.choices:
            label = spoken(choice.label)
            is_distinct = len(label) > 2 and speech.plain_kind(label) is None and not label.isdecimal()
            if is_distinct and re.search(rf"(?<!\S){name_pattern(label)}(?=[,.;!?]*(?:\s|$))", text, re.IGNORECASE):
                yield field, choice.label
        for kind in {format_of(field, shape) for shape in field.shapes}:
            if kind in ADDRESSES:
                yield from ((field, address) for address in ADDRESSES[kind].findall(text))
            elif kind in ("date", "date-time"):
                yield from ((field, words) for words in _dates(text, field, reader))


def _dates(text: str, field: Field, reader: ValueReader) -> Iterator[str]:
    """A date that ends its clause and is still to come. One that has passed is more often part of the story."""
    parts = speech.clauses(text.rstrip("?"))
    for position, clause in enumerate(parts):
        starts = [found.end() for found in _DATE_START.finditer(clause)]
        for start in starts[-3:]:
            words = clause[start:]
            is_story = position < len(parts) - 1 and not clause[:start].strip().endswith(("on", "for"))
            if is_story or len(words.split()) > _MAX_DATE_WORDS:
                continue
            with suppress(BadValue, Ambiguous, ValueError):
                day = date.fromisoformat(str(reader.read(field, words))[:10])
                if day >= date.today():
                    yield words
                    break
