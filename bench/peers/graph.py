"""The same flow in LangGraph, on its SQLite checkpointer: python -m bench.peers.graph PORT DATABASE [SKILLS].

With SKILLS, semantic-router is its judge: one call to draw a line from a turn, and one to read a reply.
"""

import asyncio
import operator
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypedDict

import uvicorn
from fastapi import FastAPI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from bench.peers.router import router_for

ROUTER = router_for(sys.argv[3]) if sys.argv[3:] else None
SKILLS = ("disk-full", "vpn-drops")


class GraphState(TypedDict, total=False):
    said: Annotated[list[str], operator.add]
    lines: list[dict[str, str]]
    reply: str


class PeerTurn(BaseModel):
    text: str


async def routed(text: str) -> str:
    assert ROUTER
    return str((await asyncio.to_thread(ROUTER, text)).name)


async def draw(state: GraphState) -> GraphState:
    named = [skill for skill in SKILLS if any(skill in text for text in state["said"])]
    if ROUTER:
        named = [*(line["skill"] for line in state.get("lines", ())), await routed(state["said"][-1])]
    return {"lines": [{"situation": f"It may be {skill}.", "quote": skill, "skill": skill} for skill in named]}


async def ask(state: GraphState) -> GraphState:
    return {"said": [interrupt(state["lines"])]}


async def after_asking(state: GraphState) -> str:
    if ROUTER:  # A router cannot tell a take from more detail, so the flow's own words do, which costs nothing.
        return "run" if state["said"][-1].startswith("It's") and await routed(state["said"][-1]) else "draw"
    return "run" if any(state["said"][-1] == f"take {line['skill']}" for line in state["lines"]) else "draw"


async def run(state: GraphState) -> GraphState:
    return {"reply": f"Ran {state['said'][-1].removeprefix('take ')}."}


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    builder = StateGraph(GraphState)
    for node in (draw, ask, run):
        builder.add_node(node)
    builder.add_edge(START, "draw").add_edge("draw", "ask").add_edge("run", END)
    builder.add_conditional_edges("ask", after_asking, ["run", "draw"])
    async with AsyncSqliteSaver.from_conn_string(sys.argv[2]) as saver:
        app.state.graph = builder.compile(checkpointer=saver)
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/v1/conversations/{conversation}/turns")
async def add_turn(conversation: str, turn: PeerTurn) -> dict[str, Any]:
    given = {"said": [turn.text]} if turn.text.startswith("/probe") else Command(resume=turn.text)
    state = await app.state.graph.ainvoke(given, {"configurable": {"thread_id": conversation}})
    return {"outcome": "round" if "__interrupt__" in state else "recognized", "lines": state["lines"]}


@app.get("/readyz")
async def ready() -> None:
    pass


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning", timeout_keep_alive=75)
