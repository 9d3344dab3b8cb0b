import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.contract.values.skills import SkillEntry
from unstuck.text.wording import Wording
from unstuck_probe.drawer.derived import LineText, line_texts

WORDING = Wording()


def derived(description, **metadata):
    return line_texts([SkillEntry(name="some-skill", description=description, **metadata)], WORDING)["some-skill"]


def test_every_part_of_a_full_description_is_used():
    assert derived(
        "Finds what is blocking a drain and clears it. Use when a sink empties slowly. Not for a leak (use plumber). "
        "Afterwards the person can say where their blockage is."
    ) == LineText(
        "This may be about what is blocking a drain.", "this is about a leak", "you can say where your blockage is"
    )


def test_metadata_wins():
    text = derived("Clears a drain.", situation="It may be blocked.", rules_out="it empties", end="you can wash up")
    assert text == LineText("It may be blocked.", "it empties", "you can wash up")


@pytest.mark.parametrize(
    ("description", "situation"),
    [
        ("Looks into a parcel that never came.", "This may be about a parcel that never came."),
        ("Tells when the rent is due", "This may be about when the rent is due."),
        ("Gets the heating going. Use when radiators stay cold.", "You may want help to get the heating going."),
        ("Mediates. Use when the user is kept awake by noise.", "It may be that you are kept awake by noise."),
        ("Use when the user wants to end their lease.", "You may want help to end your lease."),
        ("Use when moving house or subletting.", "You may need help with moving house or subletting."),
        ("Freezes and replaces a key fob.", "You may want help to freeze and replace a key fob."),
        ("Book a repair in seconds!", "You may want help to book a repair in seconds."),
        ("This skill helps you plan a move.", "You may want help to plan a move."),
        ("Lists the bin days.", "You may be looking for the bin days."),
        ("A checklist for new tenants.", "You may need a checklist for new tenants."),
        ("Your friendly home companion.", "This may be a case for some-skill: Your friendly home companion."),
        ("", "This may be a case for some-skill."),
    ],
)
def test_a_description_becomes_a_tentative_sentence(description, situation):
    assert derived(description).situation == situation


@pytest.mark.parametrize("does", ["Fixes a noisy boiler.", "Gets rid of trapped air.", "Lists the local plumbers."])
def test_the_rules_out_condition_comes_from_when_to_use_it(does):
    text = derived(f"{does} Use when the pipes bang.")
    assert (text.rules_out, text.end) == ("you see no sign that the pipes bang", None)


def test_a_long_description_is_cut_at_a_joint():
    situation = derived("Plans a move, " + "packing the boxes (big, small), " * 30).situation
    assert len(situation) < 170
    assert situation.endswith("packing the boxes.")


def test_no_two_skills_read_the_same():
    skills = [SkillEntry(name=name, description="Clears a drain.") for name in ("a", "b")]
    skills.append(SkillEntry(name="c", description="x", situation="You may want help to clear a drain"))
    assert len({text.situation.rstrip(".") for text in line_texts(skills, WORDING).values()}) == 3


PIECES = st.sampled_from(
    ["Use when ", "Not for ", "Do not use when ", "Afterwards ", "Finds ", "the user ", ". ", "( "]
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(PIECES | st.text(max_size=6), max_size=8).map("".join))
def test_any_description_gives_a_line_that_can_be_shown(description):
    text = derived(description)
    assert text.situation.strip()
    assert text.rules_out.strip()
