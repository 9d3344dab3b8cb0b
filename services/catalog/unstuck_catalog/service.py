"""Publishing the catalog, and pinning its current version to each new run."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from unstuck.contract.events import CatalogPinned
from unstuck.contract.moves import Move, Pin
from unstuck.contract.skills import Catalog
from unstuck.store.catalogs import Catalogs
from unstuck.store.log import Change, Log, Store
from unstuck.store.worker import Service
from unstuck.wording import Wording
from unstuck_catalog.sources import Loaded


class CatalogService(Service):
    name = "catalog"

    def __init__(self, store: Store, wording: Wording, sources: Sequence[Path], loaded: Loaded, *, demo: bool) -> None:
        super().__init__(store, wording)
        self._catalog, self._catalogs = Catalog.of(loaded.skills.values(), demo=demo), Catalogs(store.redis)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._catalogs.publish(self._catalog)
        async with super().running():
            yield

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, Pin)
        pinned = CatalogPinned(person=move.person, answers=move.answers, version=self._catalog.version)
        return await self.commit(log, move, lambda _: Change([pinned]))
