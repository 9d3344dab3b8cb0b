"""The change contract: what an operator has agreed may change, and what evidence would justify it."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from unstuck.errors import UnstuckError
from unstuck_cli.checking.files import read_yaml
from unstuck_cli.checking.script import Several, Strict

Statements = Annotated[Several[str], BeforeValidator(lambda value: [] if value is None else value)]


class Decision(StrEnum):
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    REPAIR_OTHER = "REPAIR_OTHER"
    CLARIFY = "CLARIFY"
    RETAIN = "RETAIN"


class Owner(StrEnum):
    """Whose fault a failure is. Where two own equally many cases, the earlier one is named."""

    SPEC = auto()
    EVALUATOR = auto()
    DATA = auto()
    TOOL = auto()
    ROUTING = auto()
    MODEL = auto()
    SKILL = auto()
    NOISE = auto()

    @property
    def instead(self) -> Decision | None:
        """What is done in place of an edit."""
        others = {Owner.SKILL: None, Owner.SPEC: Decision.CLARIFY, Owner.NOISE: Decision.RETAIN}
        return others.get(self, Decision.REPAIR_OTHER)

    @property
    def action(self) -> str:
        return _ACTIONS[self]


_ACTIONS = {
    Owner.SPEC: "Decide what should happen in these cases, and say it in cases that agree with each other.",
    Owner.EVALUATOR: "Correct the cases. The skill stays as it is.",
    Owner.DATA: "Repair the input, or the way it is taken in. The skill stays as it is.",
    Owner.TOOL: "Repair what failed to run. `unstuck dead-letters` lists it. The skill's text stays as it is.",
    Owner.ROUTING: "Make the skill reachable. `unstuck catalog check` shows how it loads. Its text stays as it is.",
    Owner.MODEL: "Repair or change the judge. Rewording the skill would only hide the fault.",
    Owner.SKILL: "Revise the skill's text.",
    Owner.NOISE: "Keep the skill as it is, and start again if the failure returns.",
}


class ProblemStatement(Strict):
    observed_behavior: str = ""
    suspected_cause: str = ""
    reproducibility: str = ""


class Objective(Strict):
    target_behavior: str = ""
    success_metric: str = ""
    minimum_meaningful_gain_delta: float = Field(ge=0, lt=1)


class ProposedChange(Strict):
    hypothesis: str = ""
    minimal_scope: str = ""


class CaseFiles(Strict):
    source: Several[Path] = Field(default_factory=list)
    target: Several[Path] = Field(default_factory=list)
    regression: Several[Path] = Field(default_factory=list)
    challenge: Several[Path] = Field(default_factory=list)


class Contract(Strict):
    version: int = Field(1, ge=1, le=1)
    skill_name: str = Field(min_length=1)
    failure_owner: Owner
    problem: ProblemStatement = ProblemStatement()
    objective: Objective
    invariants: Statements = Field(default_factory=list)
    out_of_scope: Statements = Field(default_factory=list)
    proposed_change: ProposedChange = ProposedChange()
    alpha: float = Field(0.05, gt=0, le=0.5)
    rho: float = Field(0, ge=0, le=1)
    attested: Statements = Field(default_factory=list)
    cases: CaseFiles = CaseFiles()
    confirmed: bool = False


def read_contract(path: Path) -> Contract:
    contract = read_yaml(path, Contract)
    if not contract.confirmed:
        raise UnstuckError(f"{path} is not confirmed. Read it, and if you agree with it, add `confirmed: true`.")
    return contract
