import pytest

from unstuck_dispatcher.remote.forms import BadValue, Form

ROOT = {"$defs": {"Size": {"enum": ["S", "M"]}, "Place": {"required": ["town"], "properties": {"town": {}}}}}


def field(schema):
    return Form(definition=ROOT | {"required": ["it"], "properties": {"it": schema}}).missing


@pytest.mark.parametrize(
    ("schema", "said", "value"),
    [
        ({"type": "string"}, " 007 ", "007"),
        ({"type": "number"}, "about -2.5 degrees", -2.5),
        ({"anyOf": [{"type": "boolean"}, {"type": "null"}]}, "No, thanks.", False),
        ({"$ref": "#/$defs/Size"}, "m please", "M"),
        ({"type": "array", "items": {"type": "integer"}}, "1, 2", [1, 2]),
        ({"type": "object"}, '{"a": 1}', {"a": 1}),
    ],
)
def test_a_value_is_read_as_its_type(schema, said, value):
    assert field(schema).value(said) == value


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"type": "integer"}, "1,000"),
        ({"type": "integer"}, "5k"),
        ({"type": "integer"}, "2.5"),
        ({"type": "boolean"}, "yes and no"),
        ({"type": "string", "format": "date"}, "tomorrow"),
        ({"type": "string", "pattern": "^A"}, "B-1"),
    ],
)
def test_what_does_not_fit_is_refused_and_never_guessed(schema, said):
    with pytest.raises(BadValue):
        field(schema).value(said)


def test_an_object_is_asked_for_by_its_own_fields():
    form = Form(definition=ROOT | {"required": ["to"], "properties": {"to": {"$ref": "#/$defs/Place"}}})
    form.values[form.missing.name] = "Leeds"
    assert (form.missing, form.filled()) == (None, {"to": {"town": "Leeds"}})
