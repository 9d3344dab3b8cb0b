from dataclasses import replace

from tests.support.chaos.faults import KINDS
from tests.support.chaos.run import Plan, run
from tests.support.chaos.stores import Single

SHORT = Plan(turns=400, faults=8, conversations=40, gap=0.4, patience=600)


async def test_no_fault_breaks_the_promise(tmp_path):
    outcome = await run(SHORT, tmp_path)
    assert (outcome.breaches, set(outcome.faults)) == ([], {*KINDS, *Single.kinds})


async def test_the_checker_fails_once_the_appends_check_is_taken_out(tmp_path):
    outcome = await run(replace(SHORT, turns=100, faults=0, gap=100, patience=30, checked=False), tmp_path)
    assert any("acknowledged as" in breach or "numbered" in breach for breach in outcome.breaches)
