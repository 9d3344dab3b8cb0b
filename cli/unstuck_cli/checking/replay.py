"""Running a log's judgments through today's rules. Nothing is read, dispatched or stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from unstuck.contract import events as e
from unstuck.contract.fold import evolve, fold
from unstuck.contract.moves import Read
from unstuck.contract.rules.table import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.run import PendingRound
from unstuck.contract.state import State
from unstuck.contract.values.readings import Drawing
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import KeepLines, StartRun
from unstuck.explain.episodes import Episode, record_of
from unstuck.explain.trace import facts_of, hashed
from unstuck.text.wording import Wording
from unstuck_probe.consulting import for_reading
from unstuck_probe.judge import Judge
from unstuck_probe.outcomes import Occasion, after_reading
from unstuck_probe.rounds import JudgedRound, desk_answer, judged_round, responded
from unstuck_probe.rules_in_force import with_telling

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


@dataclass(frozen=True)
class Replay:
    compared: list[Compared]
    skipped: list[int]
    """The turns that an earlier release decided, under rules that are gone."""


async def replay(events: Sequence[e.Event], catalogs: CatalogLookup, judge: Judge | None = None) -> Replay:
    """Each turn starts from the recorded state, so one difference does not spill into the next.

    With a judge, its judgments take the place of the recorded ones. What was judged on erased words is left out.
    """
    record = record_of(events)
    erased = max((position for position, event in enumerate(events) if isinstance(event, e.WordsErased)), default=0)
    state = fold(events[:erased])
    utterances = [episode for episode in record.utterances if episode.answers[-1] >= len(state.turns)]
    skipped = [episode.answers[-1] for episode in utterances if episode.read and episode.read.earlier_rules]
    recorded = {episode.answers: episode for episode in utterances if episode.answers[-1] not in skipped}
    again: dict[tuple[int, ...], Episode] = {}
    for event in events[erased:]:
        if isinstance(event, e.TurnRead) and event.answers in recorded:
            again[event.answers] = await _read(state, event, catalogs, judge)
        elif isinstance(event, e.TurnFailed) and event.answers in again:
            again[event.answers].outcome = event
        elif isinstance(event, e.RoundShown | e.SituationRecognized | e.TurnPassed) and event.answers in again:
            await _respond(state, again[event.answers], recorded[event.answers], catalogs, judge)
        state = evolve(state, event)
    compared = []
    for answers, episode in recorded.items():
        replayed = again.get(answers) or _unjudged(episode)
        compared.append(Compared(answers[-1], facts_of(episode, state.turns), facts_of(replayed, state.turns)))
    return Replay(compared, skipped)


def _unjudged(episode: Episode) -> Episode:
    """With no reading, a turn can have been noted or have failed, and nothing else."""
    possible = isinstance(episode.outcome, e.TurnNoted | e.TurnFailed)
    return replace(episode, outcome=episode.outcome if possible else None, closed=None, dispatched=None)


async def _read(state: State, read: e.TurnRead, catalogs: CatalogLookup, judge: Judge | None) -> Episode:
    run = state.participant(read.person).run
    if judge and read.judgment:
        catalog = await catalogs(run.catalog if run else "")
        act, _ = await judge.read(for_reading(state, Read(read.person, read.answers), catalog, read.rules))
        read = read.model_copy(update={"act": act})
    utterance = Utterance.of(state, read)
    step = decide(utterance)
    episode = Episode(read.answers, read.model_copy(update={"step": step}), run.round.lines if run else ())
    for event in after_reading(Occasion(utterance, Catalog.of([]), Wording()), step):
        episode.note(event)
    return episode


async def _respond(
    state: State, episode: Episode, recorded: Episode, catalogs: CatalogLookup, judge: Judge | None
) -> None:
    """Adds the outcome of a step that needed lines, once."""
    assert episode.read
    person = state.participant(episode.read.person)
    if episode.outcome or person.pending is None or person.pending.catalog is None:
        return
    catalog = await catalogs(person.pending.catalog)
    pending = PendingRound(episode.read, person.pending.catalog, person.pending.gathered)
    state = state._replace(participants={**state.participants, episode.read.person: person._replace(pending=pending)})
    is_new_run = isinstance(pending.step, StartRun)
    judge_input = state.judge_input(episode.read.person, episode.answers, catalog, new_run=is_new_run)
    judged, telling = _as_recorded(recorded)
    if judge and not isinstance(pending.step, KeepLines):
        judged = await judged_round(judge, pending, judge_input)
    utterance = with_telling(Utterance.of(state, episode.read), telling)
    answer = desk_answer(utterance, pending, judge_input, judged)
    for event in responded(Occasion(utterance, catalog, Wording()), judge_input, judged, answer, lambda _: None):
        episode.note(event)


def _as_recorded(recorded: Episode) -> tuple[JudgedRound, tuple[str, ...]]:
    """The drawing, and those of its skills that only tell. A close that led to no lines records neither."""
    outcome = recorded.outcome
    if isinstance(outcome, e.RoundShown | e.TurnPassed):
        return JudgedRound(outcome.drawing, outcome.judgment), outcome.telling
    return JudgedRound(Drawing()), ()
