"""Options that several commands share, and the two ways of printing."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

Config = Annotated[Path | None, typer.Option(help="The settings file. Default: ./unstuck.toml, if there is one.")]
Skills = Annotated[
    list[str] | None,
    typer.Option(help="A folder or file of skills, or an mcp+https:// or a2a+https:// address; repeatable."),
]
DataOption = Annotated[Path | None, typer.Option(help="The embedded server's folder. Default: your data folder.")]
Redis = Annotated[str | None, typer.Option(help="The URL of a Redis to use instead of the embedded server.")]
Activation = Annotated[str | None, typer.Option(help='Which turns get an answer: "unease", "opening" or "always".')]
ModelName = Annotated[str | None, typer.Option(help="A language model, by its litellm name. Default: the local judge.")]
ConversationArgument = Annotated[str, typer.Argument(metavar="ID", help="A conversation's id.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
