"""`unstuck serve`."""

from typing import Annotated

import typer

from unstuck.errors import UnstuckError
from unstuck.settings import load_settings
from unstuck_cli.commands.options import Activation, Config, DataOption, ModelName, Redis, Skills
from unstuck_cli.serving import serve_until_signalled
from unstuck_cli.wiring import OPTIONAL_SERVICES, SERVICES, all_services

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
    workers: Annotated[int, typer.Option(min=1, max=64, help="How many processes run the probe.")] = 1,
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
    serve_until_signalled(settings, names, workers if "probe" in names else 1)
