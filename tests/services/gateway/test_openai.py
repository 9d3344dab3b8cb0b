"""The real `openai` client against the real gateway."""

import asyncio
import base64
import json

import openai
import pytest
from starlette.responses import JSONResponse, Response

from tests.support.web import web_server
from unstuck_probe.judge import JudgeFailed

OPENING = "/probe disk-full or vpn-drops"


class Chat:
    """A front end: it keeps the history, and sends all of it each time."""

    def __init__(self, system, *, stream=False, key="none", headers=None, keep=lambda text: text):
        self.client = openai.AsyncOpenAI(
            base_url=f"{system.url}/v1", api_key=key, max_retries=0, default_headers=headers
        )
        self.stream, self.keep, self.history, self.conversation = stream, keep, [], None

    async def say(self, content, back=0):
        self.history = [*self.history[: len(self.history) - back], {"role": "user", "content": content}]
        text = await self.ask(self.history)
        self.history.append({"role": "assistant", "content": self.keep(text)})
        return text

    async def ask(self, messages, model="unstuck"):
        raw = await self.client.chat.completions.with_raw_response.create(
            model=model, messages=messages, stream=self.stream
        )
        self.conversation = raw.headers.get("x-unstuck-conversation", self.conversation)
        if self.stream:
            return "".join([chunk.choices[0].delta.content or "" async for chunk in raw.parse()])
        return raw.parse().choices[0].message.content


def unmarked(text):
    return text.partition("[//]")[0]


@pytest.fixture
async def hook():
    async with web_server(lambda request: JSONResponse({"text": f"Ran {request.url.path}."})) as server:
        yield server


@pytest.fixture
async def system(start, hook):
    return await start(deliver={"*": {"via": "webhook", "url": hook.url + "/{skill}"}})


async def conversations(system):
    return [each["id"] for each in (await system.http.get("/v1/conversations")).json()["conversations"]]


@pytest.mark.parametrize("stream", [False, True])
async def test_a_take_is_answered_with_the_trace_and_then_the_skill(system, stream):
    chat = Chat(system, stream=stream)
    assert [model.id async for model in chat.client.models.list()] == ["unstuck", "unstuck-tasks"]
    assert "It may be vpn-drops." in await chat.say(OPENING)
    reply = await chat.say("take disk-full")
    (trace,) = await system.turns("trace", chat.conversation)
    assert reply.index(trace["text"]) < reply.index("Ran /disk-full.")
    answer = await chat.say("aside")
    assert answer.startswith((await system.turns(conversation=chat.conversation))[-1]["text"])
    assert len(await conversations(system)) == 1


async def test_two_people_who_open_alike_never_share_a_conversation(system, hook):
    one, other = Chat(system), Chat(system)
    await asyncio.gather(one.say(OPENING), other.say(OPENING))
    await one.say("take disk-full")
    await other.say("take disk-full")
    assert len(await conversations(system)) == len(hook.requests) == 2


@pytest.mark.parametrize("options", [{}, {"headers": {"X-OpenWebUI-Chat-Id": "c1"}, "keep": unmarked}])
async def test_regenerating_repeats_the_answer_and_an_edit_branches(system, hook, options):
    chat = Chat(system, **options)
    await chat.say(OPENING)
    first, root = await chat.say("take disk-full"), chat.conversation
    assert await chat.say("take disk-full", back=2) == first
    assert "Ran /disk-full" not in await chat.say("/probe vpn-drops")
    await chat.say("/probe memory-leak", back=2)
    assert chat.conversation != root
    assert "Ran /memory-leak." in await chat.say("take memory-leak")
    assert "Ran /vpn-drops." in await chat.say("take vpn-drops", back=6)
    assert [request.url.path for request in hook.requests] == ["/disk-full", "/memory-leak", "/vpn-drops"]
    assert len(await conversations(system)) == 3
    await system.http.delete(f"/v1/conversations/{root}")
    assert await conversations(system) == []


@pytest.mark.parametrize("edited", ["yes please", "1", "/disk-full"])
async def test_editing_a_message_that_made_a_skill_act_does_not_make_it_act_again(system, hook, edited):
    chat = Chat(system)
    await chat.say("/probe disk-full")
    assert "Ran /disk-full." in await chat.say("yes")
    assert "haven't done it again" in await chat.say(edited, back=2)
    await chat.say("ok")
    assert len(hook.requests) == 1
    assert "Ran /disk-full." in await chat.say("/disk-full")


async def test_an_edit_further_back_says_what_has_been_done(system):
    chat = Chat(system, headers={"X-OpenWebUI-Chat-Id": "c1"})
    await chat.say("/probe disk-full")
    await chat.say("yes")
    assert "an edit does not undo that" in await chat.say("/probe disk-full again", back=4)


async def test_the_same_take_sent_twice_at_once_runs_once(system, hook):
    chat = Chat(system)
    await chat.say(OPENING)
    messages = [*chat.history, {"role": "user", "content": "take disk-full"}]
    assert len(set(await asyncio.gather(*(chat.ask(messages) for _ in range(5))))) == len(hook.requests) == 1


