from pathlib import Path

import pytest

from tests.services.catalog.test_sources import LISTS
from unstuck.errors import UnstuckError
from unstuck_catalog.edits import edited
from unstuck_catalog.sources import load

FILES = {
    **LISTS,
    "short.json": '{"a": "A", "b": "B"}',
    "short.yaml": "a: A\nb: B\n",
    "examples.csv": "name,examples\na,one\nb,two\n",
    "bare/SKILL.md": "Only a body.\n",
    "empty/SKILL.md": "---\ndescription: a: é\nwhen_to_use: Then.\nmetadata:\n---\nBody",
    "flow/SKILL.md": "---\ndescription: >\n  Folded.\n\n# mine\nmetadata: {situation: Old.}\n---\n",
}
CHANGES = [
    {"description": 'New: "yes", #1;\nand 😀'},
    {"situation": "It may be.", "rules_out": "no: never", "examples": ("x: y", "z"), "end": "done"},
    {"rules_out": None, "examples": (), "body": "Other.", "invocable": False, "enabled": False},
]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("change", CHANGES)
def test_every_format_takes_a_change_to_each_skill(write, name, change):
    path = write(name, FILES[name])
    expected = load([path]).skills
    assert expected
    for key, before in expected.items():
        expected[key] = before.model_copy(update=change)
        write(name, edited(path, path.read_text(), before, expected[key]))
        assert load([path]).skills == expected


def test_nothing_else_in_the_file_moves(write):
    text = "---\n# café\ndescription: Old.  # why\nmetadata:\n    end: e\n\n# last\nlicense: 'x'\n---\nBody\n"
    [before] = load([path := write("a/SKILL.md", text)]).skills.values()
    after = before.model_copy(update={"description": "New.", "situation": "So."})
    assert edited(path, text, before, after) == text.replace("Old", "New").replace(": e\n", ": e\n    situation: So.\n")


def test_a_change_that_would_reach_another_skill_is_refused(write):
    text = "- name: a\n  description: A\n  metadata: &it\n    end: e\n- {name: b, description: B, metadata: *it}"
    before = load([write("a.yaml", text)]).skills["a"]
    with pytest.raises(UnstuckError, match="by hand"):
        edited(Path("a.yaml"), text, before, before.model_copy(update={"end": "other"}))
