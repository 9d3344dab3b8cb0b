import pytest

from unstuck.settings import Settings
from unstuck_cli.wiring import make_judge

MULTILINGUAL = {"multilingual": True}
GERMAN = "Meine Festplatte ist voll und ich kann nichts mehr speichern."


@pytest.fixture(scope="module")
def judge():
    return make_judge(Settings(local=MULTILINGUAL))


@pytest.fixture
async def system(start, judge):
    return await start(judge=judge, activation="always", local=MULTILINGUAL)


def position(result, skill):
    return [line["skill"] for line in result["round"]["lines"]].index(skill)


@pytest.mark.parametrize(
    ("opening", "worded", "ordinals"),
    [
        (GERMAN, "Nachricht", ["das erste", "das zweite", "das dritte", "das vierte"]),
        ("Mi disco está lleno y no puedo guardar nada.", "mensaje", ["la primera", "la segunda", "la tercera"]),
        ("Mon disque est plein, je ne peux plus rien enregistrer.", "votre", ["le premier", "le deuxième"]),
        ("Mój dysk jest pełny i nie mogę nic zapisać.", "your first message", ["pierwszy", "drugi", "trzeci"]),
    ],
)
async def test_a_line_is_drawn_in_their_language_and_taken_by_position(system, opening, worded, ordinals):
    shown = await system.say(opening)
    assert worded in shown["text"]
    assert (await system.say(ordinals[position(shown, "disk-full")]))["dispatch"]["skill"] == "disk-full"


@pytest.mark.parametrize(
    "reply",
    ["nein", "nicht die Festplatte", "ist es die Festplatte?", "vielleicht die Festplatte", "Festplatte erledigt"],
)
async def test_anything_but_a_plain_answer_runs_nothing(system, reply):
    await system.say(GERMAN)
    result = await system.say(reply)
    assert result["text"] and result["dispatch"] is None


async def test_english_is_read_as_ever(system):
    assert "Your disk may be full" in (await system.say("Saves fail with no space left."))["text"]
