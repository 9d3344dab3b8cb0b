"""An A2A agent as a skill: it is messaged once, and its task is followed until it answers or asks."""

import asyncio
import json
import time
from collections.abc import Iterable
from contextlib import suppress

from a2a.client import A2AClientError, Client, ClientConfig, create_client
from a2a.helpers import get_data_parts, get_text_parts, new_text_message
from a2a.types import GetTaskRequest, Message, Part, Role, SendMessageRequest, Task, TaskState

from unstuck.remote.a2a import connected
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_dispatcher.remote.call import Call, CallRefused, CallReply, from_outside
from unstuck_dispatcher.webhook import Undelivered

_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 5.0


class Agents:
    def __init__(self, wording: Wording) -> None:
        self._say = wording

    async def deliver(self, call: Call) -> CallReply:
        if call.called and not call.called.task:
            raise Undelivered("its worker stopped during the call")
        began = call.called.at / 1000 if call.called else time.time()
        async with asyncio.timeout(call.server.timeout) as limit, connected(call.server) as (http, card):
            client = await create_client(card, ClientConfig(streaming=False, polling=True, httpx_client=http))
            answer = Task(id=call.called.task) if call.called else await _sent(call, client)
            if isinstance(answer, Message):
                return self._reply(call, answer.parts)
            limit.reschedule(asyncio.get_running_loop().time() + max(1, began + call.server.deadline - time.time()))
            task = await _followed(call, client, answer)
        if task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
            continuation = json.dumps([task.id, task.context_id, _status_of(task)])
            return self._reply(call, task.status.message.parts)._replace(continuation=continuation)
        if task.status.state != TaskState.TASK_STATE_COMPLETED:
            raise CallRefused(_text(task.status.message.parts))
        return self._reply(call, [part for it in task.artifacts for part in it.parts] or task.status.message.parts)

    async def close(self) -> None:
        pass

    def _reply(self, call: Call, parts: Iterable[Part]) -> CallReply:
        return CallReply(from_outside(_text(parts)) or self._say("call.done", skill=code(call.dispatch.skill)))


async def _sent(call: Call, client: Client) -> Task | Message:
    dispatch = call.dispatch
    first = min((ground.turn for ground in dispatch.grounds), default=dispatch.turns[-1].turn + 1)
    own = set(call.their_words)
    story = "\n\n".join(turn.text for turn in dispatch.turns if turn.turn >= first and turn.text in own)
    message = new_text_message(
        (call.said if call.continues else story or call.said).removeprefix("/probe "), role=Role.ROLE_USER
    )
    message.message_id = dispatch.id
    message.metadata.update({"skill": dispatch.skill, "situation": dispatch.situation, "context": dispatch.context})
    if call.continues:
        message.task_id, message.context_id, _ = json.loads(call.continues)
    await call.record(None)
    (answer,) = [each async for each in client.send_message(SendMessageRequest(message=message))]
    if not answer.HasField("task"):
        return answer.message
    await call.record(answer.task.id)
    return answer.task


async def _followed(call: Call, client: Client, task: Task) -> Task:
    """Asking after a task does no harm, so an outage is waited out."""
    answered = json.loads(call.continues)[2] if call.continues else None
    pause = _FIRST_PAUSE
    # Just after an answer, the task can still be seen waiting on the question that it answers.
    while not task.status.state or task.status.state in _UNDER_WAY or _status_of(task) == answered:
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE)
        with suppress(A2AClientError, TimeoutError):
            task = await asyncio.wait_for(client.get_task(GetTaskRequest(id=task.id)), call.server.timeout)
    return task


def _status_of(task: Task) -> str:
    return f"{task.status.state} {task.status.message.message_id} {task.status.timestamp.ToNanoseconds()}"


def _text(parts: Iterable[Part]) -> str:
    listed = list(parts)
    data = [inline(json.dumps(it, ensure_ascii=False), 4000) for it in get_data_parts(listed)]
    return "\n\n".join(get_text_parts(listed) or data)
