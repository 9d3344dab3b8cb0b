"""The operator's settings. A flag beats an UNSTUCK_* variable, which beats unstuck.toml."""

import difflib
import json
import os
import re
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from unstuck.errors import UnstuckError
from unstuck.text.decoding import decode

BACKLOG = 2000
DEMO_HANDOFF = "help-desk"
PREFIX = "UNSTUCK_"
FILE = Path("unstuck.toml")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_PATH_KEYS: tuple[tuple[str, ...], ...] = (("skills",), ("data",), ("wording",), ("gather", "roots"))


def _listed(value: object) -> object:
    """A list may be given as one value, or in a variable as JSON."""
    if isinstance(value, str):
        return json.loads(value) if value.lstrip().startswith("[") else [value]
    return value


def _period(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdwy])", str(value).strip())
    if not found or not float(found[1]):
        raise ValueError('must be a number above 0 and a unit (s, m, h, d, w or y), such as "90d"')
    return timedelta(seconds=float(found[1]) * _UNITS[found[2]])


ConfiguredPath = Annotated[Path, AfterValidator(Path.expanduser)]
ConfiguredPaths = Annotated[list[ConfiguredPath], NoDecode, BeforeValidator(_listed)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ApiKey(Section):
    name: str = Field(min_length=1)
    token: SecretStr = Field(min_length=1)
    scope: Literal["chat", "operator"] = "chat"


def _signing_secret(secret: SecretStr) -> SecretStr:
    key = secret.get_secret_value().removeprefix("whsec_").rstrip("=")
    if not re.fullmatch(r"[A-Za-z0-9+/]{2,}", key) or len(key) % 4 == 1:
        raise ValueError("must be whsec_ followed by base64. Make one with: echo whsec_$(openssl rand -base64 24)")
    return secret


Via = Literal["caller", "builtin", "stream", "webhook", "inbox"]


class DeliverySettings(Section):
    via: Via | None = None
    url: str | None = Field(None, pattern=r"^https?://[^\s/]+\S*$")
    secret: Annotated[SecretStr, AfterValidator(_signing_secret)] | None = None
    headers: dict[str, SecretStr] = {}
    timeout: Seconds = 15
    deadline: Seconds = 900
    confirm: bool = False


_NOTHING_SET = DeliverySettings()


class GatherSettings(Section):
    roots: ConfiguredPaths = []
    hosts: Annotated[list[str], NoDecode, BeforeValidator(_listed)] = []


class LocalSettings(Section):
    multilingual: bool = False


class ModelSettings(Section):
    name: str = Field(min_length=1)
    api_base: str | None = None
    api_key: SecretStr | None = None
    timeout: Seconds = 30
    in_flight: int = Field(16, ge=1)
    stand_in: bool = True
    second_opinion: bool = True


class SlackSettings(Section):
    bot_token: SecretStr = Field(min_length=1)
    app_token: SecretStr | None = None
    signing_secret: SecretStr | None = None
    port: int = Field(8421, ge=0, le=65535)
    channels: Annotated[list[str], NoDecode, BeforeValidator(_listed)] = []
    api_url: str = Field("https://slack.com/api/", pattern=r"^https?://[^\s/]+\S*$")

    @model_validator(mode="after")
    def _can_receive(self) -> Self:
        if not (self.app_token or self.signing_secret):
            raise ValueError("needs an app_token for Socket Mode, or a signing_secret for the Events API")
        if named := [channel for channel in self.channels if not re.fullmatch(r"[A-Z][\w-]*", channel)]:
            raise ValueError(f"channels takes ids such as C0123ABCD, and not names such as {named[0]}")
        return self


class ObserveSettings(Section):
    target: Literal[
        "read.output",
        "gather.output",
        "draw.output",
        "dispatch.output",
        "conversation",
        "person",
        "catalog",
        "context",
        "ConfidenceCheck",
        "EvidenceTrace",
        "TokenUsage",
    ]
    step: Literal["read", "gather", "draw", "dispatch"] | None = None


class Settings(Section):
    skills: ConfiguredPaths = []
    data: ConfiguredPath = Field(default_factory=lambda: platformdirs.user_data_path("unstuck"))
    redis: str | None = None
    partitions: int | None = Field(None, ge=1, le=64)
    backlog: int = Field(BACKLOG, ge=1)
    retention: Annotated[timedelta, BeforeValidator(_period)] | None = None
    host: str = "127.0.0.1"
    port: int = Field(8420, ge=0, le=65535)
    wording: ConfiguredPath | None = None
    activation: Literal["unease", "opening", "always"] | None = None
    """Unset, it is `always` for a turn that is addressed to Unstuck and has no fallback, and otherwise `unease`."""
    fallback: str | None = None
    handoff: str | None = Field(None, min_length=1)
    keys: list[ApiKey] = []
    local: LocalSettings = LocalSettings()
    model: ModelSettings | None = None
    gather: GatherSettings = GatherSettings()
    deliver: dict[str, DeliverySettings] = {}
    slack: SlackSettings | None = None
    observe: list[ObserveSettings] = []
    audit_key: SecretStr | None = Field(None, min_length=1)
    metrics_port: int | None = Field(None, ge=0, le=65535)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    capture_text: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({key.token.get_secret_value() for key in self.keys}) < len(self.keys):
            raise ValueError("two keys have the same token")
        for name in self.deliver:
            if (delivery := self.delivery(name)).via == "webhook" and not delivery.url:
                raise ValueError(f"deliver.{name} is a webhook, and needs a url")
        return self

    def delivery(self, skill: str) -> DeliverySettings:
        """The skill's own entry, over whatever the "*" entry sets."""
        rest, own = self.deliver.get("*", _NOTHING_SET), self.deliver.get(skill)
        return rest.model_copy(update={name: getattr(own, name) for name in own.model_fields_set}) if own else rest

    def is_always(self, *, addressed: bool) -> bool:
        """Whether the desk answers a turn that the probe passes."""
        return self.activation == "always" if self.activation or self.fallback else addressed

    def via(self, skill: str, *, demo: bool) -> Via:
        """How the skill is delivered, with the defaults applied."""
        is_handoff = skill == (self.handoff or (DEMO_HANDOFF if demo else None))
        return self.delivery(skill).via or ("inbox" if is_handoff else "builtin" if demo else "caller")


class _Variables(Settings, BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True)


def load_settings(config: Path | None = None, **flags: object) -> Settings:
    """Flags that were not given are None."""
    given = {name: value for name, value in flags.items() if value is not None and value != []}
    if isinstance(given.get("model"), str):
        given["model"] = {"name": given["model"]}
    try:
        return Settings.model_validate(_merged(_merged(_from_file(config), _from_variables()), given))
    except ValidationError as error:
        raise UnstuckError("The settings are not valid: " + "; ".join(map(_problem, error.errors()))) from None


def _from_file(config: Path | None) -> dict[str, Any]:
    if config is None and not FILE.exists():
        return {}
    path = config or FILE
    try:
        values = tomllib.loads(decode(path.read_bytes()))
    except OSError as error:
        raise UnstuckError(f"The settings file {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise UnstuckError(f"The settings file {path} is not valid TOML: {error}.") from None
    for *sections, name in _PATH_KEYS:
        table = values.get(sections[0]) if sections else values
        if isinstance(table, dict) and name in table:
            table[name] = _beside(path, table[name])
    return values


def _beside(config: Path, value: object) -> object:
    if isinstance(value, list):
        return [_beside(config, each) for each in value]
    return config.parent / Path(value).expanduser() if isinstance(value, str) else value


def _from_variables() -> dict[str, Any]:
    # Container platforms set variables of their own under a service's name, so only a near miss is an error.
    for variable in os.environ:
        name = variable.removeprefix(PREFIX).lower().split("__")[0]
        if variable.startswith(PREFIX) and name not in Settings.model_fields and (meant := _nearest(name, 0.8)):
            raise UnstuckError(f"{variable} is not a setting. Did you mean {PREFIX}{meant.upper()}?")
    try:
        return EnvSettingsSource(_Variables)()
    except SettingsError as error:
        raise UnstuckError(f"An {PREFIX}* variable is not valid JSON: {error}.") from None


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in over if isinstance(over[key], dict) and isinstance(under.get(key), dict)}
    return under | over | {key: _merged(under[key], over[key]) for key in both}


def _problem(error: Any) -> str:
    where = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{where}: {error['msg']}".removeprefix(": ").replace("Value error, ", "")
    meant = _nearest(where, 0.6)
    return f"unknown key {where}" + (f" (did you mean {meant}?)" if meant else "")


def _nearest(name: str, cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(name, Settings.model_fields, 1, cutoff)), None)
