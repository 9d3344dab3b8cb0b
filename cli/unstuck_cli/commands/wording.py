"""`unstuck wording`."""

import json
from typing import Annotated

import typer

from unstuck.errors import UnstuckError
from unstuck.settings import load_settings
from unstuck.text.wording import LANGUAGES, Wording
from unstuck_cli.commands.options import Config, Json, print_json


def wording(
    language: Annotated[str, typer.Option(help=f"en, {', '.join(LANGUAGES)}.")] = "en",
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Print the fixed phrases in use, as a file for the `wording` setting."""
    if language not in ("en", *LANGUAGES):
        raise UnstuckError(f"There is no wording in {language}. Choose from en, {', '.join(LANGUAGES)}.")
    phrases = Wording(load_settings(config).wording).in_language(language).phrases
    if as_json:
        return print_json(phrases)
    tables: dict[str, list[str]] = {}
    for key, phrase in phrases.items():
        table, _, name = key.rpartition(".")
        tables.setdefault(table, [f"[{table}]"]).append(f"{name} = {json.dumps(phrase, ensure_ascii=False)}")
    return print("\n\n".join(map("\n".join, tables.values())))
