import asyncio
import json

import pytest

from unstuck.contract.events import ConversationStarted
from unstuck.errors import Erased, UnstuckError
from unstuck.sdk.requests import NewTurn
from unstuck.store.lifecycle.erase import erase
from unstuck.store.log.intake import submit
from unstuck.store.log.store import Store


@pytest.fixture
async def store(redis):
    async with Store.open(redis) as opened:
        yield opened


@pytest.fixture
def other(store):
    """A second process's view: the same Redis, and a cache of its own."""
    return Store(store.redis, len(store.partitions))


async def add(store, text, **fields):
    return (await submit(store, "c", NewTurn(text=text, **fields), ConversationStarted()))[1]


async def texts(store):
    return [turn.text for turn in (await store.load("c")).state.turns]


async def test_racing_writers_each_get_a_turn_of_their_own(store, other):
    numbers = await asyncio.gather(*(add((store, other)[n % 2], str(n)) for n in range(40)))
    assert sorted(numbers) == list(range(40))
    assert [(await texts(other))[number] for number in numbers] == [str(n) for n in range(40)]


async def test_one_id_sent_to_two_writers_is_one_turn(store, other):
    assert await asyncio.gather(add(store, "x", id="1"), add(other, "x", id="1")) == [0, 0]
    assert await texts(store) == ["x"]


async def test_a_log_longer_than_a_page_is_read_whole(store, other):
    for n in range(520):
        await add(store, str(n), origin="peer")
    assert len(await texts(other)) == 520


async def test_any_redis_client_can_read_an_event(store):
    await add(store, "héllo")
    (_, _), (stream_id, fields) = await store.redis.xrange("unstuck:{p0}:log:c")
    assert (stream_id[:2], fields["type"], fields["version"], fields["turn"]) == ("2-", "TurnReceived", "1", "0")
    assert json.loads(fields["body"])["text"] == "héllo"


async def test_an_unknown_event_is_skipped_unless_it_must_be_understood(store):
    await add(store, "a")
    later = {"type": "Later", "version": 1, "turn": 0, "at": 0, "body": "{}"}
    await store.redis.xadd("unstuck:{p0}:log:c", later, id="3-0")
    assert await add(store, "b") == 1
    await store.redis.xadd("unstuck:{p0}:log:c", later | {"required": 1}, id="5-0")
    with pytest.raises(UnstuckError, match="newer version"):
        await store.load("c")


async def test_a_store_in_a_newer_format_is_refused(store, redis):
    await store.redis.hset("unstuck:store", "format", 2)
    with pytest.raises(UnstuckError, match="format 2"):
        async with Store.open(redis):
            pass


async def test_a_retry_does_not_bring_an_erased_turn_back(store, other):
    await add(store, "secret", id="1")
    await erase(other, "c")
    with pytest.raises(Erased):
        await add(store, "secret", id="1")
    assert await add(store, "a new start") == 0
    assert await texts(other) == ["a new start"]
