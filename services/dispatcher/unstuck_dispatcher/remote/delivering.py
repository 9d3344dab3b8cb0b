"""One attempt at a tool or an agent, and what the log and the person are to be told of it."""

import secrets
import time

from redis.exceptions import RedisError
from tenacity import AsyncRetrying, retry_if_exception, stop_before_delay, wait_exponential_jitter

from unstuck.contract.events import SkillCalled
from unstuck.contract.moves import Deliver
from unstuck.contract.rules.commands import command, named_skill
from unstuck.contract.state import Delivery, State
from unstuck.contract.values.skills import SkillEntry, label_of
from unstuck.contract.values.turns import Kind, Origin, Turn
from unstuck.llm.call import Model
from unstuck.remote import protocol
from unstuck.remote.failures import AnswerTooLarge, RemoteFailure, failure_of
from unstuck.runtime.courier import Undelivered
from unstuck.runtime.retrying import as_asked_or
from unstuck.sdk.dispatch import Dispatch
from unstuck.settings import DeliverySettings
from unstuck.store.log.store import Change, Log, Store
from unstuck.text.markdown import inline
from unstuck.text.plain import is_plain_yes
from unstuck.text.wording import Wording
from unstuck_dispatcher.remote.call import Call, CallForgotten, CallRefused, CallReply, RemoteDelivery

_LONGEST_WAIT = 60
"""If a server asks for more seconds than this, the person is told at once and is not left waiting."""


class CallTaken(Exception):
    """Another worker has called it, or the dispatch is gone."""


