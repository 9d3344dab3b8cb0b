import asyncio

import pytest

from unstuck.runtime.consumer import InboxMessage
from unstuck.runtime.lanes import Lanes


@pytest.mark.parametrize(
    ("arriving", "working"),
    [(["2-0", "9-0", "10-0"], ["10-0"]), (["3-1", "3-0"], ["3-1"]), (["2-0", "2-0"], ["2-0", "2-0"])],
)
async def test_a_pointer_is_let_go_only_for_a_newer_one(arriving, working):
    lanes, worked = Lanes(), []

    async def handle(id_):
        async with lanes.entered("lane", InboxMessage("inbox", id_, {})) as is_ours:
            worked.extend([id_] * is_ours)

    async with lanes.entered("lane", InboxMessage("inbox", "1-0", {})):
        waiting = [asyncio.create_task(handle(id_)) for id_ in arriving]
        _, left = await asyncio.wait(waiting, timeout=0.2)
        assert (worked, len(left)) == ([], len(working))
    await asyncio.gather(*waiting)
    assert (worked, lanes.is_free("lane")) == (working, True)
