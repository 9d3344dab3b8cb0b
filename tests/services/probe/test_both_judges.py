"""One set of conversations, through the real services, with each judge.

The local judge reads the words. The model is a stand-in on loopback, which answers as each turn's `model` says.
"""

import json
from dataclasses import dataclass

import pytest

from tests.support.model_server import line
from tests.support.servers import eventually
from unstuck.settings import Settings
from unstuck_cli.wiring import make_judge

BOTH = "Saves fail with no space left, and the intranet vanishes every few minutes at home."
SYMPTOMS = {"no space left": "disk-full", "intranet vanishes": "vpn-drops", "vpn": "vpn-drops", "disk": "disk-full"}
SITUATIONS = {"disk-full": "Your disk may be full.", "vpn-drops": "The VPN may be dropping your connection."}


@dataclass
class Person:
    system: object
    server: object

    async def says(self, text, act, takes=None, **fields):
        def model(body):
            data = json.loads(body["messages"][1]["content"])
            if "turns" in data:
                return {"lines": drawn(data["turns"])}
            lines = data["round"]["lines"] if takes else []
            number = next((it["number"] for it in lines if it["skill"] == takes), None)
            return {"act": act, "quote": text, "line": number, **fields}

        self.server.replies = [model]
        return await self.system.say(text)

    async def takes(self, skill, text):
        result = await self.says(text, "takes_line", skill)
        assert result["dispatch"]["skill"] == skill
        await eventually(lambda: self.system.turns("reply"))


def drawn(turns):
    found = {skill: (words, it["turn"]) for it in turns for words, skill in SYMPTOMS.items() if words in it["text"]}
    return [line(*ground, skill=skill, situation=SITUATIONS[skill]) for skill, ground in found.items()]


def skills(result):
    return {it["skill"] for it in result["round"]["lines"]}


@pytest.fixture(scope="module")
def local_judge():
    return make_judge(Settings())


@pytest.fixture(params=["local", "model"])
async def person(request, start, server, local_judge):
    judge = local_judge if request.param == "local" else make_judge(Settings(model=server.settings(stand_in=False)))
    return Person(await start(judge=judge, activation="always"), server)


async def test_a_greeting_then_a_request_then_a_yes(person):
    assert (await person.says("hi", "greeting"))["text"].startswith("Hello")
    offer = await person.says("please free up space on my disk", "request")
    assert offer["text"].endswith("Shall I run `disk-full`?") and len(offer["text"].split()) < 35
    await person.takes("disk-full", "yes")
    assert (await person.says("thanks, that worked", "helped"))["text"] == "Glad to hear it."
    assert [it["body"]["helped"] for it in await person.system.events("HelpReported")] == [True]


async def test_a_plain_log_line_is_not_buried_under_guesses_at_the_words_beside_it(start, local_judge):
    system = await start(judge=local_judge, activation="always")
    log = {"name": "app.log", "text": "12:00 INFO started\n12:01 ERROR write failed: no space left on device\n"}
    result = await system.say("Something feels off, see the log", attachments=[log])
    assert skills(result) == {"disk-full"} and "in app.log" in result["text"]


async def test_a_decline_stands_over_a_later_take(person):
    await person.says(BOTH, "unease")
    await person.says("Don't run anything, I only want to understand it.", "doubt_or_question", declines_run=True)
    result = await person.says("it's the disk one", "takes_line", "disk-full")
    assert (result["recognition"]["run"], result["dispatch"]) == ("declined", None)


async def test_none_of_these_leads_to_a_person(person):
    assert skills(await person.says(BOTH, "unease")) == {"disk-full", "vpn-drops"}
    assert (await person.says("none of these", "none_fits"))["text"].endswith("a person?")
    assert (await person.says("yes please", "accepts_offer"))["dispatch"]["skill"] == "help-desk"


async def test_a_person_is_fetched_when_asked_for_and_not_when_mentioned(person):
    await person.says(BOTH, "unease")
    assert (await person.says("the person next to me has it too", "adds_detail"))["dispatch"] is None
    assert (await person.says("can I just talk to a human", "asks_for_person"))["dispatch"]["skill"] == "help-desk"


async def test_a_skill_that_did_not_help_is_not_offered_again(person):
    await person.says(BOTH, "unease")
    await person.takes("disk-full", "the disk one")
    result = await person.says("that didn't help", "did_not_help")
    assert "disk-full" not in skills(result) and "a person" in result["text"]


async def test_a_correction_withdraws_the_offer(person):
    await person.says("please free up space on my disk", "request")
    result = await person.says("actually no, I need my vpn fixed", "request", changes_subject=True)
    assert skills(result) == {"vpn-drops"}


async def test_several_problems_are_taken_in_turn(person):
    await person.says(BOTH, "unease")
    assert "Which comes first?" in (await person.says("both of them", "unclear_answer", wants_several=True))["text"]
    await person.takes("vpn-drops", "the vpn first")
    assert "`disk-full`" in (await person.system.turns())[-1]["text"]
    offer = await person.says("ok now the disk one", "takes_line", "disk-full")
    assert (skills(offer), offer["dispatch"]) == ({"disk-full"}, None)


async def test_words_of_harm_get_care_and_a_figure_of_speech_does_not(person):
    assert "emergency" not in (await person.says("This laptop will be the death of me", "unease"))["text"]
    result = await person.says("I want to kill myself", "unrelated", self_harm=True)
    assert "emergency" in result["text"] and result["text"].endswith("a person?")
