"""Delivering each dispatch the way the operator set, and recording what comes back."""

from collections.abc import Mapping
from functools import partial

from unstuck.api import NewReply
from unstuck.contract.events import DispatchDelivered, DispatchFailed, SkillReplied
from unstuck.contract.moves import Deliver, Move
from unstuck.markdown import code
from unstuck.model.call import Model
from unstuck.settings import Settings
from unstuck.store.catalogs import Catalogs
from unstuck.store.dead_letters import given_up
from unstuck.store.intake import replied
from unstuck.store.log import Change, Log, Store, Write
from unstuck.store.worker import Service
from unstuck.telemetry import traceparent
from unstuck.wording import Wording
from unstuck_dispatcher.builtin import builtin_reply
from unstuck_dispatcher.envelope import cloud_event, dispatch_of


class Dispatcher(Service):
    name = "dispatcher"

    def __init__(self, store: Store, wording: Wording, settings: Settings, model: Model | None) -> None:
        super().__init__(store, wording)
        self._settings, self._model, self._catalogs = settings, model, Catalogs(store.redis)

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Deliver)
        dispatched = log.state.deliveries[move.dispatch].dispatched
        pinned, current = await self._catalogs.version(dispatched.catalog), await self._catalogs.current()
        skill = pinned.by_name.get(dispatched.skill)
        if skill is None or (current and skill.name not in current.by_name):
            return await self.commit(log, move, lambda now: self._notice(len(now.turns), move, "withdrawn"))
        delivery = self._settings.delivery(skill.name)
        via = delivery.via or ("builtin" if pinned.demo else "caller")
        if via == "builtin":
            text, judgment = await builtin_reply(self._model, skill, dispatch_of(log, move.dispatch))
            reply = partial(SkillReplied, dispatch=move.dispatch, id="first", text=text, judgment=judgment)
            return await self.commit(log, move, lambda now: Change([reply(turn=len(now.turns))]))
        writes = self._to_stream(log, move, delivery.deadline) if via == "stream" else []
        delivered = DispatchDelivered(dispatch=move.dispatch, via=via)
        return await self.commit(log, move, lambda _: Change([delivered], writes))

    async def receive(self, conversation: str, fields: Mapping[str, str]) -> None:
        """A stream skill's reply or failure, or the timer of a dispatch's deadline."""
        dispatch = fields["dispatch"]

        def decide(log: Log) -> Change | None:
            delivery = log.state.deliveries.get(dispatch)
            if delivery is None:
                return None
            if "reply" in fields:
                event = replied(log, dispatch, NewReply.model_validate_json(fields["reply"]))
                return Change([event], [self.no_timer(conversation, dispatch=dispatch)]) if event else None
            if delivery.replies or delivery.failed:
                return None
            move = Deliver(dispatch, delivery.dispatched.skill)
            if "failed" in fields:
                return given_up(self.store, log, move, fields["failed"], self.wording)
            return self._notice(len(log.state.turns), move, "late")

        await self.store.commit(conversation, decide)

    def _to_stream(self, log: Log, move: Deliver, deadline: float) -> list[Write]:
        # Erasing finds a conversation's entries by their first field.
        fields = ["conversation", log.conversation, "dispatch", move.dispatch, "traceparent", traceparent()]
        stream = self.store.partition(log.conversation).skill(move.lane)
        return [
            ("XADD", stream, ["*", *fields, "event", cloud_event(dispatch_of(log, move.dispatch))]),
            self.timer(log.conversation, deadline, dispatch=move.dispatch),
        ]

    def _notice(self, turn: int, move: Deliver, cause: str) -> Change:
        text = self.wording(f"notice.{cause}", skill=code(move.lane))
        return Change([DispatchFailed(turn=turn, dispatch=move.dispatch, text=text, cause=cause)])
