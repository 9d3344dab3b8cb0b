from math import comb, sqrt

import numpy as np
import pytest

from unstuck_evolve.contract import Contract, Decision
from unstuck_evolve.gate.evidence import cases_needed, lower_bound
from unstuck_evolve.gate.ruling import Score, rule

ALPHA, RUNS = 0.05, 2000
SOUND = Score(cases=5, incumbent=5, candidate=5, wins=0, losses=0)


def ruling(wins, losses, cases, delta):
    contract = Contract(skill_name="s", failure_owner="skill", objective={"minimum_meaningful_gain_delta": delta})
    target = Score(cases=cases, incumbent=losses, candidate=wins, wins=wins, losses=losses)
    return rule(contract, {"source": SOUND, "target": target, "regression": SOUND, "challenge": SOUND}, SOUND, {})


def accepted(cases, win, loss, delta):
    """The share of seeded runs that the gate's rule accepts."""
    draws = np.random.default_rng(0).multinomial(cases, [win, loss, 1 - win - loss], RUNS)
    results, counts = np.unique(draws[:, :2], axis=0, return_counts=True)
    verdicts = [ruling(int(wins), int(losses), cases, delta).decision for wins, losses in results]
    return sum(count for count, it in zip(counts, verdicts, strict=True) if it is Decision.ACCEPTED) / RUNS


@pytest.fixture
def without_estimates(monkeypatch):
    """They are most of a ruling's work, and no part of its decision."""
    monkeypatch.setattr("unstuck_evolve.gate.evidence.cases_needed", lambda *_: None)


@pytest.mark.parametrize(("cases", "loss"), [(20, 0), (20, 0.05), (20, 0.3), (50, 0), (50, 0.05), (200, 0), (50, 0.2)])
@pytest.mark.parametrize("delta", [0.05, 0.1])
def test_a_gain_of_exactly_delta_is_accepted_at_most_alpha_of_the_time(cases, loss, delta, without_estimates):
    assert accepted(cases, delta + loss, loss, delta) <= ALPHA + 2 * sqrt(ALPHA * (1 - ALPHA) / RUNS)


@pytest.mark.parametrize("delta", [0, 0.1, 0.3])
def test_a_clear_gain_on_a_hundred_cases_is_accepted(delta, without_estimates):
    assert accepted(100, delta + 0.2, 0, delta) >= 0.9


@pytest.mark.parametrize("cases", [1, 4, 12])
def test_the_bound_holds_exactly_for_every_true_gain_and_share_of_losses(cases):
    results = [(won, lost) for won in range(cases + 1) for lost in range(cases - won + 1)]
    for win, loss in ((a / 40, b / 40) for a in range(41) for b in range(41 - a)):
        too_high = sum(
            comb(cases, won)
            * comb(cases - won, lost)
            * win**won
            * loss**lost
            * (1 - win - loss) ** (cases - won - lost)
            for won, lost in results
            if lower_bound(won, lost, cases, ALPHA) > win - loss
        )
        assert too_high <= ALPHA


def test_the_bound_is_tight_where_it_has_a_closed_form():
    assert lower_bound(7, 0, 7, ALPHA) == pytest.approx(2 * ALPHA ** (1 / 7) - 1, abs=0.004)


def test_the_number_of_cases_asked_for_is_enough():
    needed = cases_needed(2, 0, 8, 0.1, ALPHA)
    assert ruling(2, 0, 8, 0.1).cases_needed == needed > 8
    assert ruling(round(needed / 4), 0, needed, 0.1).decision is Decision.ACCEPTED


def test_enough_cases_and_no_gain_is_a_rejection_and_too_few_is_not():
    assert ruling(5, 0, 100, 0.1).decision is Decision.REJECTED
    assert ruling(0, 0, 2, 0.1).decision is Decision.INSUFFICIENT_EVIDENCE
