"""What a person's message does to a form: it gives values, agrees to them, or declines."""

import json
import re
from contextlib import suppress
from typing import Any

from unstuck.contract.values.plain import Plain
from unstuck.remote.fields import Field
from unstuck.remote.shapes import Shapes
from unstuck.text.plain import holds_back, is_plain_yes, read_plain
from unstuck_dispatcher.remote.forms import Form
from unstuck_dispatcher.remote.phrasing import Phrasing
from unstuck_dispatcher.remote.values import speech
from unstuck_dispatcher.remote.values.checking import check
from unstuck_dispatcher.remote.values.naming import FieldNames
from unstuck_dispatcher.remote.values.numbers import is_number
from unstuck_dispatcher.remote.values.problems import Ambiguous, BadValue
from unstuck_dispatcher.remote.values.reading import ValueReader
from unstuck_dispatcher.remote.values.request import values_in


class Declined(Exception):
    """The person has said no to the question."""


class Stopped(Declined):
    """The person wants to hear no more of it."""


class Hearing:
    def __init__(self, form: Form, phrasing: Phrasing, *, evades: bool = False, declines: bool = False) -> None:
        self._declines = declines
        self._form = form
        self._phrasing = phrasing
        self._reader = ValueReader(form.definition, phrasing.language, phrasing.tool_label, evades)

    def request(self, text: str) -> None:
        """Takes the values that the person's request already gives. What cannot be used is simply asked for."""
        fields = self._form.fields
        sentence, named = FieldNames(fields).in_request(text)
        found = values_in(sentence, fields, self._reader)
        for field, words in named:
            with suppress(BadValue, Ambiguous):
                found[field.name] = self._reader.read(field, words, named=True)
        for name, value in found.items():
            self._form.set(name, value)
            self._form.reworded.append(name)

    def answer(self, text: str) -> None:
        """Raises `BadValue` or `Declined`."""
        text = text.strip()
        if self._take_json(text):
            return
        field = self._form.next_field
        if field is None:
            self._answer_to_review(text)
        elif not self._pick_option(field, text):
            self._answer_to_field(field, text)

    def _answer_to_field(self, field: Field, text: str) -> None:
        if self._take_named(text):
            return
        if not field.required and _skips(field, text):
            self._form.skip(field.name)
            return
        if field.is_yes_or_no and self._form.misses and _is_a_nod(text):
            raise BadValue("not_yet")
        try:
            self._take(field, text)
        except BadValue:
            _check_not_declined(text)
            raise

    def _answer_to_review(self, text: str) -> None:
        form = self._form
        if is_plain_yes(text, self._phrasing.words_of_review(form), needs_a_word=form.misses > 0):
            check(form.filled(), form.definition, form.definition)
            form.agreed = form.shown
            return
        _check_not_declined(text)
        if field := FieldNames(form.fields).alone(text):
            form.asking = field.name
            form.shown = False
        elif not (self._take_named(text) or self._take_correction(text)):
            if self._declines:
                raise Declined
            raise BadValue("not_yet" if holds_back(text) or is_plain_yes(text) else "unclear")

    def _take(self, field: Field, text: str, *, named: bool = False) -> None:
        try:
            value = self._reader.read(field, text, named=named)
        except Ambiguous as doubt:
            self._form.asking = field.name
            self._form.options = doubt.options
            self._form.shown = False
            return
        self._form.set(field.name, value)
        if str(value).casefold() not in text.casefold() and not (field.choices or isinstance(value, bool | list)):
            self._form.reworded.append(field.name)

    def _take_named(self, text: str) -> bool:
        """The others are kept where one is wrong or in doubt, and that one is then asked for."""
        named = FieldNames(self._form.fields).in_answer(text)
        open_fields = []
        for field, words in named:
            try:
                self._form.set(field.name, self._reader.read(field, words, named=True))
                self._form.reworded.append(field.name)
            except (BadValue, Ambiguous):
                self._form.values.pop(field.name, None)
                open_fields.append((field, words))
        if open_fields:
            field, words = open_fields[0]
            self._form.asking = field.name
            self._form.shown = False
            self._take(field, words, named=True)
        return bool(named)

    def _take_correction(self, text: str) -> bool:
        """As in "no, make it 4 seats". Where the form has one number, "no, 4" will do."""
        if speech.is_question(text):
            return False
        parts = [clause for clause in speech.clauses(text) if speech.plain_kind(clause) is None]
        wish = re.sub(r"^(?:yes )?but ", "", ", ".join(parts), flags=re.IGNORECASE)
        found = values_in(wish, self._form.fields, self._reader)
        numbers = [field for field in self._form.given if field.is_number]
        if not found and len(numbers) == 1 and is_number(speech.bare(wish)):
            found = {numbers[0].name: self._reader.read(numbers[0], wish)}
        changed = {name: value for name, value in found.items() if self._form.values.get(name) != value}
        for name, value in changed.items():
            self._form.set(name, value)
        return bool(changed)

    def _pick_option(self, field: Field, text: str) -> bool:
        """Whether the text answers "Do you mean …?". If it does not, it may still be a new value."""
        options = self._form.options
        if not options:
            return False
        labels = [self._phrasing.value(field, option) for option in options]
        answer = read_plain(text, lines=labels)
        kind = answer.kind if answer else None
        if kind in (Plain.NO, Plain.NONE):
            self._form.options = []
            return True

        as_shown = [option for option in options if str(option) == speech.bare(text)]
        if as_shown:
            chosen = as_shown[0]
        elif len(options) == 1 and kind in (Plain.YES, Plain.OKAY):
            chosen = options[0]
        elif answer and answer.line is not None and not (kind is Plain.POSITION and _is_new_number(field, text)):
            chosen = options[answer.line]
        else:
            return False
        self._form.options = []
        check(chosen, {"anyOf": list(field.shapes)}, self._form.definition)
        self._form.set(field.name, chosen)
        self._form.reworded.append(field.name)
        return True

    def _take_json(self, text: str) -> bool:
        """The next required value may be pasted whole, if it is an object or a list."""
        pasted = _json_container(text)
        if pasted is None:
            return False
        definition = self._form.definition
        begun = {name.partition(".")[0] for name in self._form.values}
        for name in definition.get("required", ()):
            if name in begun:
                continue
            schema = definition.get("properties", {}).get(name, {})
            if not any(shape["type"] in ("object", "array") for shape in Shapes(definition).of(schema)):
                return False
            check(pasted, schema, definition)
            self._form.set(name, pasted)
            return True
        return False


def _check_not_declined(text: str) -> None:
    if speech.plain_kind(text) in (Plain.STOP, Plain.NEVER_MIND):
        raise Stopped
    if speech.is_refusal(text):
        raise Declined


def _is_a_nod(text: str) -> bool:
    answer = read_plain(text)
    return answer is not None and answer.is_a_nod


def _skips(field: Field, text: str) -> bool:
    kind = speech.plain_kind(text)
    no_is_a_value = field.is_yes_or_no or any(speech.plain_kind(choice.label) is kind for choice in field.choices)
    if kind in (Plain.NO, Plain.NONE) and not no_is_a_value:
        return True
    return kind is Plain.UNSURE or speech.is_only("skip", speech.bare(text))


def _is_new_number(field: Field, text: str) -> bool:
    """Where a number is asked for, "2" and "two" are that number, and only "second" is a position."""
    return field.is_number and is_number(speech.bare(text))


def _json_container(text: str) -> Any:
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None
