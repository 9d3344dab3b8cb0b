import asyncio
import json

import pytest

from tests.support.servers import eventually
from unstuck import Client, UnstuckError

BOTH = "/probe disk-full vpn-drops"
KEYS = [
    {"name": "web", "token": "w"},
    {"name": "bot", "token": "b"},
    {"name": "ops", "token": "o", "scope": "operator"},
]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


async def test_a_conversation_from_unease_to_a_skills_reply(start):
    system = await start()
    first = await system.say("uneasy about disk-full")
    assert first | {"text": ""} == {
        "turn": 0,
        "outcome": "round",
        "text": "",
        "round": {
            "turn": 1,
            "lines": [
                {
                    "situation": "It may be disk-full.",
                    "grounds": [{"turn": 0, "quote": "disk-full"}],
                    "rules_out": "it is not",
                    "skill": "disk-full",
                    "end": "you can say what is using the space",
                }
            ],
            "would_help": first["round"]["would_help"],
            "owed": None,
            "dissent": [],
            "offered_read": None,
        },
        "recognition": None,
        "dispatch": None,
    }
    taken = await system.say("take disk-full")
    [reply] = await eventually(lambda: system.turns("reply"))
    assert (reply["dispatch_id"], reply["origin"]) == (taken["dispatch"]["id"], "assistant")
    assert [turn["kind"] for turn in await system.turns()] == ["message", "round", "message", "trace", "reply"]
    assert await system.result(2) == taken


async def test_the_same_id_returns_the_first_result_and_other_text_is_a_conflict(start):
    system = await start()
    first = await system.say(BOTH, id="1")
    await system.say("take disk-full")
    assert await system.say(BOTH, id="1") == first
    assert (await system.post("other", id="1")).status_code == 409
    assert len(await system.turns("message")) == 2


async def test_opening_activation_probes_only_the_first_turn_of_a_person(start):
    system = await start(activation="opening")
    await system.say("welcome", origin="assistant")
    assert [(await system.say(text))["outcome"] for text in ("disk-full", "aside")] == ["round", "passed"]


async def test_an_attachment_becomes_evidence_and_its_key_goes(start):
    system = await start()
    result = await system.say("/probe", attachments=[{"name": "a.log", "text": "disk-full"}])
    assert result["round"]["lines"][0]["grounds"] == [{"turn": 1, "quote": "disk-full"}]
    assert await system.store.redis.keys("*attachments*") == []


async def test_what_an_injected_turn_attaches_grounds_nothing(start):
    system = await start()
    await system.say("see this", origin="injected", attachments=[{"name": "a.log", "text": "disk-full"}])
    await eventually(lambda: system.turns("evidence"))
    assert (await system.say("/probe"))["round"]["lines"] == []


BAD_BODIES = [
    (b'{"text": ', 400, "not valid JSON"),
    (b'{"text": "\xff"}', 400, "UTF-8"),
    (b"[" * 100_000, 400, "nested"),
    (b"{}", 422, "text"),
    (b"[]", 422, "body"),
    (b'{"text": " \\n"}', 422, "empty"),
    (b'{"text": 5}', 422, "string"),
    (b'{"text": "a\\ud800"}', 422, "surrogate"),
    (b'{"text": "a", "author": "\\ud800"}', 422, "surrogate"),
    (b'{"text": "a", "\\ud800": 1}', 422, "surrogate"),
    (b'{"text": "a", "context": {"k": "\\udc00"}}', 422, "surrogate"),
    (b'{"text": "a", "context": {"k": NaN}}', 422, "context"),
    (b'{"text": "a", "origin": "boss"}', 422, "origin"),
    (b'{"text": "a", "orign": "peer"}', 422, "orign"),
    ({"text": "é" * 32_769}, 413, "64 KiB"),
    ({"text": "a", "context": {"k": "x" * 4096}}, 413, "4 KiB"),
    ({"text": "a", "attachments": [{"name": "a", "text": ""}] * 11}, 413, "10 attachments"),
    ({"text": "a", "attachments": [{"name": "a", "text": "x" * (2**20 + 1)}]}, 413, "1 MiB"),
    ({"text": "x" * 33 * 2**20}, 413, "32 MiB"),
]


