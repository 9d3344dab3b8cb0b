"""From a request to a call: the questions, the values that are shown, and the one yes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.dispatcher.remote.chatting import Chat, schema
from unstuck.remote.fields import fields_of
from unstuck.remote.shapes import Unfit
from unstuck_dispatcher.remote.dialogue import MAX_MISSES

TEXT = {"type": "string"}
ORDER = schema(["quantity"], quantity={"type": "integer"}, title=TEXT, labels={"type": "array", "items": TEXT})
YESES = ["yes", "Yes, go ahead", "👍", "ok", "yes, order monitors", "ja bitte"]
OTHERS = ["3", "title: Desk", "quantity: 4", "title", "yes?", "yes but cheaper", "yes, change it", "yes\nwait", "idk"]


@pytest.mark.parametrize("yes", YESES)
def test_a_tool_with_no_arguments_waits_for_a_plain_yes(yes):
    chat = Chat(schema())
    assert "**Order monitors**" in chat.heard
    assert chat.sent is None
    chat.say(yes)
    assert chat.sent == {}


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*YESES[:2], *OTHERS]), max_size=8))
def test_a_tool_that_acts_gets_only_values_that_were_just_shown_and_had_a_yes(texts):
    chat = Chat(ORDER)
    for text in texts:
        shown = chat.heard
        chat.say(text)
        if chat.sent is not None:
            assert text in YESES
            assert "Shall I go ahead?" in shown
            assert all(f"- {name.capitalize()}: {value}" in shown for name, value in chat.sent.items())
        if chat.continuation is None:
            break


@pytest.mark.parametrize("said", ["no", "No, don't", "cancel", "never mind", "I changed my mind"])
def test_a_no_leaves_the_tool(said):
    chat = Chat(ORDER)
    assert "haven't run" in chat.say("3", said)
    assert chat.sent is None


@pytest.mark.parametrize("before", [[], ["3"]])
def test_an_unclear_answer_gets_a_way_on_and_the_asking_ends(before):
    chat = Chat(ORDER)
    assert "never mind" not in chat.say(*before)
    assert "never mind" in chat.say("purple")
    assert "left it there" in chat.say(*["purple"] * (MAX_MISSES - 1))
    assert chat.sent is None


@pytest.mark.parametrize(
    ("texts", "sent"),
    [
        (["title: No toner, labels: printer, floor-2"], {"title": "No toner", "labels": ["printer", "floor-2"]}),
        (["set the title to Why so slow?"], {"title": "Why so slow?"}),
        (["add a title", "No toner"], {"title": "No toner"}),
        (["title: No toner", "title", "skip"], {}),
        (["no, the quantity should be 5"], {"quantity": 5}),
        (["quantity: lots", "5"], {"quantity": 5}),
    ],
)
def test_values_can_be_added_and_changed_before_the_yes(texts, sent):
    chat = Chat(ORDER)
    assert "You can also add: Title, Labels." in chat.say("3")
    chat.say(*texts)
    assert chat.sent is None
    chat.say("yes")
    assert chat.sent == {"quantity": 3} | sent


def test_a_question_has_the_schemas_title_and_description_as_text():
    seats = {"type": "integer", "title": "Number of *seats*", "description": "How many will sit down?"}
    assert "**Number of \\*seats\\***? How many will sit down?" in Chat(schema(["n"], n=seats)).heard


def test_a_tool_that_only_reads_is_called_at_once_and_says_what_was_understood():
    chat = Chat(schema(["quantity"], quantity={"type": "integer"}, limit={"default": 10}), acts=False)
    assert "- Quantity: 2\n\nThe result." in chat.say("two")
    assert chat.sent == {"quantity": 2}


def test_the_optional_values_of_a_tool_that_only_reads_can_be_given():
    at_once = Chat(ORDER, "quantity: 3", acts=False)
    assert at_once.sent == {"quantity": 3}
    assert "also add: Title" in at_once.heard
    asked = Chat(ORDER, acts=False)
    asked.say("3", "title: Desk", "yes")
    assert asked.sent == {"quantity": 3, "title": "Desk"}


PLACE = schema(["town"], town=TEXT, street=TEXT)
CARD = schema(["kind", "holder"], kind={"const": "card"}, holder=TEXT)
BANK = schema(["kind", "iban"], kind={"const": "bank"}, iban=TEXT)
LINE = schema(["sku", "count"], sku=TEXT, count={"type": "integer"})


@pytest.mark.parametrize(
    ("definition", "texts", "sent"),
    [
        (schema(["to"], to={"$ref": "#/$defs/P"}) | {"$defs": {"P": PLACE}}, ["Leeds"], {"to": {"town": "Leeds"}}),
        (schema(["a", "b"], a={"type": "integer"}, b={"$ref": "#/properties/a"}), ["1", "two"], {"a": 1, "b": 2}),
        (schema(["to"], to={"allOf": [PLACE]}), ['{"town": "Leeds"}'], {"to": {"town": "Leeds"}}),
        (schema(["filter"], filter=schema(state=TEXT)), [], {"filter": {}}),
        (schema(["filter"], filter=schema(state=TEXT)), ["state: open"], {"filter": {"state": "open"}}),
        (schema(to=PLACE), ["street: Briggate", "Leeds"], {"to": {"town": "Leeds", "street": "Briggate"}}),
        (schema(["pay"], pay={"oneOf": [CARD, BANK]}), ["bank", "DE02"], {"pay": {"kind": "bank", "iban": "DE02"}}),
        (
            schema(["lines"], lines={"type": "array", "items": LINE}),
            ["A-1", "2", "lines 2 sku: B-2", "5"],
            {"lines": [{"sku": "A-1", "count": 2}, {"sku": "B-2", "count": 5}]},
        ),
        (
            schema(id=TEXT, name=TEXT) | {"anyOf": [{"required": ["id"]}, {"required": ["name"]}]},
            ["name", "Bo"],
            {"name": "Bo"},
        ),
        (schema(name=TEXT, child={"$ref": "#"}, extra={"type": "object"}), ["name: Bo"], {"name": "Bo"}),
    ],
)
def test_a_structured_value_is_asked_for_by_its_own_fields(definition, texts, sent):
    chat = Chat(definition)
    chat.say(*texts, "yes")
    assert chat.sent == sent


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        ({"type": "object"}, "fields are not named"),
        ({"type": "array", "items": {"type": "array"}}, "cannot be typed"),
        (TEXT | {"contentEncoding": "base64"}, "encoded data"),
        (TEXT | {"pattern": "("}, "pattern"),
        ({"$ref": "https://example.org/schema"}, "somewhere else"),
        ({"$ref": "#/$defs/Gone"}, "not there"),
        ({"$ref": "#"}, "too deeply"),
        ({"allOf": [{"anyOf": [{}, {}]}] * 40}, "too large"),
        ({"type": 7}, "not valid"),
    ],
)
def test_a_tool_that_requires_what_nobody_can_type_is_unfit(definition, reason):
    with pytest.raises(Unfit, match=reason):
        fields_of(schema(["it"], it=definition), {})


def stored_in_version_1(definition, values, unchecked=False):
    arguments = {"definition": definition, "values": values}
    return json.dumps({"arguments": arguments, "unchecked": unchecked, "questions": {}, "request_state": None})


@pytest.mark.parametrize(
    ("continuation", "texts", "sent"),
    [
        (stored_in_version_1(ORDER, {}), ["3", "yes"], {"quantity": 3}),
        (stored_in_version_1(ORDER, {"quantity": 3}, unchecked=True), ["yes"], {"quantity": 3}),
        (stored_in_version_1(schema(["f"], f=schema(a=TEXT)), {}), ['{"a": "b"}', "yes"], {"f": {"a": "b"}}),
        (stored_in_version_1(schema(["f"], f=schema(a=TEXT)), {}), ["yes", "yes"], {"f": {}}),
        (stored_in_version_1(schema(["f"], f={"type": "object"}), {}), ['{"a": 1}', "yes"], {"f": {"a": 1}}),
        (
            stored_in_version_1(schema(["f", "n"], f={"type": "object"}, n=TEXT), {"f": {"a": 1}}),
            ["Bo", "yes"],
            {"f": {"a": 1}, "n": "Bo"},
        ),
    ],
)
def test_a_question_stored_in_version_1_carries_on(continuation, texts, sent):
    chat = Chat(schema())
    chat.continuation = continuation
    chat.say(*texts)
    assert chat.sent == sent


@pytest.mark.parametrize("nod", ["ok", "👍", "OK 👍"])
@pytest.mark.parametrize("reserve", ["wait, not yet", "don't order them until Friday", "hmm"])
def test_after_anything_but_a_yes_or_a_change_a_nod_calls_nothing(reserve, nod):
    chat = Chat(ORDER)
    assert "done nothing yet" in chat.say("5", reserve, nod)
    assert chat.sent is None
    chat.say("yes")
    assert chat.sent == {"quantity": 5}


def test_after_a_hesitation_a_nod_is_no_answer_to_a_yes_or_no_field():
    chat = Chat(schema(["wipe"], wipe={"type": "boolean"}), acts=False)
    assert "done nothing yet" in chat.say("hang on a moment", "ok")
    chat.say("yes")
    assert chat.sent == {"wipe": True}


@pytest.mark.parametrize("correction", ["7", "no, 7", "yes but make it 7"])
def test_a_bare_number_corrects_the_only_number(correction):
    chat = Chat(ORDER)
    assert "- Quantity: 7" in chat.say("5", correction)
    assert chat.sent is None


@pytest.mark.parametrize(
    ("request_", "values"),
    [
        ("please order 4 monitors", {"quantity": 4}),
        ("order one monitor for me", {"quantity": 1}),
        ("my 2 monitors are broken, please order a new one", {}),
        ("order 27 inch monitors", {}),
    ],
)
def test_a_count_is_taken_only_from_within_the_tools_own_name(request_, values):
    assert Chat(ORDER, request_).values == values
