import re
import tomllib
from importlib.resources import files

import pytest

from unstuck.contract.values.desk import Says
from unstuck.errors import UnstuckError
from unstuck.investigation.inventory import Behaviour
from unstuck.text.wording import LANGUAGES, Wording


def replaced(tmp_path, text):
    (tmp_path / "own.toml").write_text(text)
    return Wording(tmp_path / "own.toml")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_has_only_our_phrases_and_their_placeholders(language):
    english, translated = Wording().phrases, Wording().in_language(language).phrases
    assert translated.keys() == english.keys()
    for key, phrase in translated.items():
        assert set(re.findall(r"{\w+}", phrase)) == set(re.findall(r"{\w+}", english[key])), key
    own = tomllib.loads(files("unstuck.text").joinpath(f"wording.{language}.toml").read_text("utf-8"))
    for table in ("desk", "behaviour", "stuck", "ground", "offer", "trace"):
        assert {f"{table}.{key}" for key in own[table]} == {key for key in english if key.startswith(f"{table}.")}


def test_only_an_optional_phrase_can_be_blanked(tmp_path):
    assert replaced(tmp_path, '[behaviour]\npause = ""')("behaviour.pause") == ""
    with pytest.raises(UnstuckError, match=r"desk\.care"):
        replaced(tmp_path, '[desk]\ncare = ""')


def test_an_operators_file_replaces_phrases_and_keeps_the_rest(tmp_path):
    wording = replaced(tmp_path, '[line]\nacts = "Das startet {skill}."')
    assert (wording("line.acts", skill="x"), wording("trace.nothing")) == ("Das startet x.", "I've run nothing.")


def test_an_unknown_phrase_gets_a_warning(tmp_path, caplog):
    replaced(tmp_path, '[line]\nrun = "x"')
    assert "no phrase named line.run" in caplog.text


@pytest.mark.parametrize(("line", "named"), [('acts = "{name}"', "{name}"), ("=", "read")])
def test_any_other_mistake_in_that_file_is_an_error(tmp_path, line, named):
    with pytest.raises(UnstuckError, match=named):
        replaced(tmp_path, f"[line]\n{line}")


def test_every_behaviour_and_every_reply_of_the_desks_has_words_of_its_own():
    say = Wording()
    assert len({say(f"behaviour.{name}") for name in Behaviour} - {""}) == len(Behaviour)
    assert all(say(f"desk.{name}", skill="Disk") for name in Says if name is not Says.FOLLOW_UP)


def test_the_operators_phrase_holds_in_every_language(tmp_path):
    assert replaced(tmp_path, '[desk]\ncare = "Call 112."').in_language("de")("desk.care") == "Call 112."
