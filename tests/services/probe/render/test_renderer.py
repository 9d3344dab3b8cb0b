import pytest
from markdown_it import MarkdownIt

from tests.support.story import Story, draft, opened
from unstuck.contract.values.readings import Drawing
from unstuck.errors import UnstuckError
from unstuck.text.wording import Wording


def test_a_line_gives_its_grounds_then_what_rules_it_out_then_its_skill_and_end():
    assert (
        "**It may be the disk.**  \n"
        "Rests on: “saves fail” (your first message)  \n"
        "Not it if: the disk is fine.  \n"
        "Taking this runs `disk`. Afterwards you can say what filled it."
    ) in opened("disk", "vpn").first.text


def test_a_short_round_says_so_and_says_what_would_help():
    assert "Only one reading" in opened("disk").first.text
    assert opened().first.round.would_help in opened().first.text


def test_a_question_about_a_line_is_answered_from_its_skill():
    story = opened("disk", "vpn")
    assert "Frees space." in story.say("what's that?", reaches=True, asks_about=(story.position("disk"),)).text


@pytest.mark.parametrize("words", ["<b>x</b> ![a](http://a) &amp;", "**bold** _a_ `b` a_b \\", "{skill} ~~x~~ [a]: b"])
def test_quoted_words_stay_text(words):
    text = Story().say(f"/probe {words}", draws=Drawing(lines=(draft("disk", words),))).text
    parts = [child for block in MarkdownIt("js-default", {"html": True}).parse(text) for child in block.children or ()]
    assert any(part.type == "text" and f"“{words}”" in part.content for part in parts)


def test_an_operators_file_replaces_phrases_and_keeps_the_rest(tmp_path):
    (tmp_path / "de.toml").write_text('[line]\nruns = "Das startet `{skill}`."')
    wording = Wording(tmp_path / "de.toml")
    assert (wording("line.runs", skill="x"), wording("trace.nothing")) == ("Das startet `x`.", "Nothing will run.")


@pytest.mark.parametrize(("line", "named"), [('run = "x"', "line.run"), ('runs = "{name}"', "{name}"), ("=", "read")])
def test_a_mistake_in_that_file_is_named(tmp_path, line, named):
    (tmp_path / "de.toml").write_text(f"[line]\n{line}")
    with pytest.raises(UnstuckError, match=named):
        Wording(tmp_path / "de.toml")
