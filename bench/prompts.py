"""Calls and prompt tokens for one turn, as the catalog and the conversation grow: `python -m bench.prompts`.

The model is a server on loopback that gives valid replies. Tokens are counted with litellm's default tokenizer.
"""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

import httpx
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bench.catalogs import generated
from unstuck.runtime.serving import listen, serving, url_of
from unstuck.settings import ModelSettings, Settings
from unstuck_cli.private import throwaway
from unstuck_cli.wiring import running

SIZES = (10, 1280, 12_800)
TURNS = (5, 500)


def valid_model(prompts: list[Any], seconds: float = 0) -> Starlette:
    """Reads every turn as more detail, and draws one line on the newest turn."""

    async def complete(request: Request) -> JSONResponse:
        messages = (await request.json())["messages"]
        prompts.append(messages)
        data, reply = json.loads(messages[1]["content"]), dict[str, object](act="adds_detail")
        if "turns" in data:
            ground = {"turn": data["turns"][-1]["turn"], "quote": data["turns"][-1]["text"][-30:]}
            reply = {"lines": [{"situation": "It may be this.", "rules_out": "it is not", "grounds": [ground]}]}
        await asyncio.sleep(seconds)
        return JSONResponse({"choices": [{"message": {"role": "assistant", "content": json.dumps(reply)}}]})

    return Starlette(routes=[Route("/chat/completions", complete, methods=["POST"])])


async def measure(settings: Settings, prompts: list[Any]) -> list[str]:
    cells = []
    async with running(settings) as url, httpx.AsyncClient(base_url=str(url), timeout=90, trust_env=False) as http:
        from litellm import token_counter

        for turn in range(1, max(TURNS) + 1):
            prompts.clear()
            text = f"{'/probe ' * (turn == 1)}On day {turn} the billing export was slow again, and it timed out twice."
            (await http.post("/v1/conversations/c/turns", json={"text": text})).raise_for_status()
            if turn in TURNS:
                cells.append(f"{len(prompts)} calls, {sum(token_counter(messages=each) for each in prompts):,} tokens")
    return cells


async def main() -> None:
    prompts: list[Any] = []
    print("| Skills |", " | ".join(f"The person's turn {turn}" for turn in TURNS), "|")
    with listen("127.0.0.1", 0) as listener, tempfile.TemporaryDirectory() as folder:
        model = ModelSettings(name="openai/valid", api_base=url_of(listener), stand_in=False)
        async with serving(valid_model(prompts), listener):
            for size in SIZES:
                source = Path(folder, f"{size}.jsonl")
                source.write_text(
                    "".join(skill.model_dump_json(exclude_defaults=True) + "\n" for skill in generated(size))
                )
                with throwaway(Settings(skills=[source], model=model, port=0)) as settings:
                    print(f"| {size:,} |", " | ".join(await measure(settings, prompts)), "|", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
