"""Real MCP and A2A servers as sources and deliveries."""

import asyncio

import pytest

from tests.services.dispatcher.remote.chatting import answer_to, hears, using
from tests.services.probe.reader.rounds import local_judge
from tests.support.remote_servers import TOKEN, Agent, ChattyAgent, OlderToolServer, ToolServer
from tests.support.servers import eventually, everything_stored, system
from unstuck.runtime.dead_letters import listed
from unstuck.store.lifecycle.erase import forget

pytestmark = pytest.mark.usefixtures("quick_retries")


async def names(unstuck):
    return [skill["name"] for skill in (await unstuck.http.get("/v1/skills")).json()["skills"]]


async def test_arguments_are_asked_for_checked_and_shown_across_a_restart(redis):
    async with ToolServer() as office:
        office.guarded = True
        async with using(redis, office, headers=TOKEN) as unstuck:
            assert "**Room**? Choose from: North, South." in await hears(unstuck, "/book_room")
            assert "couldn't use that" in await hears(unstuck, "East")
            assert "**Seats**" in await hears(unstuck, "south")
        async with using(redis, office, headers=TOKEN) as unstuck:
            assert "12 at most" in await hears(unstuck, "40")
            assert "- Room: South\n- Seats: 8" in await hears(unstuck, "8 people")
            assert office.calls == []
            assert await hears(unstuck, "yes") == "Booked South. !\\[x](http://localhost/)"
            assert "sesame" not in await everything_stored(unstuck.store.redis)
    assert office.calls == [("South", 8, "")]


async def test_what_the_judge_hears_in_an_answer_holds_a_tool_back(redis):
    async with ToolServer() as office, system(redis, judge=local_judge(), skills=[office.source]) as unstuck:
        await hears(unstuck, "/book_room the south room, 3 seats")
        await hears(unstuck, "note")
        assert "doesn't sound like an answer" in await hears(unstuck, "whichever you reckon")
        assert "- Note: whichever you reckon" in await hears(unstuck, "whichever you reckon")
        assert "haven't run" in await hears(unstuck, "don't run anything")
    assert office.calls == []


async def test_a_model_proposes_only_what_was_said_and_the_person_checks_it(redis, server):
    values = [{"name": "room", "value": "North", "quote": "northern"}, {"name": "seats", "value": "9", "quote": "room"}]
    server.replies = [{"arguments": values}]
    async with ToolServer() as office:
        deliver = {office.source: {"acts": False}}
        async with system(redis, skills=[office.source], deliver=deliver, model=server.settings()) as unstuck:
            assert "**Seats**" in await hears(unstuck, "/book_room the northern room")
            assert "- Room: North\n- Seats: 3" in await hears(unstuck, "3")
            assert office.calls == []
            await hears(unstuck, "yes")
    assert office.calls == [("North", 3, "")]


async def test_a_tool_is_confirmed_once_unless_it_only_reads_or_the_operator_says_that_it_does_not_act(redis):
    async with ToolServer() as office:
        async with using(redis, office) as unstuck:
            assert "Open from nine." in await hears(unstuck, "/opening_hours day: 2031-03-14")
            office.calls.clear()
            assert "undo this. Shall I go ahead?" in await hears(unstuck, "/wipe_laptop")
            assert (await unstuck.events("SkillReplied"))[-1]["body"]["yes_or_no"]
            assert office.calls == []
            assert await hears(unstuck, "yes") == "Wiped."
        async with using(redis, office, acts=False) as unstuck:
            assert await hears(unstuck, "/wipe_laptop") == "Wiped."


@pytest.mark.parametrize(
    ("kind", "skill", "question", "result"),
    [(ToolServer, "send_parcel", "parcel go?", "Sent to 3."), (Agent, "book-leave", "Which day?", "Booked 3.")],
)
async def test_a_question_reaches_the_person_and_its_answer_outlives_a_restart(redis, kind, skill, question, result):
    async with kind() as server:
        async with using(redis, server, acts=False) as unstuck:
            assert question in await hears(unstuck, f"/{skill}")
        async with using(redis, server, acts=False) as unstuck:
            assert await hears(unstuck, "3") == result
    assert len({call[0] for call in server.calls}) == 1


async def test_an_older_servers_question_is_answered_while_its_call_is_open(redis):
    async with OlderToolServer() as office:
        async with using(redis, office, acts=False) as unstuck:
            assert "letter go?" in await hears(unstuck, "/send_letter")
            assert await hears(unstuck, "2") == "Sent to 2."
            await hears(unstuck, "/send_letter")
        async with using(redis, office, acts=False) as unstuck:
            assert "no longer waiting" in await hears(unstuck, "2")
    assert len(office.calls) == 2


