import base64
import json
from contextlib import asynccontextmanager

import pytest
from standardwebhooks.webhooks import Webhook
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.support.servers import eventually
from unstuck.runtime.dead_letters import listed, retry
from unstuck.runtime.serving import listen, serving, url_of

OLD, NEW = ("whsec_" + base64.b64encode(size * b"k").decode() for size in (8, 24))
pytestmark = pytest.mark.usefixtures("quick_retries")


@asynccontextmanager
async def platform(statuses):
    """It answers with `statuses` first, and then takes everything."""
    got = []

    async def hook(request):
        if statuses:
            return Response(status_code=statuses.pop(0))
        body = await request.body()
        for secret in (OLD, NEW):
            Webhook(secret).verify(body, dict(request.headers))
        got.append(json.loads(body))
        return Response()

    with listen("127.0.0.1", 0) as listener:
        async with serving(Starlette(routes=[Route("/", hook, methods=["POST"])]), listener):
            keys = [{"name": "a", "token": "a", "notify": {"url": url_of(listener), "secret": [OLD, NEW]}}]
            yield [*keys, {"name": "b", "token": "b"}], got


async def test_each_turn_said_back_arrives_signed_and_in_order_through_failures(start, caplog):
    async with platform([503, 500]) as (keys, got):
        system = await start(keys=keys)
        await system.say("/probe disk-full", "theirs", headers={"authorization": "Bearer b"})
        system.http.headers["authorization"] = "Bearer a"
        await system.say("/probe disk-full", attachments=[{"name": "log", "text": "x"}])
        await system.say("take disk-full")
        await eventually(lambda: len(got) == 3)
        said_back = [it for it in await system.turns() if it["kind"] not in ("message", "evidence")]
    assert [it["data"] for it in got] == [it | {"conversation": "c"} for it in said_back]
    assert len({it["id"] for it in got}) == 3 and "under 24 bytes" in caplog.text


async def test_one_that_is_given_up_on_is_a_dead_letter_and_holds_up_no_other(start):
    async with platform([410]) as (keys, got):
        system = await start(keys=keys)
        system.http.headers["authorization"] = "Bearer a"
        for _ in range(2):
            await system.say("/probe disk-full")
        await eventually(lambda: got)
        (letter,) = await listed(system.store)
        assert await retry(system.store, letter)
        await eventually(lambda: len(got) == 2)
    assert [it["data"]["turn"] for it in got] == [3, 1]
