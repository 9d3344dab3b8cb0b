"""Publishing the catalog as its sources change, and pinning its current version to each new run."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from redis.exceptions import RedisError

from unstuck.contract.events import CatalogPinned
from unstuck.contract.moves import Move, Pin
from unstuck.contract.values.skills import Catalog
from unstuck.runtime.presence import running_services
from unstuck.runtime.service import Service
from unstuck.runtime.tasks import background
from unstuck.store.catalogs import CatalogStore
from unstuck.store.log.store import Change, Log, Store
from unstuck.store.redis import keys
from unstuck.store.redis.batching import coalesced
from unstuck.text.wording import Wording
from unstuck_catalog.sources import LoadedSkills
from unstuck_catalog.watching import reloads

_MAX_INDEXING_SECONDS = 600

logger = logging.getLogger(__name__)


class CatalogService(Service):
    name = "catalog"

    def __init__(
        self, store: Store, wording: Wording, sources: Sequence[Path], loaded: LoadedSkills, *, demo: bool
    ) -> None:
        super().__init__(store, wording)
        self._sources, self._loaded = list(sources), loaded
        self._catalog, self._catalogs = Catalog.of(loaded.skills.values(), demo=demo), CatalogStore(store.redis)
        self._publishing = asyncio.Lock()
        self._stored_version = coalesced(self._store_if_lost)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._catalogs.publish(self._catalog)
        async with super().running(), background(self._follow_sources(), self._keep_stored()):
            yield

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Pin)
        pinned = CatalogPinned(person=move.person, answers=move.answers, version=await self._stored_version())
        return await self.commit(log, move, lambda _: Change([pinned]))

    async def _store_if_lost(self) -> str:
        """The current version, stored again if Redis has lost it."""
        catalog = self._catalog
        if await self.store.redis.exists(keys.catalog(catalog.version), keys.CURRENT_CATALOG) == 2:
            return catalog.version
        async with self._publishing:
            await self._catalogs.publish(self._catalog)
            return self._catalog.version

    async def _keep_stored(self) -> None:
        """The probe needs the current version to read a turn, which comes before any pin."""
        while True:
            await asyncio.sleep(1)
            with suppress(RedisError):
                await self._stored_version()

    async def _follow_sources(self) -> None:
        async for loaded in reloads(self._loaded, self._sources):
            catalog = await asyncio.to_thread(Catalog.of, loaded.skills.values(), demo=self._catalog.demo)
            while catalog.version != self._catalog.version:
                try:
                    await self._have_indexed(catalog)
                    await self._make_current(catalog)
                except RedisError:
                    await asyncio.sleep(1)

    async def _have_indexed(self, catalog: Catalog) -> None:
        """Until then new runs get the old version, so that no conversation waits for an index."""
        redis = self.store.redis
        await self._catalogs.keep(catalog)
        await redis.set(keys.NEXT_CATALOG, catalog.version, ex=_MAX_INDEXING_SECONDS)
        while await redis.get(keys.NEXT_CATALOG) == catalog.version:
            if "probe" not in await running_services(redis):
                return
            await asyncio.sleep(0.1)

    async def _make_current(self, catalog: Catalog) -> None:
        async with self._publishing:
            # Whoever sees the new version listed must get it in their next run, so pins change first.
            previous, self._catalog = self._catalog, catalog
            try:
                await self._catalogs.publish(catalog)
            except RedisError:
                self._catalog = previous
                raise
        logger.info("The catalog is now version %s, with %d skills.", catalog.version, len(catalog.skills))
