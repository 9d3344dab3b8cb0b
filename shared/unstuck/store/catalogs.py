"""Catalog versions in Redis. A version is written before any run pins it, and never changes."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from unstuck.contract.values.skills import Catalog
from unstuck.errors import Unavailable
from unstuck.store.redis import keys
from unstuck.store.redis.batching import coalesced
from unstuck.store.redis.connection import RedisClient

_KEPT = 4


class CatalogStore:
    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._kept: OrderedDict[str, Catalog] = OrderedDict()
        self._loading = asyncio.Lock()
        self.current_version: Callable[[], Awaitable[str | None]] = coalesced(lambda: redis.get(keys.CURRENT_CATALOG))

    async def keep(self, catalog: Catalog) -> None:
        stored = await asyncio.to_thread(catalog.model_dump_json, exclude_defaults=True)
        await self._redis.set(keys.catalog(catalog.version), stored, nx=True)

    async def publish(self, catalog: Catalog) -> None:
        await self.keep(catalog)
        await self._redis.set(keys.CURRENT_CATALOG, catalog.version)

    async def current(self) -> Catalog | None:
        version = await self.current_version()
        return await self.version(version) if version else None

    async def version(self, version: str) -> Catalog:
        if version not in self._kept:
            async with self._loading:
                if version not in self._kept:
                    self._kept[version] = await self._load(version)
        self._kept.move_to_end(version)
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        return self._kept[version]

    async def _load(self, version: str) -> Catalog:
        stored = await self._redis.get(keys.catalog(version))
        if stored is None:
            raise Unavailable(f"The catalog version {version} is missing from the store.")
        return await asyncio.to_thread(Catalog.model_validate_json, stored)
