"""The probe's two moves: reading a person's turns, and responding with a round."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from redis.exceptions import RedisError

from unstuck.contract.events import TurnFailed, TurnRead
from unstuck.contract.moves import Move, Read, Respond, may_commit
from unstuck.contract.rules.commands import command, invokes_probe, named_skill
from unstuck.contract.rules.decide import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.readings import Judgment, TurnReading
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import EDITION, Keep, Open, Recognize, Rules
from unstuck.contract.values.turns import Origin
from unstuck.errors import Unavailable
from unstuck.runtime.service import Service
from unstuck.runtime.tasks import background
from unstuck.settings import Settings
from unstuck.store.catalogs import CatalogStore
from unstuck.store.log.store import Change, Log, Store
from unstuck.store.redis.keys import NEXT_CATALOG, new_dispatch_id
from unstuck.text.wording import Wording
from unstuck_probe.judge import Judge, JudgeFailed
from unstuck_probe.render.events import after_reading, confirming_round, drawn_round, kept_round
from unstuck_probe.render.renderer import RoundRenderer

logger = logging.getLogger(__name__)

_NO_SKILLS = Catalog.of([])


class Probe(Service):
    name = "probe"

    def __init__(self, store: Store, wording: Wording, settings: Settings, judge: Judge, seed: int | None) -> None:
        """With a seed, rounds of one length are all shuffled alike, so that two runs can be compared."""
        super().__init__(store, wording)
        self._shuffle: Callable[[list[int]], None] = (
            random.shuffle if seed is None else lambda slots: random.Random(seed).shuffle(slots)
        )
        self._settings, self._judge = settings, judge
        self._renderer, self._catalogs = RoundRenderer(wording), CatalogStore(store.redis)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._prepare()
        async with super().running(), background(self._keep_prepared()):
            yield

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Read | Respond)
        try:
            return await (self._read(log, move) if isinstance(move, Read) else self._respond(log, move))
        except JudgeFailed as failure:
            logger.warning("The judge failed: %s", failure)
            failed = partial(TurnFailed, text=self.wording("notice.failed"), cause=str(failure))
            return await self.commit(
                log, move, lambda now: Change([failed(person=move.person, answers=move.answers, turn=len(now.turns))])
            )

    async def _read(self, log: Log, move: Read, restarts: int | None = None) -> Log:
        before = log.state.participant(move.person)
        if restarts is None:
            restarts = before.pending.read.restarts + 1 if before.pending else 0
        reading, judgment, rules, current = await self._judged(log.state, move)
        committed = False

        def commit(now: Log) -> Change | None:
            nonlocal committed
            committed = False
            if not now.continues(log):
                return None
            step = decide(Utterance(now.state, move.person, move.answers, reading, rules))
            if not may_commit(
                before, now.state.participant(move.person), restarts=restarts, closes=isinstance(step, Recognize)
            ):
                return None
            committed = True
            read = TurnRead(
                person=move.person,
                answers=move.answers,
                reading=reading,
                judgment=judgment,
                rules=rules,
                edition=EDITION,
                step=step,
                restarts=restarts,
                may_offer=isinstance(step, Open)
                and (bool(self._settings.gather.roots) or now.state.private_to(move.person)),
            )
            return Change(after_reading(now.state, read, self._renderer, new_dispatch_id(now.conversation), current))

        after = await self.store.commit(log.conversation, commit, move)
        again = next((each for each in after.due if isinstance(each, Read) and each.lane == move.lane), None)
        return await self._read(after, again, restarts + 1) if again and not committed else after

    async def _judged(self, state: State, move: Read) -> tuple[TurnReading, Judgment | None, Rules, str]:
        """The reading, who made it, the rules that bear on it, and the catalog that a passed turn would go by."""
        turns, run = [state.turns[turn] for turn in move.answers], state.participant(move.person).run
        if invokes_probe(turns) or self._opens(state, move):
            judge_input = state.judge_input(move.person, move.answers, _NO_SKILLS, new_run=True)
            return await self._judge.read_invocation(judge_input), None, Rules(), ""
        current = await self._current_catalog()
        shown = [line.skill for line in run.round.lines if line.skill] if run else []
        names = [
            named_skill(turn, shown) or named_skill(turn, current.candidates) if command(turn) else None
            for turn in turns
        ]
        named, fallback = next(filter(None, reversed(names)), None), self._settings.fallback
        within_reach = dict.fromkeys(filter(None, (*shown, named, fallback)))
        catalog = await self._catalogs.version(run.catalog) if run else current
        rules = Rules(
            named=named,
            confirm=tuple(skill for skill in within_reach if self._settings.delivery(skill).confirm),
            fallback=fallback,
            withdrawn=tuple(
                it for it in shown if it not in catalog.by_name or current.has_withdrawn(catalog.by_name[it])
            ),
        )
        if names[-1]:
            return TurnReading(), None, rules, current.version
        return *await self._judge.read(state.judge_input(move.person, move.answers, catalog)), rules, current.version

    def _opens(self, state: State, move: Read) -> bool:
        if self._settings.activation != "opening":
            return False
        first = next(turn for turn in state.turns if turn.origin is Origin.PERSON)
        return first.turn in move.answers

    async def _respond(self, log: Log, move: Respond) -> Log:
        pending = log.state.participant(move.person).pending
        assert pending and pending.catalog
        read, catalog = pending.read, await self._catalogs.version(pending.catalog)
        judge_input = log.state.judge_input(move.person, move.answers, catalog, new_run=isinstance(read.step, Open))
        if isinstance(read.step, Open) and read.step.skill is not None:
            return await self.commit(
                log, move, lambda now: Change([confirming_round(now, read, judge_input, self._renderer)])
            )
        if isinstance(read.step, Keep):
            answer = await self._judge.answer(judge_input) if read.reading.asks_about else None
            return await self.commit(
                log, move, lambda now: Change([kept_round(now, read, judge_input, self._renderer, answer)])
            )
        drawn = await self._judge.draw(judge_input)
        return await self.commit(
            log, move, lambda now: Change([drawn_round(now, read, judge_input, drawn, self._renderer, self._shuffle)])
        )

    async def _current_catalog(self) -> Catalog:
        while (catalog := await self._catalogs.current()) is None:  # noqa: ASYNC110 - another process publishes it
            await asyncio.sleep(0.2)
        return catalog

    async def _prepare(self) -> None:
        with suppress(RedisError, Unavailable):
            if catalog := await self._catalogs.current():
                await self._judge.prepare(catalog)

    async def _keep_prepared(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self._prepare()
            with suppress(RedisError, Unavailable):
                if version := await self.store.redis.get(NEXT_CATALOG):
                    await self._judge.prepare(await self._catalogs.version(version))
                    if await self.store.redis.get(NEXT_CATALOG) == version:
                        await self.store.redis.delete(NEXT_CATALOG)
