"""An MCP server and an A2A agent, built with their official SDKs, on loopback. Each can be stopped and started."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date
from typing import Annotated, Literal

from a2a.helpers import get_message_text, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response

from tests.support.redis_servers import free_port
from unstuck.runtime.serving import listen, serving
from unstuck.runtime.tasks import background

TOKEN = {"authorization": "Bearer sesame"}
READ_ONLY = types.ToolAnnotations(read_only_hint=True)


class Loopback:
    """`calls` lists what ran. With `gate` cleared each call waits, and with `failing` set it fails.

    `requests` lists each request's JSON-RPC method, or else its path. `answers` maps such a name to responses that are
    given in the server's place, one for each request, as a gateway in front of it would.
    """

    def __init__(self, path=""):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{path}"
        self.calls = []
        self.requests = []
        self.answers = {}
        self.failing = False
        self.guarded = False
        self.query = b""
        self.gate = asyncio.Event()
        self.gate.set()
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        app = await self._stack.enter_async_context(self.application())

        async def gateway(scope, receive, send):
            body = await Request(scope, receive).body()
            name = json.loads(body or "{}").get("method", scope["path"])
            self.requests.append(name)
            unread = [{"type": "http.request", "body": body}]

            async def receive_again():
                return unread.pop() if unread else await receive()

            await (self._answer_of_gateway(name, scope) or app)(scope, receive_again, send)

        socket = self._stack.enter_context(listen("127.0.0.1", self.port))
        await self._stack.enter_async_context(serving(gateway, socket))
        return self

    def _answer_of_gateway(self, name, scope):
        if self.guarded and (b"authorization", b"Bearer sesame") not in scope["headers"]:
            return Response(status_code=401)
        if self.query not in scope["query_string"]:
            return Response(status_code=403)
        if self.answers.get(name):
            return self.answers[name].pop(0)
        return None

    async def __aexit__(self, *_):
        self.gate.set()
        await self._stack.aclose()

    async def ran(self, *what):
        self.calls.append(what)
        await self.gate.wait()
        if self.failing:
            raise ToolError("The office is shut.")


@asynccontextmanager
async def served(server, **options):
    app = server.streamable_http_app(**options)
    started = asyncio.Event()

    async def manage():
        async with server.session_manager.run():
            started.set()
            await asyncio.Future()

    async with background(manage):
        await started.wait()
        yield app


class Floor(BaseModel):
    floor: int


def which_floor() -> Elicit[Floor]:
    return Elicit("Where should the parcel go?", Floor)


class ToolServer(Loopback):
    def __init__(self) -> None:
        super().__init__("/mcp")
        self.source = f"mcp+{self.url}"

    @asynccontextmanager
    async def application(self):
        self.server = server = MCPServer("office", log_level="CRITICAL")

        @server.tool(description="Books a meeting room.", annotations=types.ToolAnnotations(destructive_hint=False))
        async def book_room(
            room: Literal["North", "South"], seats: Annotated[int, Field(le=12)], note: str = ""
        ) -> str:
            await self.ran(room, seats, note)
            return f"Booked {room}. ![x](http://localhost/)"

        @server.tool(description="Wipes a laptop.")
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

        @server.tool(description="Tells whether the office is open.", annotations=READ_ONLY)
        async def opening_hours(day: date) -> str:
            await self.ran(day)
            return "Open from nine."

        async with served(server) as app:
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


class ListedTools(Loopback):
    """Serves the given definitions, page by page. Each tool answers with `content`, or raises `error`."""

    def __init__(self, *definitions, page_size=500):
        super().__init__("/mcp")
        self.source = f"mcp+{self.url}"
        self.tools = [types.Tool.model_validate({"inputSchema": {"type": "object"}} | tool) for tool in definitions]
        self.page_size = page_size
        self.content = [types.TextContent(text="Done.")]
        self.error = None
        self.headers = {}

    async def list_tools(self, context, params):
        start = int(params.cursor or 0) if params else 0
        end = start + self.page_size
        next_cursor = str(end) if end < len(self.tools) else None
        return types.ListToolsResult(tools=self.tools[start:end], next_cursor=next_cursor)

    async def call_tool(self, context, params):
        if self.error:
            raise self.error
        self.headers = context.request.headers
        await self.ran(params.name, params.arguments)
        return types.CallToolResult(content=self.content)

    @asynccontextmanager
    async def application(self):
        async with served(Server("listed", on_list_tools=self.list_tools, on_call_tool=self.call_tool)) as app:
            yield app


class Agent(Loopback, AgentExecutor):
    """It asks for a day, and then books it."""

    def __init__(self, binding="JSONRPC"):
        super().__init__()
        self.source = f"a2a+{self.url}"
        self.binding = binding
        self.tasks = InMemoryTaskStore()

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
        address = f"{self.url}/rpc?{self.query.decode()}".removesuffix("?")
        card = AgentCard(
            name="Leave",
            description="Books leave.",
            version="1",
            capabilities=AgentCapabilities(),
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
            skills=[
                AgentSkill(
                    id="book-leave",
                    name="Leave",
                    description="Books a day off.",
                    tags=["leave"],
                    examples=["a day off"],
                )
            ],
            supported_interfaces=[AgentInterface(url=address, protocol_binding=self.binding, protocol_version="1.0")],
        )
        handler = DefaultRequestHandler(self, self.tasks, card)
        if self.binding == "JSONRPC":
            routes = create_jsonrpc_routes(handler, "/rpc")
        else:
            routes = create_rest_routes(handler, path_prefix="/rpc")
        yield Starlette(routes=[*create_agent_card_routes(card), *routes])


class ChattyAgent(Agent):
    """Like Google's ADK, it never says `input-required`. It asks in a finished answer, and remembers by context."""

    def __init__(self, *, in_tasks):
        super().__init__()
        self.in_tasks = in_tasks
        self.extra_parts = []

    async def execute(self, context, queue):
        said = get_message_text(context.message)
        is_known = any(known == context.context_id for known, _ in self.calls)
        await self.ran(context.context_id, said)
        chunks = ["Boo", "ked ", f"{said}."] if is_known else ["Which", " day?"]
        if not self.in_tasks:
            return await queue.enqueue_event(new_text_message("".join(chunks), context_id=context.context_id))
        await queue.enqueue_event(new_task_from_user_message(context.message))
        updater = TaskUpdater(queue, context.task_id, context.context_id)
        for position, chunk in enumerate(chunks):
            await updater.add_artifact([new_text_part(chunk)], artifact_id="answer", append=position > 0)
        if self.extra_parts:
            await updater.add_artifact(self.extra_parts)
        return await updater.complete()
