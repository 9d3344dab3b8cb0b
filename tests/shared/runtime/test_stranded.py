"""Work that has lost its pointer is found and done, and work that is only slow is left alone."""

import asyncio

import pytest

from tests.support.servers import eventually
from unstuck.runtime import stranded

INBOX = "unstuck:{p0}:inbox:probe"
MARKS = "unstuck:{p0}:looked-through"
ALL_BUT_THE_PROBE = ("catalog", "gatherer", "dispatcher", "gateway")


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(stranded, "QUIET_SECONDS", 0.2)


async def without_its_pointer(start, conversations=("c",)):
    """The probe has run before, and has been away since well before the pointers were lost."""
    system = await start(services=ALL_BUT_THE_PROBE)
    await system.store.redis.hset(MARKS, "probe", 1)
    for name in conversations:
        await system.http.post(f"/v1/conversations/{name}/turns?wait=0", json={"text": "/probe disk-full"})
    assert await system.store.redis.xtrim(INBOX, 0, approximate=False) == len(conversations)
    await asyncio.sleep(3 * stranded.QUIET_SECONDS)
    return system


async def test_a_turn_whose_pointer_was_lost_is_settled(start, caplog):
    system = await without_its_pointer(start)
    await start(services=["probe"])
    assert (await system.result(0))["outcome"] == "round"
    assert caplog.text.count(f"{stranded.FOUND}: the probe, in c.") == 1


async def test_a_log_that_cannot_be_read_holds_up_no_other(start, caplog):
    system = await without_its_pointer(start, ("broken", "c"))
    await system.store.redis.xadd("unstuck:{p0}:log:broken", {"type": "FromTheFuture", "body": "{"}, "99-1")
    await start(services=["probe"])
    assert (await system.result(0))["outcome"] == "round"
    assert "broken cannot be read" in caplog.text


async def test_slow_work_is_not_woken_and_is_found_if_its_pointer_goes_later(start, caplog):
    system = await start()
    await eventually(lambda: system.store.redis.hget(MARKS, "probe"))
    system.judge.may_answer.clear()
    await system.post("/probe disk-full", wait=0)
    await asyncio.sleep(5 * stranded.QUIET_SECONDS)
    assert (await system.store.redis.xlen(INBOX), stranded.FOUND in caplog.text) == (1, False)
    await system.store.redis.xtrim(INBOX, 0, approximate=False)
    await eventually(lambda: stranded.FOUND in caplog.text)
    system.judge.may_answer.set()
    assert (await system.result(0))["outcome"] == "round"
    assert len(await system.turns("round")) == 1
