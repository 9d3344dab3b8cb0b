"""The local judge's two halves, kept off the event loop."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from unstuck.contract.readings import Drawing, Judgment, Reading
from unstuck.contract.scene import Scene
from unstuck.contract.skills import Catalog
from unstuck.wording import Wording
from unstuck_probe.local.drawer import Drawer
from unstuck_probe.local.reading import Reader

T = TypeVar("T")


class LocalJudge:
    def __init__(self, wording: Wording) -> None:
        self.reader, self.drawer = Reader(), Drawer(wording)

    async def prepare(self, catalog: Catalog) -> None:
        await asyncio.to_thread(self.drawer.prepare, catalog)

    async def read(self, scene: Scene) -> tuple[Reading, Judgment]:
        return await _judged(self.reader.read, scene)

    async def draw(self, scene: Scene) -> tuple[Drawing, Judgment]:
        return await _judged(self.drawer.draw, scene)


async def _judged(judge: Callable[[Scene], T], scene: Scene) -> tuple[T, Judgment]:
    start = time.perf_counter()
    proposal = await asyncio.to_thread(judge, scene)
    return proposal, Judgment(judge="local", seconds=round(time.perf_counter() - start, 4))
