"""Real MCP and A2A servers as sources and deliveries."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from mcp import types
from mcp.server.lowlevel import Server

from tests.support.remote_servers import TOKEN, Agent, OlderToolServer, ToolServer
from tests.support.servers import eventually, everything_stored, system
from unstuck.remote.mcp import Client, tools
from unstuck.runtime.dead_letters import listed
from unstuck.store.lifecycle.erase import forget

pytestmark = pytest.mark.usefixtures("quick_retries")


async def hears(unstuck, text, **fields):
    """What the skill, or the notice about it, says back."""
    dispatch = (await unstuck.say(text, **fields))["dispatch"]["id"]
    return await answer_to(unstuck, dispatch)


async def answer_to(unstuck, dispatch):
    async def answered():
        return next((it["text"] for it in await unstuck.turns() if it["dispatch_id"] == dispatch), None)

    return await eventually(answered)


async def names(unstuck):
    return [it["name"] for it in (await unstuck.http.get("/v1/skills")).json()["skills"]]


@asynccontextmanager
async def using(redis, server, **delivery):
    async with system(redis, skills=[server.source], deliver={server.source: delivery}) as unstuck:
        yield unstuck


async def test_arguments_are_asked_for_one_by_one_and_checked_across_a_restart(redis):
    async with ToolServer() as office:
        office.guarded = True
        async with using(redis, office, headers=TOKEN) as unstuck:
            assert await hears(unstuck, "/book_room") == "What is the **room**? Choose from: North, South."
            assert "won't do" in await hears(unstuck, "East")
            assert "**seats**" in await hears(unstuck, "south")
        async with using(redis, office, headers=TOKEN) as unstuck:
            for wrong in ("40", "4 or 5", "not 6"):
                assert "won't do" in await hears(unstuck, wrong)
            assert await hears(unstuck, "8 people") == "Booked South. !\\[x](http://localhost/)"
            assert "sesame" not in await everything_stored(unstuck.store.redis)
    assert office.calls == [("South", 8, "")]


async def test_a_model_proposes_only_what_was_said_and_the_person_checks_it(redis, server):
    values = [{"name": "room", "value": "North", "quote": "northern"}, {"name": "seats", "value": "9", "quote": "room"}]
    server.replies = [{"arguments": values}]
    async with ToolServer() as office, system(redis, skills=[office.source], model=server.settings()) as unstuck:
        assert "**seats**" in await hears(unstuck, "/book_room the northern room")
        assert "- room: North\n- seats: 3" in await hears(unstuck, "3")
        assert "**room**" in await hears(unstuck, "yes but the other room")
        await hears(unstuck, "/book_room the northern room")
        await hears(unstuck, "2")
        assert office.calls == []
        await hears(unstuck, "yes")
    assert office.calls == [("North", 2, "")]


async def test_a_destructive_tool_is_confirmed_unless_the_operator_says_otherwise(redis):
    async with ToolServer() as office:
        async with using(redis, office) as unstuck:
            assert "cannot be undone" in (await unstuck.say("/wipe_laptop"))["text"]
            assert office.calls == []
            assert await hears(unstuck, "take wipe_laptop") == "Wiped."
        async with using(redis, office, confirm=False) as unstuck:
            assert await hears(unstuck, "/wipe_laptop") == "Wiped."


@pytest.mark.parametrize(
    ("kind", "skill", "question", "result"),
    [(ToolServer, "send_parcel", "parcel go?", "Sent to 3."), (Agent, "book-leave", "Which day?", "Booked 3.")],
)
async def test_a_question_reaches_the_person_and_its_answer_outlives_a_restart(redis, kind, skill, question, result):
    async with kind() as server:
        async with using(redis, server) as unstuck:
            assert question in await hears(unstuck, f"/{skill}")
        async with using(redis, server) as unstuck:
            assert await hears(unstuck, "3") == result
    assert len({call[0] for call in server.calls}) == 1


async def test_an_older_servers_question_is_answered_while_its_call_is_open(redis):
    async with OlderToolServer() as office:
        async with using(redis, office) as unstuck:
            assert "letter go?" in await hears(unstuck, "/send_letter")
            assert await hears(unstuck, "2") == "Sent to 2."
            await hears(unstuck, "/send_letter")
        async with using(redis, office) as unstuck:
            assert "no longer waiting" in await hears(unstuck, "2")
    assert len(office.calls) == 2


@pytest.mark.parametrize("fault", ["slow", "failing"])
@pytest.mark.parametrize(
    ("kind", "turns"),
    [
        (ToolServer, ["/book_room", "North", "2"]),
        (ToolServer, ["/wipe_laptop"]),
        (ToolServer, ["/send_parcel", "3"]),
        (Agent, ["/book-leave"]),
    ],
)
async def test_what_may_have_run_is_never_called_again(redis, kind, turns, fault):
    async with kind() as server, using(redis, server, confirm=False, deadline=1.5) as unstuck:
        server.gate.clear() if fault == "slow" else setattr(server, "failing", True)
        told = [await hears(unstuck, text) for text in turns][-1]
        server.gate.set()
        assert "may have run" in told or (fault == "failing" and "could not do it" in told)
        assert len(await listed(unstuck.store)) == len(server.calls) == 1


@pytest.mark.parametrize(
    ("kind", "skill", "told"), [(ToolServer, "wipe_laptop", "may have run"), (Agent, "book-leave", "day?")]
)
async def test_a_worker_that_stops_during_a_call_does_not_repeat_it(redis, monkeypatch, kind, skill, told):
    monkeypatch.setattr("unstuck.runtime.consumer.DRAIN_SECONDS", 0.3)
    async with kind() as server:
        server.gate.clear()
        async with using(redis, server, confirm=False) as unstuck:
            dispatch = (await unstuck.say(f"/{skill}"))["dispatch"]["id"]
            await eventually(lambda: server.calls)
        server.gate.set()
        async with using(redis, server, confirm=False) as unstuck:
            assert told in await answer_to(unstuck, dispatch)
    assert len(server.calls) == 1


@pytest.mark.parametrize(("kind", "skill"), [(ToolServer, "wipe_laptop"), (Agent, "book-leave")])
async def test_a_server_that_is_down_keeps_its_skills_and_is_called_once_it_is_back(redis, kind, skill):
    async with kind() as server, using(redis, server) as unstuck:
        before = await names(unstuck)
    async with using(redis, server, confirm=False) as unstuck:
        assert skill in before and await names(unstuck) == before
        dispatch = (await unstuck.say(f"/{skill}"))["dispatch"]["id"]
        await eventually(lambda: unstuck.events("DeliveryPostponed"))
        async with server:
            await answer_to(unstuck, dispatch)
    assert len(server.calls) == 1


async def test_a_list_is_refreshed(redis, monkeypatch):
    monkeypatch.setattr("unstuck_catalog.service.REFRESH_SECONDS", 0.1)
    async with ToolServer() as office, using(redis, office) as unstuck:
        office.server.remove_tool("book_room")

        async def gone():
            return "book_room" not in await names(unstuck)

        assert await eventually(gone)


async def test_a_list_is_read_page_by_page():
    async def paged(context, params):
        at = int(params.cursor or 0) if params else 0
        tool = types.Tool(name=f"tool-{at}", input_schema={"type": "object"})
        return types.ListToolsResult(tools=[tool], next_cursor=str(at + 1) if at < 2 else None)

    async with Client(Server("paged", on_list_tools=paged)) as client:
        assert [it.name for it in await tools(client)] == ["tool-0", "tool-1", "tool-2"]


async def test_forgetting_a_person_reaches_the_arguments_that_they_gave(redis):
    async with ToolServer() as office, using(redis, office) as unstuck:
        await unstuck.say("aside", author="other")
        for text in ("/book_room", "north"):
            await hears(unstuck, text, author="u1")
        await asyncio.wait_for(forget(unstuck.store, "u1"), 30)
        assert "values" not in str(await unstuck.events())