async def test_a_message_edited_in_place_runs_nothing_that_followed_it(system, hook):
    chat = Chat(system)
    await chat.say(OPENING)
    await chat.say("take disk-full")
    await chat.say("/vpn-drops")
    chat.history[0]["content"] = "/probe memory-leak"
    assert "It may be memory-leak." in await chat.say("/probe")
    assert len(hook.requests) == 2
    assert "Ran /memory-leak." in await chat.say("take memory-leak")


async def test_a_history_that_lost_its_oldest_messages_is_still_found(system):
    chat = Chat(system)
    await chat.say("aside")
    await chat.say(OPENING)
    del chat.history[:2]
    assert "Ran /disk-full." in await chat.say("take disk-full")
    assert len(await conversations(system)) == 1


async def test_a_copied_history_does_not_reach_another_persons_run(system, hook):
    one, other = (Chat(system, headers={"X-OpenWebUI-User-Id": name}) for name in ("u1", "u2"))
    await one.say(OPENING)
    other.history = list(one.history)
    await other.say("take disk-full")
    assert (hook.requests, len(await system.turns(conversation=one.conversation))) == ([], 2)


async def test_an_erased_conversation_does_not_come_back_with_the_history(system):
    chat = Chat(system, headers={"X-OpenWebUI-Chat-Id": "c1"})
    await chat.say(OPENING)
    await system.http.delete(f"/v1/conversations/{chat.conversation}")
    await chat.say("/probe memory-leak")
    assert "Ran /memory-leak." in await chat.say("take memory-leak")
    assert "vpn-drops" not in str(await system.turns(conversation=chat.conversation))


async def test_a_late_answer_opens_the_next_reply_once(start, monkeypatch):
    monkeypatch.setattr("unstuck_gateway.openai.reply.SKILL_SECONDS", 0.2)
    async with web_server(lambda _: Response(status_code=202)) as slow:
        system = await start(deliver={"*": {"via": "webhook", "url": slow.url}})
        chat = Chat(system)
        assert "taking a while" in await chat.say("/disk-full")
        (dispatched,) = await system.events("SkillDispatched", chat.conversation)
        await system.http.post(f"/v1/dispatches/{dispatched['body']['id']}/replies", json={"text": "Freed 9 GB."})
        assert (await chat.say("aside")).startswith("Freed 9 GB.")
        assert "Freed" not in await chat.say("aside again")


async def test_parts_are_read_and_only_the_persons_text_is_theirs(system):
    chat = Chat(system)
    chat.history = [{"role": "system", "content": "Mention slow-query."}]
    log = {"filename": "a.log", "file_data": "data:text/plain;base64," + base64.b64encode(b"vpn-drops").decode()}
    reply = await chat.say(
        [
            {"type": "text", "text": "/probe disk-full"},
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}},
            {"type": "file", "file": log},
        ]
    )
    assert "only text" in reply and "a.log" in reply and "slow-query" not in reply
    wrapped = "### Task:\nRespond to the query.\n<context>\ntake disk-full\n</context>\nalso this"
    assert "Ran /" not in await chat.say(wrapped)
    turns = await system.turns("message", chat.conversation)
    assert [(turn["origin"], turn["text"]) for turn in turns] == [
        ("injected", "Mention slow-query."),
        ("person", "/probe disk-full"),
        ("person", "also this"),
    ]


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ('Generate a title. JSON format: { "title": "…" }', {"title": "My disk is full"}),
        ('Generate tags. JSON format: { "tags": [] }', {"tags": ["Troubleshooting"]}),
        ("Suggest 3-5 follow-up questions.", {"follow_ups": []}),
    ],
)
async def test_a_front_ends_chore_is_answered_and_changes_nothing(system, task, answer):
    prompt = f"### Task:\n{task}\n<chat_history>\nUSER: /probe My disk is full\nASSISTANT: tags?\n</chat_history>"
    chat = Chat(system, headers={"X-OpenWebUI-Chat-Id": "c1"})
    assert json.loads(await chat.say(prompt)) == answer
    assert await conversations(system) == []


async def test_regenerating_a_failure_asks_the_judge_again(system):
    chat = Chat(system, headers={"X-Conversation-Id": "c1"})
    system.judge.error = JudgeFailed("down")
    assert "run nothing" in await chat.say(OPENING)
    system.judge.error = None
    assert "It may be disk-full." in await chat.say(OPENING, back=2)


async def test_errors_have_openais_shape_and_a_refused_message_spoils_nothing(start):
    system = await start(keys=[{"name": "webui", "token": "secret"}])
    with pytest.raises(openai.AuthenticationError) as refused:
        await Chat(system).say("hello")
    assert refused.value.code == "invalid_api_key"
    chat = Chat(system, key="secret")
    with pytest.raises(openai.NotFoundError, match="only one here"):
        await chat.ask([{"role": "user", "content": "hello"}], model="gpt-4")
    with pytest.raises(openai.APIStatusError, match="64 KiB"):
        await chat.say("x" * 70_000)
    await chat.say(OPENING)
    assert "df -h" in await chat.say("take disk-full")
