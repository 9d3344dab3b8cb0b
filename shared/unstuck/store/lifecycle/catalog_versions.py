"""Dropping the catalog versions that no conversation uses."""

import asyncio
import time

from unstuck.store.log.scanning import Scanner
from unstuck.store.log.store import Store
from unstuck.store.redis import keys

GRACE_SECONDS = 3.0
"""A version is written just before its first use, by a pin or an import. It is left alone for this long."""


class UnusedVersions:
    def __init__(self, store: Store) -> None:
        self._store, self._scanner = store, Scanner(store)
        self._used_by: dict[str, str] = {}

    async def drop(self) -> None:
        redis, prefix = self._store.redis, keys.catalog("")
        versions = {
            key.removeprefix(prefix) async for key in redis.scan_iter(f"{prefix}*", 1000)
        } - await self._wanted()
        await asyncio.sleep(GRACE_SECONDS if versions else 0)
        for version in versions:
            began = time.time_ns() // 10**6 - 60_000  # Clocks may differ.
            if await self._is_used(version) or version in await self._wanted():
                continue
            # A conversation can take it up while the logs are being read, and then it is put back.
            stored = await redis.getdel(keys.catalog(version))
            if stored and (await self._is_used(version, began) or version in await self._wanted()):
                await redis.set(keys.catalog(version), stored)

    async def _wanted(self) -> set[str]:
        return {await self._store.redis.get(key) for key in (keys.NEXT_CATALOG, keys.CURRENT_CATALOG)}

    async def _is_used(self, version: str, since: int = 0) -> bool:
        known = self._used_by.pop(version, None)
        if known and await self._mentions(known, version):
            return True
        async for listed, _ in self._scanner.scan(lambda partition: partition.by_time, since=since, strings=[version]):
            if await self._mentions(listed.conversation, version):
                return True
        return False

    async def _mentions(self, conversation: str, version: str) -> bool:
        if found := any(f'"{version}"' in entry.body for entry in await self._store.whole(conversation)):
            self._used_by[version] = conversation
        return found
