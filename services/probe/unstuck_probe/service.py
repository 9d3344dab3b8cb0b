"""The probe's two moves: reading a person's turns, and responding with a round."""

import asyncio
import itertools
import logging
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from redis.exceptions import RedisError

from unstuck.contract.events import TurnFailed, TurnRead
from unstuck.contract.moves import Move, Read, Respond, may_commit
from unstuck.contract.rules.table import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Cause, Pass, Recognize, SkillCall, StartRun, Step
from unstuck.errors import Unavailable
from unstuck.runtime.service import Service
from unstuck.runtime.tasks import background
from unstuck.settings import BACKLOG, Settings
from unstuck.store.catalogs import CatalogStore
from unstuck.store.log.store import Change, Log, Store
from unstuck.store.redis.keys import NEXT_CATALOG, new_dispatch_id
from unstuck.text.wording import Wording
from unstuck_probe.consulting import Consultant
from unstuck_probe.judge import Judge, JudgeFailed
from unstuck_probe.outcomes import Occasion, after_reading
from unstuck_probe.rounds import desk_answer, judged_round, responded
from unstuck_probe.rules_in_force import telling, with_telling

logger = logging.getLogger(__name__)

LONG_ARTICLE = 120
LONG_BODY = 400
"""In words. Of a longer article, or of a longer body of any other skill, the reply is the part that answers."""


