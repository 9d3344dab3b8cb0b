"""`/v1/chat/completions` and `/v1/models`."""

import json
import secrets
import time
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from redis.exceptions import RedisError
from sse_starlette import EventSourceResponse

from unstuck.contract.values.turns import Origin
from unstuck.errors import NotFound, UnstuckError
from unstuck.store.redis.keys import digest
from unstuck.text.markdown import code
from unstuck_gateway.access import Guarded, caller_of
from unstuck_gateway.events import KEEP_ALIVE_SECONDS
from unstuck_gateway.openai.chores import chore, is_chore
from unstuck_gateway.openai.history import Sender, take_in, turn_of
from unstuck_gateway.openai.messages import Completion, history_of
from unstuck_gateway.openai.regeneration import reply_to_repeat, without_buttons
from unstuck_gateway.openai.reply import pieces
from unstuck_gateway.problems import explained, openai_error

router = APIRouter(prefix="/v1", route_class=Guarded)

MODEL, TASK_MODEL = "unstuck", "unstuck-tasks"
_MODELS = {name: {"id": name, "object": "model", "created": 0, "owned_by": "unstuck"} for name in (MODEL, TASK_MODEL)}
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_CHAT_HEADERS = ("x-openwebui-chat-id", "x-conversation-id")
_USER_HEADERS = ("x-openwebui-user-id", "x-user-id")
_MESSAGE_HEADERS = ("x-user-message-id",)


@router.get("/models")
async def list_models() -> dict[str, Any]:
    return {"object": "list", "data": list(_MODELS.values())}


@router.get("/models/{model}")
async def get_model(model: str) -> dict[str, Any]:
    if model not in _MODELS:
        raise NotFound(f"There is no such model. The only one here to chat with is `{MODEL}`.")
    return _MODELS[model]


@router.post("/chat/completions")
async def complete(request: Request, asked: Completion) -> Response:
    """Add the history's last message as a turn, and answer with its round, or its trace and the skill's reply."""
    if asked.model == TASK_MODEL or is_chore(asked.messages):
        return await _response(asked, _only(chore(asked.messages)), {})
    await get_model(asked.model)
    caller, history = caller_of(request), history_of(asked.messages)
    message = digest(given)[:12] if (given := _header(request, _MESSAGE_HEADERS)) else None
    if (reply := reply_to_repeat(history, message)) and reply.mark:
        headers = {"x-unstuck-conversation": reply.mark.conversation}
        return await _response(asked, _only(f"{reply.text}\n\n{reply.mark}"), headers)
    history = without_buttons(history)
    theirs = [position for position, said in enumerate(history) if said.origin is Origin.PERSON]
    if not theirs:
        raise UnstuckError("`messages` holds no message with the role `user`.")
    last = history[theirs[-1]]
    preface = [caller.backend.wording("notice.no_images")] if last.left_out else []
    if last.left_out and not last.text:
        return await _response(asked, _only(preface[0]), {})
    if last.missed:
        preface.append(caller.backend.wording("notice.missed", files=", ".join(f"`{code(it)}`" for it in last.missed)))
    turn_of(last)
    sender = Sender(caller.name, _header(request, _USER_HEADERS) or asked.user or None, _header(request, _CHAT_HEADERS))
    instructions = [said for said in history[theirs[-1] :] if said.origin is Origin.INJECTED]
    place = await take_in(
        caller.backend.store, sender, [*instructions, *history[: theirs[-1] + 1]], caller.backend.settings.notified
    )
    headers = {"x-unstuck-conversation": place.log.conversation}
    return await _response(asked, pieces(caller.backend, place, preface, message), headers)


def _header(request: Request, names: tuple[str, ...]) -> str | None:
    """Without what front ends send for a chat that has no id yet: many chats would share it."""
    values = (request.headers.get(name, "").strip()[:256] for name in names)
    return next((each for each in values if each not in ("", "local", "new", "null") and "{{" not in each), None)


async def _only(text: str) -> AsyncIterator[str]:
    yield text


async def _response(asked: Completion, parts: AsyncIterator[str], headers: dict[str, str]) -> Response:
    model = TASK_MODEL if asked.model == TASK_MODEL else MODEL
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}
    if asked.stream:
        chunks = _chunks(head | {"object": "chat.completion.chunk"}, parts, asked.stream_options or {})
        return EventSourceResponse(chunks, headers=headers, ping=KEEP_ALIVE_SECONDS, sep="\n")
    message = {"role": "assistant", "content": "\n\n".join([part async for part in parts])}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return JSONResponse(head | {"object": "chat.completion", "choices": [choice], "usage": _USAGE}, headers=headers)


async def _chunks(head: dict[str, object], parts: AsyncIterator[str], options: dict[str, Any]) -> AsyncIterator[str]:
    def chunk(delta: dict[str, str], finish: str | None = None) -> str:
        return json.dumps(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant", "content": ""})
    gap = ""
    try:
        async for part in parts:
            yield chunk({"content": gap + part})
            gap = "\n\n"
    except (UnstuckError, RedisError) as error:
        yield json.dumps(openai_error(*explained(error)))
        return
    yield chunk({}, "stop")
    if options.get("include_usage"):
        yield json.dumps(head | {"choices": [], "usage": _USAGE})
    yield "[DONE]"
