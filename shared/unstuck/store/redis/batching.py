"""Sending together what was asked while the last call to Redis was out. A lone request waits for nothing."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Q = TypeVar("Q")
A = TypeVar("A")

_MAX_BATCH_BYTES = 256 * 1024


class Batched(Generic[Q, A]):
    """Every answer comes from a call that began after its request, so none is stale."""

    def __init__(self, send: Callable[[list[Q]], Awaitable[Sequence[A]]]) -> None:
        self._send = send
        self._waiting: deque[tuple[Q, int, asyncio.Future[A]]] = deque()
        self._sending: asyncio.Task[None] | None = None

    def __call__(self, request: Q, size: int = 0) -> Awaitable[A]:
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, size, answer))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())
        return answer

    async def _send_all(self) -> None:
        while self._waiting:
            requests, answers, room = [], [], _MAX_BATCH_BYTES
            while self._waiting and room > 0:
                request, size, answer = self._waiting.popleft()
                requests.append(request)
                answers.append(answer)
                room -= size
            try:
                results = await self._send(requests)
            except Exception as error:
                # Those behind would each wait out the same time-out in turn.
                answers += [answer for *_, answer in self._waiting]
                self._waiting.clear()
                for answer in (each for each in answers if not each.done()):
                    answer.set_exception(error)
            else:
                for answer, result in zip(answers, results, strict=True):
                    if not answer.done():
                        answer.set_result(result)


def coalesced(look: Callable[[], Awaitable[A]]) -> Callable[[], Awaitable[A]]:
    """Callers that ask at the same time share one call of `look`."""

    async def for_all(requests: list[None]) -> list[A]:
        return [await look()] * len(requests)

    batched = Batched(for_all)
    return lambda: batched(None)