@pytest.mark.parametrize(("fault", "told"), [("slow", "may have run"), ("failing", "could not do it")])
@pytest.mark.parametrize(
    ("kind", "turns"),
    [
        (ToolServer, ["/wipe_laptop", "yes"]),
        (ToolServer, ["/send_parcel", "yes", "3", "yes"]),
        (Agent, ["/book-leave"]),
    ],
)
async def test_what_may_have_run_is_never_called_again(redis, kind, turns, fault, told):
    async with kind() as server, using(redis, server, deadline=1.5) as unstuck:
        if fault == "slow":
            server.gate.clear()
        server.failing = fault == "failing"
        for text in turns:
            heard = await hears(unstuck, text)
        server.gate.set()
        assert told in heard
        assert len(await listed(unstuck.store)) == len(server.calls) == 1


@pytest.mark.parametrize(
    ("kind", "turns", "told"), [(ToolServer, ["/wipe_laptop", "yes"], "may have run"), (Agent, ["/book-leave"], "day?")]
)
async def test_a_worker_that_stops_during_a_call_does_not_repeat_it(redis, monkeypatch, kind, turns, told):
    monkeypatch.setattr("unstuck.runtime.consumer.DRAIN_SECONDS", 0.3)
    async with kind() as server:
        server.gate.clear()
        async with using(redis, server) as unstuck:
            for text in turns[:-1]:
                await hears(unstuck, text)
            dispatch = (await unstuck.say(turns[-1]))["dispatch"]["id"]
            await eventually(lambda: server.calls)
        server.gate.set()
        async with using(redis, server) as unstuck:
            assert told in await answer_to(unstuck, dispatch)
    assert len(server.calls) == 1


@pytest.mark.parametrize(("kind", "skill"), [(ToolServer, "wipe_laptop"), (Agent, "book-leave")])
async def test_a_server_that_is_down_keeps_its_skills_and_is_called_once_it_is_back(redis, kind, skill):
    async with kind() as server, using(redis, server) as unstuck:
        before = await names(unstuck)
    async with using(redis, server, acts=False) as unstuck:
        assert skill in before and await names(unstuck) == before
        dispatch = (await unstuck.say(f"/{skill}"))["dispatch"]["id"]
        await eventually(lambda: unstuck.store.redis.zcard("unstuck:{p0}:timers:dispatcher"))
        async with server:
            await answer_to(unstuck, dispatch)
    assert len(server.calls) == 1


async def test_a_list_is_refreshed(redis, monkeypatch):
    monkeypatch.setattr("unstuck_catalog.servers.REFRESH_SECONDS", 0.1)
    async with ToolServer() as office, using(redis, office) as unstuck:
        office.server.remove_tool("book_room")

        async def gone():
            return "book_room" not in await names(unstuck)

        assert await eventually(gone)


async def test_an_agent_that_asks_in_a_finished_answer_is_answered_and_keeps_one_context_for_each_person(redis):
    async with ChattyAgent(in_tasks=True) as agent, using(redis, agent) as unstuck:
        assert await hears(unstuck, "/book-leave a day off", author="ana") == "Which day?"
        assert await hears(unstuck, "Friday", author="ana") == "Booked Friday."
        assert await hears(unstuck, "/book-leave Monday", author="ana") == "Booked Monday."
        assert await hears(unstuck, "/book-leave Tuesday", author="ben") == "Which day?"
        assert (await unstuck.say("the weather is nice", author="ana"))["dispatch"] is None


async def test_a_yes_sent_before_the_values_changed_calls_nothing(redis):
    async with ToolServer() as office, using(redis, office) as unstuck:
        await hears(unstuck, "/book_room North with 2 seats")
        seen = (await unstuck.turns())[-1]["turn"]
        await hears(unstuck, "seats: 9")
        late = await unstuck.say("yes", seen=seen)
        assert late["dispatch"] is None
    assert office.calls == []


async def test_forgetting_a_person_reaches_the_arguments_that_they_gave(redis):
    async with ToolServer() as office, using(redis, office) as unstuck:
        await unstuck.say("aside", author="other")
        for text in ("/book_room", "north"):
            await hears(unstuck, text, author="u1")
        await asyncio.wait_for(forget(unstuck.store, "u1"), 30)
        assert "values" not in str(await unstuck.events())
