"""One field's value, from the words that a person gave for it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from unstuck.contract.values.plain import Plain
from unstuck.remote.fields import Choice, Field, choices_of, in_words
from unstuck.remote.shapes import Schema
from unstuck.text.masking import MASK
from unstuck_dispatcher.remote.values import dates, speech
from unstuck_dispatcher.remote.values.checking import check
from unstuck_dispatcher.remote.values.numbers import is_number, read_number
from unstuck_dispatcher.remote.values.problems import Ambiguous, BadValue

ADDRESSES = {
    "email": re.compile(r"(?<![\w.+-])\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+"),
    "uri": re.compile(r"\b[a-z][a-z0-9+.-]{1,20}://[^\s<>]*[^\s<>.,;!?)]", re.IGNORECASE),
    "uuid": re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE),
}
"""Formats that can be told from the words around them."""

_MAX_ITEMS = 100


@dataclass(frozen=True)
class ValueReader:
    root: Schema
    language: str = "en"
    tool_label: str = ""
    evades: bool = False
    """The judge takes the message for talk, so a phrase in it is no free text."""

    def read(self, field: Field, text: str, *, named: bool = False) -> Any:
        """Raises `BadValue` or `Ambiguous`. With `named`, the person has said which field the text is for."""
        if MASK in text:
            raise BadValue("masked")
        problems: list[Exception] = []
        for shape in sorted(field.shapes, key=_strictness):
            try:
                value = self._read_as(shape, field, text.strip(), named)
                check(value, shape, self.root)
            except BadValue as problem:
                problems.append(problem)
            else:
                return value
        if not problems:
            raise BadValue("unclear")
        raise problems[0]

    def _read_as(self, shape: Schema, field: Field, text: str, named: bool) -> Any:
        if choices_of(shape):
            return _choice(field.choices, text)
        match shape["type"]:
            case "boolean":
                return _boolean(text)
            case "integer" | "number":
                number = self._without_unit(field, _typed(text))
                return read_number(number, self.language, whole=shape["type"] == "integer")
            case "array":
                return self._list(field, text, named)
        if shape.get("format") in dates.FORMATS:
            return dates.read_moment(_typed(text), shape["format"])
        if shape.get("format") in ADDRESSES:
            return _address(text, shape["format"])
        try:
            return self._implied(field, shape, text)
        except BadValue:
            return _text(field, shape, text, named=named, evades=self.evades and not named)

    def _implied(self, field: Field, shape: Schema, text: str) -> str:
        """Many tools declare plain text, and say in other ways that it is a date or an address."""
        implied = format_of(field, shape)
        if implied == "date":
            return dates.read_moment(_typed(text), implied)
        if implied == "email":
            return _address(text, implied)
        raise BadValue("unclear")

    def _without_unit(self, field: Field, text: str) -> str:
        """A number may stand beside what the tool calls it, as in "floor 3" or "3 monitors". "27 inch" is no count."""
        about = f"{self.tool_label}. {field.label}. {field.description}".casefold()
        nouns = {word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}", about)}
        nouns -= {word.removesuffix("s") for word in re.findall(r"\d[ -]?([^\W\d_]+)", about)}
        text = re.sub(rf"\s+{speech.pattern('count_noun')}$", "", text, flags=re.IGNORECASE)
        first_word, _, rest = text.partition(" ")
        if rest and first_word.casefold() in field.label.casefold().split():
            return rest
        number, _, last_word = text.rpartition(" ")
        if number and last_word.casefold().removesuffix("s") in nouns and not is_number(last_word):
            return number
        return text

    def _list(self, field: Field, text: str, named: bool) -> list[Any]:
        assert field.items
        item = replace(field.items, description="")
        if not item.choices and (speech.is_no_answer(text, field.label) or speech.is_question(text)):
            raise BadValue("unclear")
        if _exact_choice(item.choices, text):
            return [self._item(item, text, named)]
        parts = re.findall(r'\s*("[^"]*"|[^,;\n]+)', text)
        if len(parts) > _MAX_ITEMS:
            raise BadValue("too_many", limit=_MAX_ITEMS)
        values = []
        for part in filter(str.strip, parts):
            values += [self._item(item, words, named) for words in _without_conjunctions(item, part.strip())]
        if item.choices:
            return list(dict.fromkeys(values))
        return values

    def _item(self, item: Field, text: str, named: bool) -> Any:
        try:
            return self.read(item, text, named=named)
        except Ambiguous:
            raise BadValue("two_ways", text=text) from None


def format_of(field: Field, shape: Schema) -> str | None:
    if shape["type"] != "string":
        return None
    if "format" in shape:
        return str(shape["format"])
    if re.search(r"YYYY-MM-DD(?![T ]HH)", field.description):
        return "date"
    if re.search(r"\be ?mails?(?: address(?:es)?)?$", in_words(str(field.path[-1])), re.IGNORECASE):
        return "email"
    return None


def _strictness(shape: Schema) -> int:
    """Free text takes nearly anything, so it is tried last."""
    if shape["type"] == "string" and not (choices_of(shape) or "format" in shape):
        return 2
    return 1 if shape["type"] == "array" else 0


def _typed(text: str) -> str:
    words = speech.bare(text, "typed_lead_in")
    words = re.sub(rf"\s+{speech.pattern('tail')}$", "", words, flags=re.IGNORECASE)
    return speech.unquoted(words) or words


def _choice(choices: list[Choice], text: str) -> Any:
    found = _exact_choice(choices, text) or _exact_choice(choices, speech.bare(text))
    found = found or _exact_choice(choices, re.sub(r"\s+one$", "", _typed(text)))
    if not found:
        raise BadValue("choice")
    if len(found) > 1:
        raise Ambiguous([choice.value for choice in found])
    return found[0].value


def _exact_choice(choices: list[Choice], text: str) -> list[Choice]:
    """By its label, or else by its value. Letter case counts only where it tells two choices apart."""
    for normal in (str, spoken):
        by_label = [choice for choice in choices if normal(choice.label) == normal(text)]
        by_value = [choice for choice in choices if normal(str(choice.value)) == normal(text)]
        if by_label or by_value:
            return by_label or by_value
    return []


def spoken(name: str) -> str:
    """As it may be typed: "NOT_PLANNED" is "not planned"."""
    return re.sub(r"[\s_]+|(?<=\w)-", " ", name).strip().casefold()


def _boolean(text: str) -> bool:
    kind = speech.plain_kind(text)
    word = speech.bare(text).casefold()
    if kind in (Plain.YES, Plain.OKAY) or word == "true":
        return True
    if kind is Plain.NO or word == "false":
        return False
    raise BadValue("unclear")


def _address(text: str, kind: str) -> str:
    found = set(ADDRESSES[kind].findall(text))
    if len(found) != 1:
        raise BadValue(kind)
    address: str = found.pop()
    before, _, after = speech.bare(text).partition(address)
    goes_on = re.search(r"\w", after)
    if goes_on or speech.contains("doubt", before) or speech.is_question(before + after):
        raise BadValue("unclear")
    return address


def _text(field: Field, shape: Schema, text: str, *, named: bool, evades: bool) -> str:
    """Quotation marks make any words a value."""
    quoted = speech.unquoted(text)
    if quoted is not None:
        return quoted
    if speech.is_no_answer(text, field.label):
        raise BadValue("unclear_text")

    words = speech.bare(text)
    is_one_word = len(words.split()) == 1
    if evades and not is_one_word:
        raise BadValue("unclear_text")
    if _takes_identifier(field) or (is_one_word and "pattern" in shape):
        is_sentence = not is_one_word and (speech.contains("sentence", words) or speech.contains("doubt", words))
        if is_sentence or speech.is_question(text):
            raise BadValue("unclear_text")
        return speech.unquoted(words) or words
    if speech.is_question(text) and not named:
        raise BadValue("unclear_text")
    if is_one_word and re.search(r"\d|\w[@._/-]\w", words):
        return words
    return text


def _takes_identifier(field: Field) -> bool:
    names = (in_words(str(field.path[-1])), field.label)
    return any(speech.is_only("identifier", name.rpartition(" ")[2]) for name in names)


def _without_conjunctions(item: Field, part: str) -> list[str]:
    """In free text, "and" separates only single words. Between longer phrases it may belong to the item."""
    conjunction = speech.pattern("conjunction")
    if speech.unquoted(part) is not None or _exact_choice(item.choices, part):
        return [part]
    part = re.sub(rf"^{conjunction}\s+", "", part, flags=re.IGNORECASE)
    pieces = re.split(rf"\s+{conjunction}\s+", part, flags=re.IGNORECASE)
    is_free_text = any(_strictness(shape) == 2 for shape in item.shapes)
    if is_free_text and any(" " in piece for piece in pieces):
        return [part]
    return pieces
