"""The file format of conversation tests."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from unstuck.contract.values.results import Outcome
from unstuck.contract.values.rounds import Answered, SkillRun
from unstuck.contract.values.turns import Origin
from unstuck_cli.checking.files import read_yaml

T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Strict(BaseModel):
    """A mistyped key would be a check that cannot fail."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Expect(Strict):
    outcome: Several[Outcome] = []
    shows: Several[str] = []
    hides: Several[str] = []
    lines: int | None = None
    same_lines: bool | None = None
    owed: bool | None = None
    dissent: bool | None = None
    cites: Origin | None = None
    answer: Answered | None = None
    run: SkillRun | None = None
    takes: StrictInt | str | None = None

    def stated(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


class ScriptedTurn(Strict):
    say: str
    origin: Origin = Origin.PERSON
    author: str | None = None
    seen: int | None = None
    addressed: bool = False
    attach: dict[str, str] = {}
    expect: Expect = Expect()


class ScriptedConversation(Strict):
    name: str
    turns: list[ScriptedTurn] = Field(min_length=1)


class Script(Strict):
    skills: Several[Path] = []
    conversations: list[ScriptedConversation] = Field(min_length=1)


def read_script(path: Path) -> Script:
    script = read_yaml(path, Script)
    return script.model_copy(update={"skills": [path.parent / source for source in script.skills]})
