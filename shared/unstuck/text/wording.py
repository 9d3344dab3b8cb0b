"""Every fixed sentence that a person reads, from one file that an operator can replace."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from unstuck.errors import UnstuckError
from unstuck.text.decoding import decode

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Wording:
    """The shipped wording, under whatever the operator's file replaces."""

    def __init__(self, replacement: Path | None = None) -> None:
        self._phrases = _flatten(tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8")))
        if replacement is not None:
            self._phrases |= self._checked(replacement)

    def __call__(self, key: str, /, **values: object) -> str:
        """The phrase, filled in one pass, so that braces in a person's text stay text."""
        phrase = self._phrases[key]
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), phrase) if "{" in phrase else phrase

    def _checked(self, path: Path) -> dict[str, str]:
        try:
            phrases = _flatten(tomllib.loads(decode(path.read_bytes())))
        except (OSError, ValueError) as error:
            raise UnstuckError(f"The wording file {path} cannot be read: {error}") from error
        for key, phrase in phrases.items():
            if key not in self._phrases:
                raise UnstuckError(f"{path}: there is no phrase named {key}. Remove it or correct its name.")
            if not isinstance(phrase, str) or not phrase.strip():
                raise UnstuckError(f"{path}: {key} must be a string that is not blank.")
            allowed = set(_PLACEHOLDER.findall(self._phrases[key]))
            if unknown := set(_PLACEHOLDER.findall(phrase)) - allowed:
                known = ", ".join(sorted(allowed)) or "no placeholder"
                raise UnstuckError(f"{path}: {key} uses {{{min(unknown)}}}, but it can use {known}.")
        return phrases


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in table.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
