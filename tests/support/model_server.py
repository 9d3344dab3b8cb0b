"""An OpenAI-compatible server on loopback, which stands in for a hosted model and answers as a test says."""

import asyncio
import json
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from unstuck.runtime.serving import listen, serving, url_of


def line(quote="Saves fail", turn=0, **changes):
    fields = {"situation": "Your drive sounds full.", "rules_out": "df shows free space", "skill": "disk-full"}
    return fields | {"grounds": [{"turn": turn, "quote": quote}], "end": None} | changes


def error(status, message="no", **headers):
    return JSONResponse({"error": {"message": message, "type": "error"}}, status, headers)


def dripping():
    async def for_ever():
        while True:
            yield " "
            await asyncio.sleep(0.05)

    return StreamingResponse(for_ever(), media_type="application/json")


class ModelServer:
    """Set `replies` to text, an object, a response or a function of the request. The last one repeats."""

    def __init__(self, url):
        self.url, self.requests, self.replies = url, [], [""]
        self.in_flight = self.most_in_flight = 0
        self.prompt_tokens, self.finish_reason = 100, "stop"

    def settings(self, **changes):
        return {"name": "openai/stand-in", "api_base": f"{self.url}/v1"} | changes

    def data(self, index=-1):
        return json.loads(self.requests[index]["messages"][1]["content"])

    async def complete(self, request):
        self.requests.append(body := await request.json())
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        if callable(reply) and not isinstance(reply, Response):
            reply = reply(body)
        reply = await reply if asyncio.iscoroutine(reply) else reply
        self.in_flight -= 1
        if isinstance(reply, Response):
            return reply
        message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
        choice = {"index": 0, "message": message, "finish_reason": self.finish_reason}
        usage = {"prompt_tokens": self.prompt_tokens, "completion_tokens": 20, "total_tokens": self.prompt_tokens + 20}
        return JSONResponse(
            {"id": "1", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}
        )


@asynccontextmanager
async def model_server():
    with listen("127.0.0.1", 0) as listener:
        server = ModelServer(url_of(listener))
        async with serving(
            Starlette(routes=[Route("/v1/chat/completions", server.complete, methods=["POST"])]), listener
        ):
            yield server
