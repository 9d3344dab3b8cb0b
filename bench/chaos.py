"""python -m bench.chaos. Exit 1 on any breach."""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.chaos.run import Plan, run


def main() -> bool:
    parser = argparse.ArgumentParser()
    for name in ("seed", "turns", "faults", "conversations"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    parser.add_argument("--without-check", dest="checked", action="store_false", help="take out the append's check")
    plan = Plan(**vars(parser.parse_args()))
    with tempfile.TemporaryDirectory() as folder:
        outcome = asyncio.run(run(plan, Path(folder), time_recovery=plan.checked))
    print(f"Seed {plan.seed}: {outcome.turns:,} turns, {outcome.faults.total()} faults {dict(outcome.faults)}")
    print(f"Answers by status: {dict(outcome.statuses)}. Dead letters: {outcome.parked}.")
    if outcome.resumed is not None:
        print(f"Stranded work resumed after {outcome.resumed:.1f} s, against a limit of 10.")
    print(f"Breaches: {len(outcome.breaches)}", *outcome.breaches[:20], sep="\n  ")
    return not outcome.breaches and (outcome.resumed or 0) <= 10


if __name__ == "__main__":
    sys.exit(not main())
