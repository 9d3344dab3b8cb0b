"""`unstuck serve`."""

import asyncio
import gc
import logging
import signal
from collections.abc import Collection
from typing import Annotated

import typer
import uvloop

from unstuck.errors import UnstuckError
from unstuck.settings import Settings, load_settings
from unstuck_cli.commands.options import Activation, Config, DataOption, ModelName, Redis, Skills, err
from unstuck_cli.instruments import exporting, log_as_json
from unstuck_cli.wiring import OPTIONAL_SERVICES, SERVICES, all_services, running

logger = logging.getLogger(__name__)

_NAMES = (*SERVICES, *OPTIONAL_SERVICES)


def serve(
    services: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(_NAMES)}. Default: all.")] = None,
    config: Config = None,
    skills: Skills = None,
    data: DataOption = None,
    redis: Redis = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1. Any other address needs keys.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8420.")] = None,
    metrics_port: Annotated[int | None, typer.Option(help="Also serve /metrics and /healthz here.")] = None,
    activation: Activation = None,
    model: ModelName = None,
) -> None:
    """Run the named services, or all of them, in one process."""
    if unknown := set(services or ()) - set(_NAMES):
        raise UnstuckError(f"There is no service named {min(unknown)}. Choose from {', '.join(_NAMES)}.")
    settings = load_settings(
        config,
        skills=skills,
        data=data,
        redis=redis,
        host=host,
        port=port,
        activation=activation,
        model=model,
        metrics_port=metrics_port,
    )
    names = services or all_services(settings)
    log_as_json(settings)
    with exporting(names):
        uvloop.run(_until_signalled(settings, names))


async def _until_signalled(settings: Settings, services: Collection[str]) -> None:
    async with running(settings, services) as url:
        # Left alone, the collector spends a fifth of the time walking modules and cached states.
        gc.freeze()
        gc.set_threshold(50_000, 10, 10)
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        running_now = f"Unstuck is running {', '.join(services)}" + (f" at {url} " if url else "")
        err.print(running_now) if err.is_terminal else logger.info("%s", running_now)
        await stop.wait()
