"""Scores how a tool's question for free text is answered: what reaches the tool, and what is held back."""

import argparse
import asyncio
import inspect
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer

from tests.services.dispatcher.remote.chatting import answer_to, hears
from tests.support.remote_servers import READ_ONLY, ToolServer, served
from tests.support.servers import System, real_redis, system
from unstuck.text.wording import Wording
from unstuck_probe.local_judge import LocalJudge

_CALLED = "The tool was called."


class OneFieldTools(ToolServer):
    """A tool for each field. It only reads, so it is called as soon as it has a value."""

    def __init__(self, fields: Iterable[str]) -> None:
        super().__init__()
        self._fields = set(fields)

    @asynccontextmanager
    async def application(self) -> AsyncIterator[Any]:
        server = MCPServer("fields", log_level="CRITICAL")
        for field in self._fields:

            def tool(**_: str) -> str:
                return _CALLED

            parameter = inspect.Parameter(field, inspect.Parameter.KEYWORD_ONLY, annotation=str)
            vars(tool)["__signature__"] = inspect.Signature([parameter])
            server.add_tool(tool, f"use_{field}", description=f"Uses a {field}.", annotations=READ_ONLY)
        async with served(server) as app:
            yield app


async def reaches_the_tool(unstuck: System, conversation: str, case: dict[str, str]) -> bool:
    await hears(unstuck, f"/use_{case['field']}", conversation)
    result = await unstuck.say(case["reply"], conversation)
    if result["dispatch"] is None:
        return False
    return _CALLED in await answer_to(unstuck, result["dispatch"]["id"], conversation)


async def score(redis: str, cases: list[dict[str, str]], *, show: bool) -> Counter[str]:
    verdicts = Counter[str]()
    tools = OneFieldTools(case["field"] for case in cases)
    async with tools, system(redis, judge=LocalJudge(Wording()), skills=[tools.source]) as unstuck:
        for number, case in enumerate(cases):
            reached = await reaches_the_tool(unstuck, f"case-{number}", case)
            if show and reached != (case["gold"] == "value"):
                print(f"{case['gold']} misread for {case['field']}: {case['reply']}")
            verdicts[f"{case['gold']} {'taken' if reached else 'held back'}"] += 1
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path("evals/values.jsonl"))
    parser.add_argument("--show", action="store_true", help="print the misses")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    with real_redis() as redis:
        print(dict(sorted(asyncio.run(score(redis, cases, show=options.show)).items())))


if __name__ == "__main__":
    main()
