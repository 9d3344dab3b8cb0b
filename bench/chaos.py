"""python -m bench.chaos. Exit 1 on any breach."""

import argparse
import asyncio
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.support.chaos.run import Plan, run


def main() -> bool:
    parser = argparse.ArgumentParser()
    for name in ("seed", "turns", "faults", "conversations"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    parser.add_argument("--only", choices=("single", "replicated"))
    parser.add_argument("--without-check", dest="checked", action="store_false", help="take out the append's check")
    parser.add_argument("--without-waiting", dest="waits_for_replica", action="store_false", help="set replicas = 0")
    options = vars(parser.parse_args())
    only, whole = options.pop("only"), Plan(**options)
    part = whole if only else replace(whole, turns=-(-whole.turns // 2), faults=-(-whole.faults // 2))
    parts = {"single": part, "replicated": replace(part, replicated=True)}
    verdicts = [_holds(name, plan) for name, plan in parts.items() if only in (None, name)]
    return all(verdicts)


def _holds(name: str, plan: Plan) -> bool:
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    outcome = asyncio.run(run(plan, folder, time_recovery=plan.checked and name == "single"))
    print(f"{name}, seed {plan.seed}: {outcome.turns:,} turns, {outcome.faults.total()} faults {dict(outcome.faults)}")
    print(f"Answers by status: {dict(outcome.statuses)}. Dead letters: {outcome.parked}.")
    if outcome.resumed is not None:
        print(f"Stranded work resumed after {outcome.resumed:.1f} s, against a limit of 10.")
    print(f"Breaches: {len(outcome.breaches)}", *outcome.breaches[:20], sep="\n  ", flush=True)
    if outcome.breaches:
        print(f"Redis's files and the services' log are in {folder}.")
    else:
        shutil.rmtree(folder)
    return not outcome.breaches and (outcome.resumed or 0) <= 10


if __name__ == "__main__":
    sys.exit(not main())
