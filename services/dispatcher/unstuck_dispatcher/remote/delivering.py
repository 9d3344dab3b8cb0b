"""One attempt at a tool or an agent, and what the log is to say of it."""

import secrets
import time

from redis.exceptions import RedisError

from unstuck.contract.events import SkillCalled
from unstuck.contract.moves import Deliver
from unstuck.contract.rules.commands import named_skill
from unstuck.llm.call import Model
from unstuck.remote import cause_of, protocol
from unstuck.sdk.dispatch import Dispatch
from unstuck.settings import DeliverySettings
from unstuck.store.log.store import Change, Log, Store
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_dispatcher.remote.call import Call, CallForgotten, CallRefused, CallReply, RemoteDelivery
from unstuck_dispatcher.webhook import Undelivered


class CallTaken(Exception):
    """Another worker has called it, or the dispatch is gone."""


class Remotes:
    def __init__(self, store: Store, wording: Wording, model: Model | None) -> None:
        self.store, self.wording, self.model = store, wording, model
        self._deliveries: dict[str, RemoteDelivery] = {}

    async def close(self) -> None:
        for each in self._deliveries.values():
            await each.close()

    async def attempt(self, log: Log, move: Deliver, server: DeliverySettings, dispatch: Dispatch) -> CallReply:
        """Raises `Undelivered`, which is final from the moment at which the skill may have run."""
        delivery, attempt, skill = log.state.deliveries[move.dispatch], secrets.token_hex(8), code(move.lane)
        called, taken = delivery.called, False

        async def record(task: str | None) -> None:
            nonlocal called, taken
            event = SkillCalled(dispatch=move.dispatch, attempt=attempt, at=time.time_ns() // 10**6, task=task)

            def decide(now: Log) -> Change | None:
                found = now.state.deliveries[move.dispatch].called if move.dispatch in now.state.undelivered else event
                ours = found is None or (found.attempt == attempt and found != event)
                return Change([event]) if ours else None

            await self.store.replicated(stored := await self.store.commit(log.conversation, decide, move))
            after = stored.state.deliveries.get(move.dispatch)
            if taken := after is None or after.called != event:
                raise CallTaken
            called = event

        turns = [log.state.turns[turn] for turn in delivery.dispatched.answers]
        afresh = any(named_skill(turn, [move.lane]) for turn in turns)
        said = "\n".join(turn.text for turn in turns)
        call = Call(dispatch, server, said, None if afresh else delivery.continues, delivery.called, record)
        if not server.url:
            raise Undelivered("its delivery has no url", final=True)
        try:
            return await self._delivery(server.via or "").deliver(call)
        except CallForgotten:
            raise Undelivered(
                "its call was no longer open", True, told=self.wording("notice.forgotten", skill=skill)
            ) from None
        except CallRefused as refusal:
            told = self.wording("notice.reported", skill=skill, error=inline(str(refusal), 600) or "…")
            raise Undelivered("it answered with an error", True, told=told) from None
        except RedisError:
            raise
        except Exception as error:  # The SDKs raise groups of their own errors and their transports'.
            if taken:
                raise CallTaken from None
            failure = error if isinstance(error, Undelivered) else Undelivered(cause_of(error))
            if called is None:
                raise failure from None
            told = self.wording("notice.may_have_run", skill=skill)
            raise Undelivered(f"{failure.cause}, and it may have run", True, told=told) from None

    def _delivery(self, via: str) -> RemoteDelivery:
        if via not in self._deliveries:
            protocol(via)
            if via == "mcp":
                from unstuck_dispatcher.remote.tools import Tools

                self._deliveries[via] = Tools(self.wording, self.model)
            else:
                from unstuck_dispatcher.remote.agents import Agents

                self._deliveries[via] = Agents(self.wording)
        return self._deliveries[via]
