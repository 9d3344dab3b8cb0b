"""Choosing one behaviour from the assessment alone."""

from dataclasses import dataclass

from unstuck.investigation.assessment import Assessment, Confidence
from unstuck.investigation.inventory import INVENTORY, Behaviour


@dataclass(frozen=True, slots=True)
class Choice:
    name: Behaviour
    confidence: Confidence
    """High where several dimensions call for it."""


def select(assessment: Assessment) -> Choice:
    """One that was not used lately comes first, so that the approach changes when nothing else does."""
    called = (name for wanted in ("pressed_for", "stable") for name, it in assessment.readiness.items() if it == wanted)
    name = next(called, Behaviour.ACKNOWLEDGE)
    signals = INVENTORY[name].signals({key: finding.value for key, finding in assessment.findings.items()})
    return Choice(name, "high" if signals > 1 else "moderate")
