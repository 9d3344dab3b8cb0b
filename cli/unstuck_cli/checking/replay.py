"""Running a log's judgments through the rules that they were decided by. Nothing is read, dispatched or stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from unstuck.contract.events import Answering, Event, RoundShown, SkillDispatched, TurnFailed, TurnRead, WordsErased
from unstuck.contract.fold import evolve, fold
from unstuck.contract.moves import Read
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.readings import Drawing
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import EDITION, Keep, Open
from unstuck.explain.episodes import Episode, OutcomeEvent, record_of
from unstuck.explain.trace import hashed, trace
from unstuck.text.wording import Wording
from unstuck_probe.desk import rules as desk
from unstuck_probe.judge import Judge
from unstuck_probe.read_move import for_reading
from unstuck_probe.render.events import after_reading
from unstuck_probe.render.renderer import RoundRenderer
from unstuck_probe.respond_move import JudgedRound, judged_round, next_round

CatalogLookup = Callable[[str], Awaitable[Catalog]]


@dataclass(frozen=True)
class Compared:
    turn: int
    recorded: dict[str, Any]
    replayed: dict[str, Any]

    @property
    def differences(self) -> dict[str, dict[str, Any]]:
        pairs = {key: (self.recorded.get(key), self.replayed.get(key)) for key in self.recorded | self.replayed}
        return {key: {"recorded": was, "replayed": now} for key, (was, now) in pairs.items() if was != now}

    def as_json(self) -> dict[str, Any]:
        hashes = {"recorded": hashed(self.recorded), "replayed": hashed(self.replayed)}
        return {"turn": self.turn, **hashes, "differences": self.differences}


async def replay(events: Sequence[Event], catalogs: CatalogLookup, judge: Judge | None = None) -> list[Compared]:
    """Each turn starts from the recorded state, so one difference does not spill into the next.

    With a judge, its judgments take the place of the recorded ones.
    """
    record, renderer, again = record_of(events), RoundRenderer(Wording()), dict[tuple[int, ...], Episode]()
    erased = max((at for at, event in enumerate(events) if isinstance(event, WordsErased)), default=0)
    state = fold(events[:erased])
    first = len(state.turns)
    for event in events[erased:]:
        if isinstance(event, Answering) and event.answers[-1] < first:
            pass  # what was judged on erased words cannot be judged again
        elif isinstance(event, TurnRead):
            again[event.answers] = await _read(state, event, catalogs, judge, renderer)
        elif isinstance(event, RoundShown) and (episode := again[event.answers]).outcome is None:
            episode.outcome = await _round(state, event, episode, catalogs, judge, renderer)
        elif isinstance(event, TurnFailed) and event.answers in again:
            again[event.answers].outcome = event
        state = evolve(state, event)
    return [
        Compared(
            each.answers[-1], trace(each, state.turns), trace(again.get(each.answers) or _unjudged(each), state.turns)
        )
        for each in record.utterances
        if each.answers[-1] >= first
    ]


def _unjudged(episode: Episode) -> Episode:
    """With no reading, a turn can have been noted or have failed, and nothing else."""
    possible = type(episode.outcome).__name__ in ("TurnNoted", "TurnFailed")
    return replace(episode, outcome=episode.outcome if possible else None, dispatched=None)


async def _read(
    state: State, read: TurnRead, catalogs: CatalogLookup, judge: Judge | None, renderer: RoundRenderer
) -> Episode:
    run, reading = state.participant(read.person).run, read.reading
    if judge and read.judgment:
        catalog = await catalogs(run.catalog if run else "")
        reading, _ = await judge.read(for_reading(state, Read(read.person, read.answers), catalog, read.rules))
    edition = EDITION if judge else read.edition
    step = desk.answer(Utterance(state, read.person, read.answers, reading, read.rules, edition)).step
    read = read.model_copy(update={"reading": reading, "step": step, "edition": edition})
    episode = Episode(read.answers, read, run.round.lines if run else ())
    for event in after_reading(state, read, renderer, "", ""):
        if isinstance(event, SkillDispatched):
            episode.dispatched = event
        elif isinstance(event, OutcomeEvent):
            episode.outcome = event
    return episode


async def _round(
    state: State,
    shown: RoundShown,
    episode: Episode,
    catalogs: CatalogLookup,
    judge: Judge | None,
    renderer: RoundRenderer,
) -> RoundShown:
    read, pending = episode.read, state.participant(shown.person).pending
    assert read and pending and pending.catalog
    judge_input = state.judge_input(
        read.person, read.answers, await catalogs(pending.catalog), new_run=isinstance(read.step, Open)
    )
    judged = JudgedRound(shown.drawing or Drawing(), shown.judgment)
    if judge and not isinstance(read.step, Keep):
        judged = await judged_round(judge, read, judge_input)
    return next_round(state, read, judge_input, judged, renderer, lambda _: None)
