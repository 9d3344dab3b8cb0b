"""A skill as a service of its own, fed from a Redis stream."""

import asyncio
import inspect
import json
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import TypeVar

from unstuck.errors import Unavailable, UnstuckError
from unstuck.runtime.consumer import Consumer, InboxMessage
from unstuck.sdk.dispatch import Dispatch, Reply
from unstuck.settings import load_settings
from unstuck.store.log.store import Store
from unstuck.store.redis.embedded_address import embedded_url
from unstuck.telemetry.traces import span, traceparent

logger = logging.getLogger(__name__)

HandlerResult = str | Reply | None
SkillHandler = Callable[[Dispatch], Awaitable[HandlerResult] | HandlerResult]
H = TypeVar("H", bound=SkillHandler)


class Skill:
    """Serves the dispatches of one skill whose delivery is `via = "stream"`.

    Without `redis`, the store is the one that `unstuck serve` would use here: from UNSTUCK_* variables or
    unstuck.toml, and otherwise the embedded server.
    """

    def __init__(self, name: str, *, redis: str | None = None, concurrency: int = 16) -> None:
        self._name, self._redis, self._concurrency = name, redis, concurrency
        self._handler: SkillHandler | None = None

    def handler(self, function: H) -> H:
        """Register the function that answers a dispatch: with text, a `Reply`, or None to reply later over HTTP."""
        self._handler = function
        return function

    def run(self) -> None:
        """Serve until SIGINT or SIGTERM, and then finish the dispatches in hand."""

        async def until_signalled() -> None:
            serving = asyncio.create_task(self.serve())
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
            await asyncio.wait([serving])
            if not serving.cancelled():
                serving.result()

        try:
            asyncio.run(until_signalled())
        except UnstuckError as error:
            raise SystemExit(f"{self._name}: {error}") from None

    async def serve(self) -> None:
        """Serve until cancelled, in an event loop of yours."""
        if self._handler is None:
            raise UnstuckError("The skill has no handler. Decorate a function with @skill.handler.")
        async with AsyncExitStack() as stack:
            store = await self._store(stack)
            streams = [partition.skill(self._name) for partition in store.partitions]
            handle, give_up = partial(self._handle, store, self._handler), partial(self._give_up, store)
            async with Consumer(store.redis, streams, "skill", handle, give_up, self._concurrency).running():
                await asyncio.Future()

    async def _store(self, stack: AsyncExitStack) -> Store:
        if (url := self._redis) is None:
            settings = load_settings()
            url = settings.redis or embedded_url(settings.data)
        warned = False
        while True:
            try:
                return await stack.enter_async_context(Store.open(url))
            except Unavailable as error:
                if not warned:
                    logger.warning("%s Waiting for it.", error)
                warned = True
                await asyncio.sleep(0.5)

    async def _handle(self, store: Store, handler: SkillHandler, message: InboxMessage) -> None:
        dispatch = Dispatch.model_validate(json.loads(message.fields["event"])["data"])
        with span(f"skill {self._name}", message.fields.get("traceparent")):
            called = handler(dispatch) if inspect.iscoroutinefunction(handler) else asyncio.to_thread(handler, dispatch)
            answer: object = called
            while inspect.isawaitable(answer):
                answer = await answer
            if answer is not None:
                reply = answer if isinstance(answer, Reply) else Reply.model_validate({"text": answer})
                await _tell(store, message, reply=json.dumps({"id": "first", **reply.model_dump()}))

    async def _give_up(self, store: Store, message: InboxMessage, cause: str) -> None:
        await _tell(store, message, failed=f"its handler kept failing ({cause})")


async def _tell(store: Store, message: InboxMessage, **fields: str) -> None:
    conversation, dispatch = message.fields["conversation"], message.fields["dispatch"]
    inbox = store.partition(conversation).inbox("dispatcher")
    await store.redis.xadd(
        inbox, {"conversation": conversation, "dispatch": dispatch, "traceparent": traceparent(), **fields}
    )
