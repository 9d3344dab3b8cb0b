"""`unstuck chat`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from unstuck import Client
from unstuck.settings import DeliverySettings, Settings, load_settings
from unstuck.text.wording import Wording
from unstuck_cli.commands.options import Activation, Config, DataOption, Json, ModelName, Redis, Skills, err
from unstuck_cli.private import in_use, private_backend, throwaway
from unstuck_cli.terminal import Terminal
from unstuck_cli.wiring import redis_url


def chat(
    url: Annotated[str | None, typer.Option(help="A running server to talk to. Default: start one.")] = None,
    token: Annotated[str | None, typer.Option(envvar="UNSTUCK_TOKEN", help="A key's token, for --url.")] = None,
    config: Config = None,
    skills: Skills = None,
    data: DataOption = None,
    redis: Redis = None,
    activation: Activation = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Hold a conversation in the terminal. Piped input is one turn a line."""
    settings = load_settings(config, skills=skills, data=data, redis=redis, activation=activation, model=model)
    with ExitStack() as stack:
        client = stack.enter_context(Client(url, token=token)) if url else _started(settings, stack)
        Terminal(client, Wording(settings.wording), as_json=as_json).converse()


def _started(settings: Settings, stack: ExitStack) -> Client:
    rest = settings.deliver.get("*", DeliverySettings())
    deliver = settings.deliver | {"*": rest.model_copy(update={"via": rest.via or "builtin"})}
    url = stack.enter_context(redis_url(settings))
    settings = settings.model_copy(
        update={"deliver": deliver, "redis": url, "activation": settings.activation or "always"}
    )
    if in_use(settings):
        # Joining its consumer groups would put this command's catalog and deliveries in front of its users.
        err.print("A server is using this store, so this conversation is not kept. Use --url to talk to that server.")
        settings = stack.enter_context(throwaway(settings)).model_copy(update={"deliver": deliver})
    with err.status("Starting the judge. The first start downloads it."):
        return stack.enter_context(private_backend(settings))
