"""Slack on loopback: its Web API, Socket Mode and signed events. It refuses what Slack's documentation rules out."""

import asyncio
import hashlib
import hmac
import itertools
import json
import time
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import httpx
from aiohttp import web

from tests.support.redis_servers import free_port
from tests.support.servers import eventually

SECRET, BOT = "signing-secret", "UBOT"


def fault_in(post):
    blocks = post.get("blocks", [])
    texts = [block["text"]["text"] for block in blocks]
    if len(blocks) > 50 or any(not 1 <= len(text) <= 3000 for text in texts):
        return "invalid_blocks"
    if sum(map(len, texts)) > 13_000 or len(post["text"]) > 4000:
        return "msg_blocks_too_long"
    return None


class Slack:
    def __init__(self, mode):
        self.mode, self.events_port = mode, free_port()
        self.posts, self.calls, self.refusals, self.history, self.files = [], [], [], [], {}
        self.may_post = asyncio.Event()
        self.may_post.set()
        self._socket, self._acknowledged, self._numbers = None, {}, itertools.count(1)

    def settings(self, **more):
        receiving = {"app_token": "xapp-1"} if self.mode == "socket" else {"signing_secret": SECRET}
        return {"bot_token": "xoxb-1", "api_url": f"{self.url}/api/", "port": self.events_port, **receiving, **more}

    def ts(self):
        return f"1700000000.{next(self._numbers):06d}"

    def message(self, text, channel="C1", user="U1", **more):
        kind = "im" if channel.startswith("D") else "channel"
        event = {"type": "message", "channel": channel, "channel_type": kind, "user": user, "text": text}
        return event | {"ts": self.ts()} | more

    async def say(self, text, channel="C1", **more):
        event = self.message(text, channel, **more)
        assert await self.send(event)
        return event

    async def send(self, event):
        """Whether it was acknowledged."""
        payload = {"type": "event_callback", "team_id": "T1", "event_id": f"Ev{self.ts()}", "event": event}
        return await self._deliver("events_api", payload, json.dumps(payload))

    async def command(self, text, channel, **more):
        payload = {"command": "/probe", "text": text, "channel_id": channel, "user_id": "U1", "trigger_id": self.ts()}
        assert await self._deliver("slash_commands", payload | more, urlencode(payload | more))

    async def signed(self, body, secret=SECRET, age=0):
        at = str(int(time.time()) - age)
        signature = hmac.new(secret.encode(), f"v0:{at}:{body}".encode(), hashlib.sha256).hexdigest()
        kind = "application/json" if body.startswith("{") else "application/x-www-form-urlencoded"
        headers = {"x-slack-request-timestamp": at, "x-slack-signature": f"v0={signature}", "content-type": kind}
        async with httpx.AsyncClient(trust_env=False, verify=False) as http:
            return await http.post(f"http://127.0.0.1:{self.events_port}/slack/events", content=body, headers=headers)

    async def posted(self, count):
        await eventually(lambda: len(self.posts) >= count)
        return self.posts[count - 1]

    async def _deliver(self, kind, payload, body):
        if self.mode == "events":
            return (await self.signed(body)).is_success
        envelope = self.ts()
        self._acknowledged[envelope] = asyncio.Event()
        await (await eventually(lambda: self._socket is not None and [self._socket]))[0].send_json(
            {"type": kind, "envelope_id": envelope, "payload": payload}
        )
        try:
            return await asyncio.wait_for(self._acknowledged[envelope].wait(), 5)
        except TimeoutError:
            return False

    async def link(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self._socket = socket
        async for frame in socket:
            self._acknowledged[frame.json()["envelope_id"]].set()
        self._socket = None
        return socket

    async def file(self, request):
        allowed = request.headers.get("authorization") == "Bearer xoxb-1"
        return web.Response(body=self.files[request.match_info["name"]]) if allowed else web.Response(status=302)

    async def api(self, request):
        method = request.match_info["method"]
        self.calls.append(method)
        if request.headers["authorization"] not in ("Bearer xoxb-1", "Bearer xapp-1"):
            return web.json_response({"ok": False, "error": "invalid_auth"})
        if method == "chat.postMessage":
            return await self._post(await request.json())
        if method == "conversations.replies" and self.history is None:
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429)
        answers = {
            "auth.test": {"team_id": "T1", "user_id": BOT, "bot_id": "BBOT", "url": "https://acme.slack.com/"},
            "apps.connections.open": {"url": self.url.replace("http", "ws") + "/link"},
            "conversations.replies": {"messages": self.history},
        }
        return web.json_response({"ok": True, **answers.get(method, {})})

    async def _post(self, post):
        await self.may_post.wait()
        error = self.refusals.pop(0) if self.refusals else fault_in(post)
        if error == "ratelimited":
            return web.json_response({"ok": False, "error": error}, status=429, headers={"Retry-After": "1"})
        if error == "outage":
            return web.Response(status=503, text="Down")
        if error:
            return web.json_response({"ok": False, "error": error})
        self.posts.append(post | {"ts": self.ts()})
        return web.json_response({"ok": True, "ts": self.posts[-1]["ts"], "channel": post["channel"]})


@asynccontextmanager
async def stand_in(mode):
    slack, app = Slack(mode), web.Application()
    app.add_routes(
        [web.route("*", "/api/{method}", slack.api), web.get("/link", slack.link), web.get("/files/{name}", slack.file)]
    )
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    slack.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield slack
    finally:
        await runner.cleanup()
