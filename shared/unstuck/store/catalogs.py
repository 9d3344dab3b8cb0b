"""Catalog versions in Redis. A version is written before any run pins it, and never changes."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from fnmatch import fnmatchcase

from cachetools import LRUCache

from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.errors import NotFound, Unavailable
from unstuck.settings import Audience
from unstuck.store.redis import keys
from unstuck.store.redis.batching import coalesced
from unstuck.store.redis.connection import RedisClient

_CACHED_VERSIONS = 16


class CatalogStore:
    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._kept: LRUCache[str, Catalog] = LRUCache(_CACHED_VERSIONS)
        self._loading = asyncio.Lock()
        self.current_version: Callable[[], Awaitable[str | None]] = coalesced(lambda: redis.get(keys.CURRENT_CATALOG))
        self.switches: Callable[[], Awaitable[dict[str, str]]] = coalesced(lambda: redis.hgetall(keys.SWITCHES))
        self._narrowed = LRUCache[object, Catalog](_CACHED_VERSIONS)

    async def keep(self, catalog: Catalog) -> None:
        stored = await asyncio.to_thread(catalog.model_dump_json, exclude_defaults=True)
        await self._redis.set(keys.catalog(catalog.version), stored, nx=True)

    async def publish(self, catalog: Catalog) -> None:
        await self.keep(catalog)
        await self._redis.set(keys.CURRENT_CATALOG, catalog.version)

    async def current(self) -> Catalog | None:
        version = await self.current_version()
        return await self.version(version) if version else None

    async def within(self, catalog: Catalog, audience: Audience) -> Catalog:
        """The skills that are on and in the audience. It is a version of its own, so a judge sees no others."""
        switches = await self.switches()
        key = (catalog.version, frozenset(switches.items()), audience)
        if key not in self._narrowed:
            kept = [it for it in catalog.skills if is_on(it, switches) and in_audience(it.name, audience)]
            whole = len(kept) == len(catalog.skills)
            self._narrowed[key] = catalog if whole else await asyncio.to_thread(Catalog.of, kept, demo=catalog.demo)
        return self._narrowed[key]

    async def switch(self, name: str, *, on: bool) -> SkillEntry:
        """Only a difference from the skill's own file is kept, so that the file counts again once they agree."""
        catalog = await self.current()
        if not (skill := catalog and catalog.by_name.get(name)):
            if not (on and await self._redis.hdel(keys.SWITCHES, name)):
                raise NotFound(f"There is no skill named {name} in the store's catalog.")
            return SkillEntry(name=name, description="")
        if on and skill.enabled:
            await self._redis.hdel(keys.SWITCHES, name)
        else:
            await self._redis.hset(keys.SWITCHES, name, "on" if on else "off")
        return skill.model_copy(update={"enabled": on})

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


def is_on(skill: SkillEntry, switches: Mapping[str, str]) -> bool:
    return switches[skill.name] == "on" if skill.name in switches else skill.enabled


def in_audience(name: str, audience: Audience) -> bool:
    return audience is None or any(name == pattern or fnmatchcase(name, pattern) for pattern in audience)