class CallRecord:
    """One attempt's entry in the log, from which on the skill may have run. Only one attempt can make it."""

    def __init__(self, store: Store, log: Log, move: Deliver) -> None:
        self._store = store
        self._conversation = log.conversation
        self._move = move
        self._attempt = secrets.token_hex(8)
        self.called = log.state.deliveries[move.dispatch].called
        self.is_taken = False

    async def write(self, task: str | None) -> None:
        dispatch = self._move.dispatch
        event = SkillCalled(dispatch=dispatch, attempt=self._attempt, at=time.time_ns() // 10**6, task=task)

        def decide(log: Log) -> Change | None:
            if dispatch not in log.state.undelivered:
                return None
            earlier = log.state.deliveries[dispatch].called
            if earlier is None or (earlier.attempt == self._attempt and earlier != event):
                return Change([event])
            return None

        stored = await self._store.commit(self._conversation, decide, self._move)
        await self._store.replicated(stored)
        delivery = stored.state.deliveries.get(dispatch)
        if delivery is None or delivery.called != event:
            self.is_taken = True
            raise CallTaken
        self.called = event


class Remotes:
    def __init__(self, store: Store, wording: Wording, model: Model | None) -> None:
        self._store = store
        self._wording = wording
        self._model = model
        self._deliveries: dict[str, RemoteDelivery] = {}

    async def close(self) -> None:
        for delivery in self._deliveries.values():
            await delivery.close()

    async def attempt(
        self,
        log: Log,
        move: Deliver,
        server: DeliverySettings,
        dispatch: Dispatch,
        *,
        skill: SkillEntry | None,
        acts: bool,
    ) -> CallReply:
        """Raises `Undelivered`, which is final from the moment at which the skill may have run."""
        if not server.url:
            raise Undelivered("its delivery has no url", final=True)
        delivery = log.state.deliveries[move.dispatch]
        turns = [log.state.turns[turn] for turn in delivery.dispatched.answers]
        starts_again = any(named_skill(turn, [dispatch.skill]) for turn in turns)
        record = CallRecord(self._store, log, move)
        their_words = [turn.text for turn in _own_messages(dispatch)]
        insists = their_words[-2:-1] == their_words[-1:]
        call = Call(
            dispatch=dispatch,
            server=server,
            label=skill.label if skill else label_of(dispatch.skill),
            acts=acts,
            said="\n".join(turn.text for turn in turns),
            request=_request_of(dispatch, turns[0].turn, starts_again),
            their_words=their_words,
            continues=None if starts_again else delivery.continues,
            earlier=_earlier_continuations(log.state, delivery),
            called=delivery.called,
            record=record.write,
            evades=bool(delivery.answer and delivery.answer.evades) and not insists,
            declines=bool(delivery.answer and delivery.answer.declines),
        )
        try:
            return await self._deliver(call, record)
        except RedisError:
            raise
        except Exception as error:  # The SDKs raise their own errors and their transports'.
            if record.is_taken:
                raise CallTaken from None
            raise self._undelivered(error, call, record) from None

    async def _deliver(self, call: Call, record: CallRecord) -> CallReply:
        """A call that met a rate limit did nothing. The log has it as made, so only this attempt can repeat it."""

        def met_rate_limit(error: BaseException) -> bool:
            return isinstance(error, RemoteFailure) and error.is_busy and _was_turned_away(error, record)

        retrying = AsyncRetrying(
            retry=retry_if_exception(met_rate_limit),
            wait=as_asked_or(wait_exponential_jitter()),
            stop=stop_before_delay(call.server.timeout),
            reraise=True,
        )
        reply: CallReply = await retrying(self._delivery(call.server.via or "").deliver, call)
        return reply

    def _undelivered(self, error: Exception, call: Call, record: CallRecord) -> Undelivered:
        def final(cause: str, phrase: str, **values: object) -> Undelivered:
            return Undelivered(cause, final=True, told=self._wording(phrase, skill=inline(call.label), **values))

        if isinstance(error, CallForgotten):
            return final("its call was no longer open", "notice.forgotten")
        if isinstance(error, CallRefused):
            return final("it answered with an error", "notice.reported", error=inline(str(error), 600) or "…")
        if isinstance(error, Undelivered) and error.told:
            return error

        failure = RemoteFailure(error.cause) if isinstance(error, Undelivered) else failure_of(error)
        if record.called is None:
            is_final = failure.is_denied or isinstance(failure, AnswerTooLarge) or failure.retry_after > _LONGEST_WAIT
            told = self._wording("call.unreachable", skill=inline(call.label))
            return Undelivered(str(failure), final=is_final, retry_after=failure.retry_after, told=told)
        if isinstance(failure, AnswerTooLarge):
            return final(f"{failure}, and it has probably run", "call.too_large")
        if _was_turned_away(failure, record):
            return final(str(failure), "call.unreachable")
        if not call.acts:
            return final(str(failure), "call.no_answer")
        return final(f"{failure}, and it may have run", "notice.may_have_run")

    def _delivery(self, via: str) -> RemoteDelivery:
        if via not in self._deliveries:
            protocol(via)  # Says how to install its SDK, if that is missing.
            if via == "mcp":
                from unstuck_dispatcher.remote.tools import Tools

                self._deliveries[via] = Tools(self._wording, self._model)
            else:
                from unstuck_dispatcher.remote.agents import Agents

                self._deliveries[via] = Agents(self._wording)
        return self._deliveries[via]


def _was_turned_away(failure: RemoteFailure, record: CallRecord) -> bool:
    """The call itself was refused. Once an agent has a task, a refusal is only of asking after it."""
    return failure.did_nothing and record.called is not None and record.called.task is None


def _own_messages(dispatch: Dispatch) -> list[Turn]:
    turns = [turn.seen_by(dispatch.person) for turn in dispatch.turns]
    return [turn for turn in turns if turn.kind is Kind.MESSAGE and turn.origin is Origin.PERSON]


def _request_of(dispatch: Dispatch, first_answered: int, by_command: bool) -> list[str]:
    """From the first message that the dispatch rests on, without commands and without a yes to an offer."""
    first = first_answered
    if not by_command:
        first = min([first, *(ground.turn for ground in dispatch.grounds)])
    texts = [_without_command(turn) for turn in _own_messages(dispatch) if turn.turn >= first]
    return [text for text in texts if text and not is_plain_yes(text)]


def _without_command(turn: Turn) -> str:
    if command(turn) is None:
        return turn.text
    return "".join(turn.text.split(maxsplit=1)[1:])


def _earlier_continuations(state: State, current: Delivery) -> list[str]:
    """Back to the skill's last failure, which may have been an agent's refusal of a context that it has dropped."""
    dispatched = current.dispatched
    earlier = [delivery for delivery in state.deliveries.values() if delivery.position < current.position]
    continuations = []
    for delivery in sorted(earlier, key=lambda delivery: delivery.position, reverse=True):
        if delivery.dispatched.person != dispatched.person:
            continue
        if delivery.failed and delivery.dispatched.skill == dispatched.skill:
            break
        if delivery.continuation:
            continuations.append(delivery.continuation)
    return continuations
