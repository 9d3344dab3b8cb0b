"""Catalog versions in Redis. A version is written before any run pins it, and never changes."""

import asyncio
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from unstuck.contract.values.skills import Catalog
from unstuck.errors import Unavailable
from unstuck.store.redis import keys
from unstuck.store.redis.batching import coalesced
from unstuck.store.redis.connection import RedisClient

_CACHED_VERSIONS = 4


class CatalogStore:
    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._kept: LRUCache[str, Catalog] = LRUCache(_CACHED_VERSIONS)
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
        return self._kept[version]

    async def _load(self, version: str) -> Catalog:
        stored = await self._redis.get(keys.catalog(version))
        if stored is None:
            raise Unavailable(f"The catalog version {version} is missing from the store.")
        return await asyncio.to_thread(Catalog.model_validate_json, stored)
