"""`unstuck gaps`."""

import asyncio
import time
from typing import Annotated, Any

import typer

from unstuck.insights import gaps as grouping
from unstuck.insights.collecting import MAX_CONVERSATIONS, Collector
from unstuck.settings import Settings, load_settings
from unstuck.store.log.scanning import Scanner
from unstuck.text.markdown import printable
from unstuck_cli.commands.options import Config, DataOption, Json, Redis, err, print_json
from unstuck_cli.wiring import embed, open_store


def gaps(
    days: Annotated[int | None, typer.Option(min=1, help="Only those of the last so many days.")] = None,
    config: Config = None,
    data: DataOption = None,
    redis: Redis = None,
    as_json: Json = False,
) -> None:
    """List what people asked that no skill took, grouped by meaning, the commonest first."""
    found = asyncio.run(_gaps(load_settings(config, data=data, redis=redis), days))
    if as_json:
        return print_json(found)
    for gap in found:
        endings = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in gap["endings"].items())
        shown = ", ".join(gap["shown"]) or "nothing"
        print(printable(f"{gap['count']:>5}  {gap['text']}\n{'':7}{endings}; shown: {shown}"))
    return None if found else print("There are no gaps.")


async def _gaps(settings: Settings, days: int | None) -> list[dict[str, Any]]:
    now = time.time_ns() // 10**6
    async with open_store(settings) as store:
        since = now - days * 86_400_000 if days else 0
        collected = await Collector(store, Scanner(store)).collect(lambda partition: partition.by_time, since)
    if not collected.complete:
        err.print(f"Only the latest {MAX_CONVERSATIONS:,} conversations were read.")
    return grouping.gaps(collected.unmet, embed, now)