async def test_bad_input_is_named_and_stores_nothing(start):
    system = await start()
    await system.say("x" * 65_536, origin="peer")
    for body, status, named in BAD_BODIES:
        content = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"content-type": "application/json"}
        response = await system.http.post("/v1/conversations/c/turns", content=content, headers=headers)
        assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json"), named
        assert named in response.json()["detail"]
    assert (await system.http.post("/v1/conversations/c/turns", data={"text": "a"})).status_code == 415
    assert (await system.post("a", "no spaces")).status_code == (await system.post("a", "x" * 201)).status_code == 422
    assert len(await system.turns()) == 1


async def test_a_chat_key_sees_only_its_own_conversations(start):
    system = await start(keys=KEYS)
    await system.say(BOTH, headers=bearer("w"), author="ana")
    dispatch = (await system.say("take disk-full", headers=bearer("w"), author="ana"))["dispatch"]["id"]
    for path in ("", "/events", "/turns/0"):
        seen = [await system.http.get(f"/v1/conversations/c{path}", headers=bearer(token)) for token in "wobx"]
        assert [response.status_code for response in seen] == [200, 200, 404, 401]
    for query in ("", "?author=ana"):
        lists = [await system.http.get(f"/v1/conversations{query}", headers=bearer(token)) for token in "wob"]
        assert [len(response.json()["conversations"]) for response in lists] == [1, 1, 0]
    assert (await system.post("take vpn-drops", headers=bearer("b"))).status_code == 403
    assert (await system.http.delete("/v1/conversations/c", headers=bearer("b"))).status_code == 404
    reply = await system.http.post(f"/v1/dispatches/{dispatch}/replies", json={"text": "x"}, headers=bearer("b"))
    assert reply.status_code == 404
    assert (await system.http.get("/healthz")).status_code == 200


async def test_an_open_server_answers_only_to_loopback_names(start):
    system = await start()
    assert (await system.http.get("/v1/skills", headers={"host": "pages.example"})).status_code == 403
    assert len((await system.http.get("/v1/skills")).json()["skills"]) >= 10


async def test_lists_and_turns_are_paged(start):
    system = await start()
    await asyncio.gather(*(system.say(BOTH, f"c{n}") for n in range(7)))
    seen, query = [], {"limit": 3}
    while query.get("after", True):
        page = (await system.http.get("/v1/conversations", params=query)).json()
        seen += [each["id"] for each in page["conversations"]]
        query["after"] = page["next"]
    assert sorted(seen) == [f"c{n}" for n in range(7)]
    page = (await system.http.get("/v1/conversations/c0?after=0&limit=1")).json()
    assert [turn["kind"] for turn in page["turns"]] == ["round"]


async def test_the_event_stream_resumes_and_then_follows_live(start):
    system = await start()
    await system.say(BOTH)
    headers, ids = {"accept": "text/event-stream", "last-event-id": "3"}, []
    async with system.http.stream("GET", "/v1/conversations/c/events", headers=headers) as response:
        await system.say("take disk-full")
        async for line in response.aiter_lines():
            ids += [int(line[3:])] if line.startswith("id:") else []
            if line == "event: SkillReplied":
                break
    assert ids == [event["position"] for event in await system.events()][3:]


async def test_the_api_describes_itself(start):
    paths = (await (await start()).http.get("/openapi.json")).json()["paths"]
    assert "202" in paths["/v1/conversations/{conversation}/turns"]["post"]["responses"]


async def test_the_client_holds_a_conversation(start):
    system = await start()

    def converse():
        with Client(system.url) as client:
            client.send("..", BOTH, attachments={"a.log": "fine"})
            taken = client.send("..", "take disk-full")
            assert "df -h" in client.answer("..", taken.dispatch.id).text
            client.reply(taken.dispatch.id, "One more thing.", id="2")
            assert [turn.text for turn in client.turns("..", after=5)] == ["One more thing."]
            client.erase("..")
            with pytest.raises(UnstuckError, match="no conversation") as raised:
                client.turns("..")
            assert raised.value.status == 404

    await asyncio.to_thread(converse)
