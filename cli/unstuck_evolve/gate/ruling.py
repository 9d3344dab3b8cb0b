"""The promotion rule. It reads counts, and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from unstuck_evolve.contract import Contract, Decision
from unstuck_evolve.gate.invariants import InvariantStatus


class Score(BaseModel):
    """One slice: how many cases each side passes, and how many only the candidate or only the incumbent does."""

    cases: int
    incumbent: int
    candidate: int
    wins: int
    losses: int


@dataclass(frozen=True)
class Ruling:
    decision: Decision
    reasons: list[str] = field(default_factory=list)
    lower_bound: float | None = None
    cases_needed: int | None = None


def rule(
    contract: Contract, slices: Mapping[str, Score], guarded: Score, invariants: Mapping[str, InvariantStatus]
) -> Ruling:
    """`guarded` counts the cases whose loss is a critical regression."""
    # No other command should pay for numpy.
    from unstuck_evolve.gate.evidence import MAX_NEEDED, cases_needed, lower_bound

    source, target = slices["source"], slices["target"]
    delta, alpha = contract.objective.minimum_meaningful_gain_delta, contract.alpha
    bound = lower_bound(target.wins, target.losses, target.cases, alpha) if target.cases else None
    against = [f"It breaks an invariant: {it}" for it, status in invariants.items() if status == "failed"]
    if source.candidate < source.cases:
        against.append(f"{source.cases - source.candidate} of the {source.cases} source cases still fail.")
    if guarded.losses > contract.rho * guarded.incumbent + 1e-9:
        against.append(
            f"It loses {guarded.losses} of the {guarded.incumbent} guarding cases that pass today, "
            f"and ρ is {contract.rho:g}."
        )

    wanting, needed = [f"The {name} slice has no case." for name, score in slices.items() if not score.cases], None
    if guarded.cases and not guarded.incumbent:
        wanting.append("No regression or challenge case passes today, so none could show harm.")
    if bound is None or bound <= delta:
        gain = (target.wins - target.losses) / (target.cases or 1)
        if gain > delta:
            needed = cases_needed(target.wins, target.losses, target.cases, delta, alpha)
            about = f"about {needed}" if needed else f"over {MAX_NEEDED:,}"
            wanting.append(f"The held-out gain is not yet proven. At this rate it takes {about} target cases in all.")
        elif bound is None or lower_bound(target.cases, 0, target.cases, alpha) <= delta:
            needed = cases_needed(1, 0, 1, delta, alpha)
            wanting.append(f"Proving a gain above δ takes at least {needed or MAX_NEEDED} target cases, all won.")
        else:
            against.append(f"The held-out gain is {gain:.2f}, which does not exceed δ = {delta:g}.")

    unconfirmed = [
        f"This invariant cannot be checked. If it holds, list it under `attested`: {it}"
        for it, status in invariants.items()
        if status == "unconfirmed"
    ]
    if against:
        return Ruling(Decision.REJECTED, against, bound)
    if wanting:
        return Ruling(Decision.INSUFFICIENT_EVIDENCE, wanting + unconfirmed, bound, needed)
    return Ruling(Decision.CLARIFY if unconfirmed else Decision.ACCEPTED, unconfirmed, bound)
