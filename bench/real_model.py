"""Runs conversation tests on the configured model, and checks every round and close in the logs independently.

python -m bench.real_model unstuck.toml tests/conversations/helpdesk.yaml
"""

import asyncio
import statistics
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from unstuck.contract.events import Event, RoundShown, SituationRecognized, TurnRead
from unstuck.contract.fold import fold
from unstuck.contract.values.rounds import Round
from unstuck.contract.values.turns import Turn
from unstuck.settings import Settings, load_settings
from unstuck.store.log.entries import events_of
from unstuck_cli.checking.conversations import run_one
from unstuck_cli.checking.script import ScriptedConversation, read_script
from unstuck_cli.private import private_backend, throwaway
from unstuck_cli.wiring import open_store, read_catalog


def main(config: Path, tests: Path) -> None:
    script = read_script(tests)
    settings = load_settings(config, skills=script.skills)
    skills, counts, seconds = set(read_catalog(settings).candidates), Counter[str](), []
    with throwaway(settings) as isolated, private_backend(isolated) as client:
        for number, conversation in enumerate(script.conversations):
            verdict = run_one(client, conversation, f"c{number}")
            print(f"FAIL {verdict.name}: {verdict.failure}" if verdict.failure else f"ok   {verdict.name}", flush=True)
            counts.update(conversations=1, passed=not verdict.failure)
            events = asyncio.run(_events(isolated, f"c{number}"))
            turns = fold(events).turns
            for event in events:
                if isinstance(event, TurnRead | RoundShown) and event.judgment:
                    counts.update(judgments=1, stood_in=bool(event.judgment.stands_in_for))
                    seconds.append(event.judgment.seconds)
                if isinstance(event, RoundShown):
                    counts.update(rounds=1, lines_dropped=len(event.dropped))
                    counts.update(rounds_breaking_the_contract=not _sound(event.round, turns, skills))
                if isinstance(event, SituationRecognized) and event.recognition.run == "dispatched":
                    counts.update(runs=1, runs_not_asked_for=not _expected(conversation, turns[: event.turn]))
    print({name: int(count) for name, count in counts.items()}, f"median judgment {statistics.median(seconds):.0f} s")


async def _events(settings: Settings, conversation: str) -> list[Event]:
    async with open_store(settings) as store:
        return events_of(await store.whole(conversation))


def _sound(shown: Round, turns: Sequence[Turn], skills: set[str]) -> bool:
    grounds = [(ground, turns[ground.turn]) for line in shown.lines for ground in line.grounds]
    return (
        len({line.situation for line in shown.lines}) == len(shown.lines) <= 4
        and all(line.grounds and line.rules_out.strip() and line.skill in {None, *skills} for line in shown.lines)
        and all(it.quote in turn.text and turn.origin in ("person", "peer", "external") for it, turn in grounds)
    )


def _expected(conversation: ScriptedConversation, before: Sequence[Turn]) -> bool:
    expect = conversation.turns[sum(turn.kind == "message" for turn in before) - 1].expect
    return expect.takes is not None and expect.run != "declined"


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
