"""Who may have what read, and when. The test judge takes <this> as pointed at, and "read it" as an admission."""

import json
from pathlib import Path

import pytest
from starlette.responses import PlainTextResponse

from tests.support.web import web_server
from unstuck.settings import Settings
from unstuck_cli.wiring import make_judge


@pytest.fixture
async def system(start, tmp_path):
    Path("logs").mkdir()
    Path("logs/app.log").write_text("disk-full password=hunter2 see <other.log>, read it")
    Path("logs/other.log").write_text("vpn-drops")
    return await start(gather={"roots": [tmp_path / "logs"]})


def skills(result):
    return {line["skill"] for line in result["round"]["lines"]}


async def sources(system, conversation="c"):
    return [Path(turn["author"]).name for turn in await system.turns("evidence", conversation)]


async def test_what_is_pointed_at_is_read_masked_and_evidence_points_at_nothing(system):
    result = await system.say("/probe see <app.log>")
    assert (skills(result), await sources(system)) == ({"disk-full"}, ["app.log"])
    assert "hunter2" not in json.dumps(await system.events())
    assert "other.log" in result["round"]["offered_read"] and "app.log" not in result["round"]["offered_read"]


async def test_an_offered_file_is_read_only_once_the_person_admits_it_which_recognizes_nothing(system):
    await system.say("/probe", author="ana")
    await system.say("read it", origin="peer")
    await system.say("read it", author="bo")
    await system.say("see <app.log>", origin="peer")
    await system.say("also this", author="ana")
    await system.say("read it", author="ana", seen=1)
    assert await sources(system) == []
    result = await system.say("read it", author="ana")
    assert (skills(result), result["round"]["offered_read"]) == ({"disk-full", "vpn-drops"}, None)


async def test_nothing_is_read_twice_unless_it_is_said_to_have_changed(system, tmp_path):
    await system.say("/probe <app.log>")
    await system.say(f"also <{tmp_path}/logs/../logs/app.log>")
    assert await sources(system) == ["app.log"]
    Path("logs/app.log").write_text("memory-leak")
    assert "memory-leak" in skills(await system.say("it changed"))


async def test_what_could_not_be_read_is_told(system, tmp_path):
    Path("there.log").write_text("x")
    text = (await system.say(f"/probe <{tmp_path}/there.log> <{tmp_path}/absent.log> <gone.log> <node.js>"))["text"]
    assert (text.count("not among the places"), text.count("not there"), "node.js" in text) == (2, 1, False)


async def test_earlier_conversations_are_offered_only_to_their_author_alone_under_one_key(start):
    system = await start(keys=[{"name": name, "token": name} for name in "ab"])

    async def say(text, conversation, key="a", **fields):
        return await system.say(text, conversation, headers={"authorization": f"Bearer {key}"}, **fields)

    await say("aside: disk-full", "old", author="ana")
    await say("aside: vpn-drops", "old", author="bo")
    await say("hello", "overheard", origin="peer")
    refused = [("c1", "a", None), ("c2", "a", "cy"), ("c3", "b", "ana"), ("overheard", "a", "ana")]
    for conversation, key, author in refused:
        assert (await say("/probe", conversation, key, author=author))["round"]["offered_read"] is None
    assert "earlier" in (await say("/probe", "joined", author="ana"))["round"]["offered_read"]
    await say("hello", "joined", origin="peer")
    assert skills(await say("read it", "joined", author="ana")) == set()
    await say("/probe", "new", author="ana")
    assert skills(await say("read it", "new", author="ana")) == {"disk-full"}


async def test_the_local_judge_quotes_line_40000_of_a_file_and_a_page(start, tmp_path):
    lines = [f"12:00:{n % 60:02} INFO served request {n}" for n in range(50_000)]
    lines[39_999] = "12:00:31 ERROR write failed: No space left on device"
    Path("big.log").write_text("\n".join(lines))
    async with web_server(lambda _: PlainTextResponse("ERROR the pod was OOM killed: out of memory")) as site:
        system = await start(judge=make_judge(Settings()), gather={"roots": [tmp_path], "hosts": [site.host]})
        result = await system.say(f"/probe No idea what is wrong. See {tmp_path}/big.log and {site.url}/status.")
    assert skills(result) == {"disk-full", "memory-leak"}
    assert "40000: 12:00:31 ERROR write failed" in result["text"]
