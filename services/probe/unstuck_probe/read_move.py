"""All that a decision about a person's turns needs from outside the log: a judge's reading, and the rules."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from unstuck.contract.moves import Read
from unstuck.contract.rules.checks import check
from unstuck.contract.rules.commands import command, invokes_probe, named_skill
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.desk import DeskRules
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding
from unstuck.contract.values.readings import Judgment, TurnReading
from unstuck.contract.values.rounds import MAX_LINES, Round
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Rules
from unstuck.contract.values.turns import Kind, Origin
from unstuck.settings import Settings
from unstuck.store.catalogs import CatalogStore, is_on
from unstuck_probe.desk.rules import needs_a_match, standing_offer, with_a_person
from unstuck_probe.judge import Judge

_NO_SKILLS = Catalog.of([])


class CurrentCatalog(NamedTuple):
    whole: Catalog
    """The one that a passed turn is delivered by."""
    within_reach: Catalog
    """Its skills that are on, and in this conversation's audience."""
    handoff: str | None


class ReadTurn(NamedTuple):
    reading: TurnReading
    judgment: Judgment | None
    rules: Rules
    catalog: CurrentCatalog


class ReadMove:
    def __init__(self, judge: Judge, settings: Settings, catalogs: CatalogStore) -> None:
        self._judge, self._settings, self._catalogs = judge, settings, catalogs

    async def consult(self, state: State, move: Read) -> ReadTurn:
        turns, run = [state.turns[turn] for turn in move.answers], state.participant(move.person).run
        if invokes_probe(turns):
            return await self._invocation(state, move)
        catalogs = await self._current(state)
        current = catalogs.within_reach
        shown = [line.skill for line in run.round.lines if line.skill] if run else []
        names = [
            named_skill(turn, shown) or named_skill(turn, current.candidates) if command(turn) else None
            for turn in turns
        ]
        named = next(filter(None, reversed(names)), None)
        if named is None and self._is_the_opening(state, move):
            return await self._invocation(state, move)
        catalog = await self._catalogs.version(run.catalog) if run else current
        rules = self._rules(state, move, catalogs, named, shown, catalog)
        if names[-1]:
            return ReadTurn(TurnReading(), None, rules, catalogs)
        reading, judgment = await self._judge.read(for_reading(state, move, catalog, rules))
        if rules.desk and needs_a_match(Utterance(state, move.person, move.answers, reading, rules)):
            desk = rules.desk.model_copy(update={"fitting": await self._fitting(state, move, current)})
            rules = rules.model_copy(update={"desk": desk})
        return ReadTurn(reading, judgment, rules, catalogs)

    async def _invocation(self, state: State, move: Read) -> ReadTurn:
        judge_input = state.judge_input(move.person, move.answers, _NO_SKILLS, new_run=True)
        reading = await self._judge.read_invocation(judge_input)
        # Most invocations give the desk nothing to do, and are spared a look at the catalog.
        if not (reading.intent or reading.self_harm or self._settings.handoff or self._is_always(state, move)):
            return ReadTurn(reading, None, Rules(), CurrentCatalog(_NO_SKILLS, _NO_SKILLS, None))
        catalogs = await self._current(state)
        return ReadTurn(reading, None, self._rules(state, move, catalogs, None, [], catalogs.within_reach), catalogs)

    def _rules(
        self, state: State, move: Read, catalogs: CurrentCatalog, named: str | None, shown: list[str], pinned: Catalog
    ) -> Rules:
        settings, always, (whole, current, handoff) = self._settings, self._is_always(state, move), catalogs
        offered, asking = standing_offer(state, move.person, move.answers), state.participant(move.person).asking
        fallback = settings.fallback if settings.fallback in current.by_name else None
        runnable = dict.fromkeys(filter(None, (*shown, named, fallback, handoff, offered)))
        changed = pinned.candidates.values() if pinned.version != current.version else ()
        gone = [it.name for it in changed if current.has_withdrawn(it)]
        gone += [it for it in (*shown, asking) if it and it not in current.by_name]
        gone += [offered] if offered and offered not in current.candidates else []
        return Rules(
            named=named,
            confirm=tuple(it for it in runnable if settings.delivery(it, whole.by_name.get(it)).confirm),
            fallback=fallback,
            withdrawn=tuple(skill for skill in dict.fromkeys(gone) if skill != handoff),
            desk=DeskRules(always=always, handoff=handoff, offers=always or settings.handoff is not None),
        )

    def _is_always(self, state: State, move: Read) -> bool:
        return self._settings.is_always(addressed=any(state.received[turn].addressed for turn in move.answers))

    def _is_the_opening(self, state: State, move: Read) -> bool:
        if self._settings.activation != "opening":
            return False
        return next(turn for turn in state.turns if turn.origin is Origin.PERSON).turn in move.answers

    async def _fitting(self, state: State, move: Read, catalog: Catalog) -> str | None:
        """The skill that these turns' own words plainly call for."""
        alone = state.judge_input(move.person, move.answers, catalog, new_run=True)
        alone = replace(alone, since=move.answers[0], only_since=True, set_aside=())
        drawing, _ = await self._judge.draw(alone)
        return None if drawing.weak else next((line.skill for line in check(drawing, alone)[0] if line.skill), None)

    async def _current(self, state: State) -> CurrentCatalog:
        while (whole := await self._catalogs.current()) is None:  # noqa: ASYNC110 - another process publishes it
            await asyncio.sleep(0.2)
        within_reach = await self._catalogs.within(whole, self._settings.audience(state.started))
        # A person can be fetched from every audience, unless that skill is switched off.
        handoff = self._settings.handoff_in(whole)
        if handoff and handoff in whole.by_name and handoff not in within_reach.by_name:
            handoff = handoff if is_on(whole.by_name[handoff], await self._catalogs.switches()) else None
        return CurrentCatalog(whole, within_reach, handoff)


def for_reading(state: State, move: Read, catalog: Catalog, rules: Rules) -> JudgeInput:
    """What the judge sees, with whatever else the turn may be an answer to: an offer, a skill, or lines put off."""
    judge_input, person = state.judge_input(move.person, move.answers, catalog), state.participant(move.person)
    desk = rules.desk or DeskRules()
    if offered := standing_offer(state, move.person, move.answers):
        sentence = "You may want to be passed to a person." if offered == desk.handoff else f"You may need {offered}."
        return replace(judge_input, offered=sentence)
    if person.asking and not with_a_person(state, move.person, desk.handoff):
        replies = (turn for turn in reversed(state.turns) if (turn.kind, turn.author) == (Kind.REPLY, person.asking))
        return replace(judge_input, asking=next(replies, None))
    if desk.always and person.put_off and not (person.run or person.asking):
        again = Round(turn=move.answers[0] - 1, lines=person.put_off[:MAX_LINES])
        return replace(judge_input, round=again, standing=RoundStanding.DIGRESSED)
    return judge_input
