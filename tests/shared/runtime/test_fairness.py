import asyncio

import pytest

from unstuck.runtime.fairness import Claimant, FairQueue, claimant


async def order_of(queue, claims):
    order, gate = [], asyncio.Event()

    async def work(name, claim):
        claimant.set(Claimant(*claim))
        async with queue.turn():
            order.append(name)
            await gate.wait()

    tasks = [asyncio.create_task(work(*it)) for it in claims.items()]
    await asyncio.sleep(0)
    at_once = list(order)
    gate.set()
    await asyncio.gather(*tasks)
    return at_once, order


CLAIMS = {f"long {n}": ("a", 6400) for n in range(4)} | {"short": ("a", 40), "other key": ("b", 6400)}


async def test_another_key_and_then_a_short_turn_overtake_long_ones():
    assert (await order_of(FairQueue(2), CLAIMS))[1] == ["long 0", "long 1", "other key", "short", "long 2", "long 3"]


async def test_an_idle_key_may_start_beyond_the_capacity():
    assert (await order_of(FairQueue(2, never_idle_a_key=True), CLAIMS))[0] == ["long 0", "long 1", "other key"]


async def test_a_wait_that_is_given_up_costs_no_place():
    queue = FairQueue(1)
    async with queue.turn():
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0), queue.turn():
                pass
    assert (await order_of(queue, {"next": ("a", 0)}))[0] == ["next"]