class Probe(Service):
    name = "probe"
    concurrency = 2 * BACKLOG
    """All that waits is taken in hand, so that the judge's queue decides the order and not the inbox."""

    def __init__(self, store: Store, wording: Wording, settings: Settings, judge: Judge, seed: int | None) -> None:
        """With a seed, rounds of one length are all shuffled alike, so that two runs can be compared."""
        super().__init__(store, wording)
        self._seed = seed
        self._settings = settings
        self._judge = judge
        self._catalogs = CatalogStore(store.redis)
        self._consultant = Consultant(judge, settings, self._catalogs)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with super().running(), background(self._keep_prepared):
            yield

    async def get_ready(self) -> None:
        await self._prepare()

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Read | Respond)
        try:
            if isinstance(move, Read):
                return await self._read(log, move)
            return await self._respond(log, move)
        except JudgeFailed as failure:
            logger.warning("The judge failed: %s", failure)
            return await self._fail(log, move, str(failure))

    async def _read(self, log: Log, move: Read, restarts: int | None = None) -> Log:
        if restarts is None:
            pending = log.state.participant(move.person).pending
            restarts = pending.read.restarts + 1 if pending else 0
        consulted = await self._consultant.consult(log.state, move)
        utterance = consulted.utterance
        step = decide(utterance)
        call = step.call if isinstance(step, Pass | Recognize) else None
        read = TurnRead(
            person=move.person,
            answers=move.answers,
            act=utterance.act,
            plain=utterance.plain,
            other_lines=utterance.other_lines,
            judgment=consulted.judgment,
            rules=utterance.rules,
            step=step,
            restarts=restarts,
            may_offer=self._may_offer_a_read(utterance, step),
        )
        catalog = consulted.judge_input.catalog if isinstance(step, Recognize) else consulted.current.within_reach
        occasion = Occasion(
            utterance,
            catalog,
            self._wording_for(log.state, move),
            new_dispatch_id(log.conversation),
            consulted.current.whole.version,
            await self._excerpt(call, catalog, consulted.judge_input),
        )
        committed = False

        def commit(now: Log) -> Change | None:
            nonlocal committed
            is_final = isinstance(step, Recognize) or (call is not None and not (call.fallback or call.handoff))
            committed = now.continues(log) and may_commit(
                log.state, now.state, move.person, restarts=restarts, is_final=is_final
            )
            return Change([read, *after_reading(_at(now.state, occasion), step)]) if committed else None

        after = await self.store.commit(log.conversation, commit, move)
        again = next((due for due in after.due if isinstance(due, Read) and due.lane == move.lane), None)
        if again and not committed:
            return await self._read(after, again, restarts + 1)
        return after

    async def _respond(self, log: Log, move: Respond) -> Log:
        pending = log.state.participant(move.person).pending
        assert pending and pending.catalog
        catalog = await self._catalogs.version(pending.catalog)
        is_new_run = isinstance(pending.step, StartRun)
        judge_input = log.state.judge_input(move.person, move.answers, catalog, new_run=is_new_run)
        judged = await judged_round(self._judge, pending, judge_input)
        drawn = [line.skill for line in judged.drawing.lines] if judged.drawing else []
        utterance = with_telling(Utterance.of(log.state, pending.read), telling(self._settings, drawn, catalog))
        answer = desk_answer(utterance, pending, judge_input, judged)
        call = answer.call if answer else None
        occasion = Occasion(
            utterance,
            catalog,
            self._wording_for(log.state, move),
            new_dispatch_id(log.conversation),
            catalog.version,
            await self._excerpt(call, catalog, judge_input),
        )
        return await self.commit(
            log, move, lambda now: Change(responded(_at(now, occasion), judge_input, judged, answer, self._shuffle))
        )

    async def _fail(self, log: Log, move: Read | Respond, cause: str) -> Log:
        def failed(now: State) -> Change:
            text = self.wording("notice.failed")
            return Change(
                [TurnFailed(person=move.person, answers=move.answers, turn=len(now.turns), text=text, cause=cause)]
            )

        return await self.commit(log, move, failed)

    async def _excerpt(self, call: SkillCall | None, catalog: Catalog, judge_input: JudgeInput) -> str | None:
        """The part of a long body that answers. None where the whole body is the reply, or no body is."""
        skill = catalog.by_name.get(call.skill) if call else None
        if call is None or skill is None or self._settings.via(skill.name, catalog) != "builtin":
            return None
        longest = LONG_ARTICLE if skill.article else LONG_BODY
        if len(skill.body.split(maxsplit=longest)) <= longest:
            return None
        return await self._judge.excerpt(judge_input, skill, " ".join(ground.quote for ground in call.grounds))

    def _may_offer_a_read(self, utterance: Utterance, step: Step) -> bool:
        if not (isinstance(step, StartRun) and step.cause in (Cause.UNEASE, Cause.TROUBLE)):
            return False
        return bool(self._settings.gather.roots) or utterance.state.private_to(utterance.person)

    def _shuffle(self, slots: list[int]) -> None:
        if self._seed is None:
            random.shuffle(slots)
        else:
            random.Random(self._seed).shuffle(slots)

    def _wording_for(self, state: State, move: Read | Respond) -> Wording:
        if not self._settings.local.multilingual:
            return self.wording
        from unstuck_probe.detection import language_of  # Only the probe's process pays for an encoder.

        return self.wording.in_language(language_of([turn.seen_by(move.person) for turn in state.turns[-20:]]))

    async def _prepare(self) -> None:
        with suppress(RedisError, Unavailable):
            if catalog := await self._catalogs.current():
                await self._prepare_for_all(catalog)

    async def _prepare_for_all(self, catalog: Catalog) -> None:
        for audience in self._settings.audiences:
            await self._judge.prepare(await self._catalogs.within(catalog, audience))

    async def _keep_prepared(self) -> None:
        for number in itertools.count(1):
            await asyncio.sleep(2)
            if number % 5 == 0:
                await self._prepare()
            with suppress(RedisError, Unavailable):
                if version := await self.store.redis.get(NEXT_CATALOG):
                    await self._prepare_for_all(await self._catalogs.version(version))
                    if await self.store.redis.get(NEXT_CATALOG) == version:
                        await self.store.redis.delete(NEXT_CATALOG)


def _at(state: State, occasion: Occasion) -> Occasion:
    """The occasion in a later state. Others may have written meanwhile, which moves the number of the next turn."""
    return replace(occasion, utterance=replace(occasion.utterance, state=state))
