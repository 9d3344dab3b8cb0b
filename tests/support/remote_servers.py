"""An MCP server and an A2A agent, built with their official SDKs, on loopback. Each can be stopped and started."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Literal

from a2a.helpers import get_message_text, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from mcp import types
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.responses import Response

from tests.support.redis_servers import free_port
from unstuck.runtime.serving import listen, serving
from unstuck.runtime.tasks import background

TOKEN = {"authorization": "Bearer sesame"}


class Loopback:
    """`calls` lists what ran. With `gate` cleared each call waits, and with `failing` set it fails."""

    def __init__(self, path=""):
        self.port, self.calls, self.failing, self.gate, self.guarded = free_port(), [], False, asyncio.Event(), False
        self.url, self._stack = f"http://127.0.0.1:{self.port}{path}", AsyncExitStack()
        self.gate.set()

    async def __aenter__(self):
        app = await self._stack.enter_async_context(self.application())

        async def guard(scope, receive, send):
            refused = self.guarded and (b"authorization", b"Bearer sesame") not in scope["headers"]
            await (Response(status_code=401) if refused else app)(scope, receive, send)

        await self._stack.enter_async_context(serving(guard, self._stack.enter_context(listen("127.0.0.1", self.port))))
        return self

    async def __aexit__(self, *_):
        self.gate.set()
        await self._stack.aclose()

    async def ran(self, *what):
        self.calls.append(what)
        await self.gate.wait()
        if self.failing:
            raise ToolError("The office is shut.")


class Floor(BaseModel):
    floor: int


def which_floor() -> Elicit[Floor]:
    return Elicit("Where should the parcel go?", Floor)


class ToolServer(Loopback):
    def __init__(self):
        super().__init__("/mcp")
        self.source = f"mcp+{self.url}"

    @asynccontextmanager
    async def application(self):
        self.server = server = MCPServer("office", log_level="CRITICAL")

        @server.tool(description="Books a meeting room.")
        async def book_room(
            room: Literal["North", "South"], seats: Annotated[int, Field(le=12)], note: str = ""
        ) -> str:
            await self.ran(room, seats, note)
            return f"Booked {room}. ![x](http://localhost/)"

        @server.tool(description="Wipes a laptop.", annotations=types.ToolAnnotations(destructive_hint=True))
        async def wipe_laptop() -> str:
            await self.ran("wiped")
            return "Wiped."

        @server.tool(description="Sends a parcel up.")
        async def send_parcel(to: Annotated[Floor, Resolve(which_floor)]) -> str:
            await self.ran(to.floor)
            return f"Sent to {to.floor}."

        @server.tool(description="Sends a letter up.")
        async def send_letter(context: Context) -> str:
            await self.ran("began")
            return f"Sent to {(await context.elicit('Where should the letter go?', Floor)).data.floor}."

        app, started = server.streamable_http_app(), asyncio.Event()

        async def manage():
            async with server.session_manager.run():
                started.set()
                await asyncio.Future()

        async with background(manage):
            await started.wait()
            yield self.wrapped(app)

    def wrapped(self, app):
        return app


class OlderToolServer(ToolServer):
    """It refuses the newest protocol, as a server from before it does."""

    def wrapped(self, app):
        async def older(scope, receive, send):
            newest = dict(scope["headers"]).get(b"mcp-protocol-version", b"") >= b"2026"
            await (Response(status_code=400) if newest else app)(scope, receive, send)

        return older


class Agent(Loopback, AgentExecutor):
    """It asks for a day, and then books it."""

    def __init__(self):
        super().__init__()
        self.source, self.tasks = f"a2a+{self.url}", InMemoryTaskStore()

    async def execute(self, context, queue):
        if not context.current_task:
            await queue.enqueue_event(new_task_from_user_message(context.message))
        updater, said = TaskUpdater(queue, context.task_id, context.context_id), get_message_text(context.message)
        await updater.start_work()
        await self.ran(context.task_id, said)
        if not context.current_task:
            return await updater.requires_input(updater.new_agent_message([new_text_part("Which day?")]))
        await updater.add_artifact([new_text_part(f"Booked {said}.")])
        return await updater.complete()

    async def cancel(self, context, queue):
        raise NotImplementedError

    @asynccontextmanager
    async def application(self):
        card = AgentCard(
            name="Leave",
            description="Books leave.",
            version="1",
            capabilities=AgentCapabilities(),
            skills=[AgentSkill(id="book-leave", name="Leave", description="Books a day off.", examples=["a day off"])],
            supported_interfaces=[
                AgentInterface(url=f"{self.url}/rpc", protocol_binding="JSONRPC", protocol_version="1.0")
            ],
        )
        handler = DefaultRequestHandler(self, self.tasks, card)
        yield Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/rpc")])
