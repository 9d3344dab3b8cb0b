"""A loopback HTTP server that answers as a test says, and remembers what it was asked."""

import inspect
from contextlib import asynccontextmanager
from types import SimpleNamespace

from starlette.applications import Starlette
from starlette.routing import Route

from unstuck.runtime.serving import listen, serving, url_of


@asynccontextmanager
async def web_server(answer):
    requests = []

    async def endpoint(request):
        await request.body()
        requests.append(request)
        response = answer(request)
        return await response if inspect.isawaitable(response) else response

    with listen("127.0.0.1", 0) as listener:
        async with serving(Starlette(routes=[Route("/{rest:path}", endpoint, methods=["GET", "POST"])]), listener):
            url = url_of(listener)
            yield SimpleNamespace(url=url, host=url.removeprefix("http://"), requests=requests)
