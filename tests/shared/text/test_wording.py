import re
import tomllib
from importlib.resources import files

import pytest

from unstuck.errors import UnstuckError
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
    assert own["desk"].keys() == {key.removeprefix("desk.") for key in english if key.startswith("desk.")}


def test_only_an_optional_phrase_can_be_blanked(tmp_path):
    assert replaced(tmp_path, '[behaviour]\npause = ""')("behaviour.pause") == ""
    with pytest.raises(UnstuckError, match=r"desk\.care"):
        replaced(tmp_path, '[desk]\ncare = ""')


def test_a_file_with_a_phrase_of_the_first_release_still_loads(tmp_path, caplog):
    replaced(tmp_path, '[derived.situation]\ntopic = "About {text}."')
    assert "no longer used" in caplog.text


def test_the_operators_phrase_holds_in_every_language(tmp_path):
    assert replaced(tmp_path, '[desk]\ncare = "Call 112."').in_language("de")("desk.care") == "Call 112."
