"""FastStream over our own connection, made to outlast a restart of Redis and the loss of a group."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from faststream import AckPolicy
from faststream.message import StreamMessage
from faststream.redis import RedisBroker, StreamSub
from faststream.redis.configs import ConnectionState
from redis.exceptions import RedisError, ResponseError

from unstuck.store.redis.connection import BLOCK_MS, RedisClient

logger = logging.getLogger(__name__)

Batch = Callable[[str, list[tuple[str, dict[str, str]]]], Awaitable[None]]
"""Takes a stream's name and some of its entries."""


class _PatientClient:
    """The three calls that a subscriber makes. Left to itself it would miss what came before its group, end when
    the group is lost, and retry other errors in a hot loop."""

    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._failing = False

    async def ping(self) -> bool:
        return True

    async def xgroup_create(self, name: str, groupname: str, **_: object) -> None:
        try:
            await self._redis.xgroup_create(name, groupname, id="0", mkstream=True)
        except RedisError as error:
            if "BUSYGROUP" not in str(error):
                await self._back_off(error)

    async def xreadgroup(self, groupname: str, streams: dict[str, str], **options: Any) -> Any:
        try:
            found = await self._redis.xreadgroup(groupname=groupname, streams=streams, **options)
        except RedisError as error:
            if isinstance(error, ResponseError) and str(error).startswith(("NOGROUP", "UNBLOCKED")):
                await self.xgroup_create(next(iter(streams)), groupname)
            else:
                await self._back_off(error)
            return ()
        self._failing = False
        return [(name.encode(), [(id_.encode(), fields) for id_, fields in rows]) for name, rows in found or ()]

    async def _back_off(self, error: RedisError) -> None:
        if not self._failing:
            logger.warning("Redis does not answer (%s). Waiting for it.", error)
        self._failing = True
        await asyncio.sleep(0.5)


class _Borrowed(ConnectionState[Any]):
    async def connect(self) -> Any:
        self._client, self._connected = self._options["client"], True
        return self._client

    async def disconnect(self) -> None:
        self._connected = False


class Broker(RedisBroker):
    """Reads new entries of `streams` in batches. Acknowledging them is the caller's job."""

    def __init__(self, redis: RedisClient, streams: Iterable[str], group: str, consumer: str, take: Batch) -> None:
        self._patient = _PatientClient(redis)
        quiet: Any = None
        super().__init__(logger=quiet, apply_types=False, graceful_timeout=0.1, parser=_parse, decoder=_decode)

        async def handle(raw: Any) -> None:
            await take(
                raw["channel"], list(zip((id_.decode() for id_ in raw["message_ids"]), raw["data"], strict=True))
            )

        for stream in streams:
            source = StreamSub(stream, BLOCK_MS, group, consumer, batch=True, max_records=64)
            self.subscriber(stream=source, ack_policy=AckPolicy.MANUAL, no_reply=True)(handle)

    def _make_connection_state(self, connection_options: dict[str, Any], kwargs: dict[str, Any]) -> _Borrowed:
        return _Borrowed({"client": self._patient})


async def _parse(raw: Any) -> StreamMessage[Any]:
    """Entries are plain fields, not FastStream's envelope."""
    return StreamMessage(raw, b"", message_id="", correlation_id="")


async def _decode(message: StreamMessage[Any]) -> Any:
    return message.raw_message
