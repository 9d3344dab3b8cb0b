"""Asking for the values that a JSON Schema requires, one by one. Only what the person says fills one."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from pydantic import BaseModel
from referencing import Registry

from unstuck.text.markdown import inline
from unstuck.text.wording import Wording

Schema = dict[str, Any]

_YES = r"y|yes|yep|yeah|yup|sure|ok|okay|true|correct|right|that'?s (?:right|correct|it)|go (?:ahead|on)|ja|sí|oui|👍"
_NO = r"n|no|nope|nah|false|wrong|nein|non|👎"
_MAX_DEPTH = 4


class BadValue(Exception):
    """Its message says what is wrong, to the person."""


@dataclass(frozen=True)
class FormField:
    path: tuple[str, ...]
    schema: Schema
    root: Schema

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def label(self) -> str:
        return inline(re.sub(r"[_.]+|(?<=[a-z])(?=[A-Z])", " ", self.name).lower(), 80)

    @property
    def kind(self) -> str:
        kinds = self.schema.get("type", "string")
        return str(next((it for it in kinds if it != "null"), "string") if isinstance(kinds, list) else kinds)

    @property
    def choices(self) -> list[Any]:
        listed = [it["const"] for it in self.schema.get("oneOf", ()) if isinstance(it, dict) and "const" in it]
        return list(self.schema.get("enum") or listed)

    def question(self, say: Wording) -> str:
        about = inline(str(self.schema.get("description", "")), 300)
        hint = say(f"call.{self.kind}") if self.kind in ("integer", "number", "boolean", "array", "object") else ""
        hint = say("call.choices", choices=inline(", ".join(map(str, self.choices)), 600)) if self.choices else hint
        about += "." if about[-1:].isalnum() else ""
        return " ".join(filter(None, (say("call.ask", name=self.label), about, hint)))

    def value(self, text: str) -> Any:
        found = self._read(text.strip())
        # An empty registry keeps a schema's references from being fetched.
        whole = Draft202012Validator(self.root, registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER)
        if error := best_match(whole.evolve(schema=self.schema).iter_errors(found)):
            raise BadValue(error.message)
        return found

    def _read(self, text: str) -> Any:
        """The value that the words plainly give, or else the words, which the schema will then refuse."""
        if self.choices:
            bare = text.casefold().strip(" .!\"'“”").removesuffix("please").strip(" ,")
            return next((it for it in self.choices if str(it).casefold() in (text.casefold(), bare)), text)
        if self.kind in ("integer", "number") and (number := re.fullmatch(r"([^\d.-]*)(-?\d+(?:\.\d+)?)(\D*)", text)):
            hedged = re.search(
                r"(?i)\b(not|no|or|minus|k|thousand|hundred|million|half|dozen)\b|n't", number[1] + " " + number[3]
            )
            return text if hedged else float(number[2]) if "." in number[2] else int(number[2])
        if self.kind == "boolean" and (agreed := yes_or_no(text)) is not None:
            return agreed
        if self.kind in ("array", "object") and text[:1] in "[{":
            with suppress(ValueError, RecursionError):
                return json.loads(text)
        if self.kind == "array":
            item = FormField(self.path, _resolved(self.schema.get("items"), self.root), self.root)
            return [item._read(part.strip()) for part in re.split(r"[,\n]", text) if part.strip()]
        return text


class Form(BaseModel):
    """A schema with the values that it has so far, by the names of their fields."""

    definition: Schema
    values: dict[str, Any] = {}

    @property
    def fields(self) -> list[FormField]:
        return list(_required(self.definition, self.definition, ()))

    @property
    def missing(self) -> FormField | None:
        return next((field for field in self.fields if field.name not in self.values), None)

    def filled(self) -> dict[str, Any]:
        whole: dict[str, Any] = {}
        for field in self.fields:
            inner = whole
            for step in field.path[:-1]:
                inner = inner.setdefault(step, {})
            inner[field.path[-1]] = self.values[field.name]
        return whole


def yes_or_no(text: str) -> bool | None:
    for words, meaning in ((_YES, True), (_NO, False)):
        if re.fullmatch(
            rf"(?:{words})(?:,? (?:{words}|please|thanks|thank you))*[.!]*", text.strip().casefold().replace("’", "'")
        ):
            return meaning
    return None


def _required(schema: Schema, root: Schema, path: tuple[str, ...]) -> Iterator[FormField]:
    """An object within an object is asked for by its own required fields."""
    for name in schema.get("required") or ():
        inner = _resolved((schema.get("properties") or {}).get(name), root)
        if inner.get("required") and len(path) < _MAX_DEPTH:
            yield from _required(inner, root, (*path, name))
        else:
            yield FormField((*path, name), inner, root)


def _resolved(schema: object, root: Schema) -> Schema:
    """With a local reference followed, and "this or null" taken as this."""
    found: Schema = dict(schema) if isinstance(schema, dict) else {}
    if len(options := [it for it in found.get("anyOf", ()) if it != {"type": "null"}]) == 1:
        found = {name: it for name, it in found.items() if name != "anyOf"} | options[0]
    if place := re.fullmatch(r"#/(\$defs|definitions)/(.+)", str(found.get("$ref"))):
        found = root.get(place[1], {}).get(place[2], {}) | {name: it for name, it in found.items() if name != "$ref"}
    return found
