"""Scores the drawer on the catalogs in `catalogs/`, at its own calibration and at those around it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

from unstuck.contract.values.judge_input import JudgeInput
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.turns import Turn
from unstuck.text.wording import Wording
from unstuck_catalog.sources import load
from unstuck_probe.drawer.drawer import Drawer
from unstuck_probe.drawer.selection import Calibration

CATALOGS = Path(__file__).with_name("catalogs")
STEP = 0.02


def main() -> None:
    calibrations = list(_around(Calibration()))
    found: dict[Calibration, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    drawer = Drawer(Wording())
    for cases in sorted(CATALOGS.glob("*/cases.jsonl")):
        catalog = Catalog.of(load([cases.with_name("skills.jsonl")]).skills.values())
        for case in map(json.loads, cases.read_text("utf-8").splitlines()):
            turn = Turn(turn=0, text=case["text"])
            for drawer.calibration in calibrations:
                drawing, scores = drawer.draw(JudgeInput(catalog, [turn], (turn,))), found[drawer.calibration]
                shown = [line.skill for line in drawing.lines]
                scores[f"{case['kind']} right"].append(case["skill"] in shown if case["skill"] else not shown)
                scores[f"{case['kind']} lines"].append(len(shown))
                scores[f"{case['kind']} firm"].append(bool(shown) and not drawing.weak)
    for calibration, scores in found.items():
        print(calibration, *(f"{name} {mean(values):.2f}" for name, values in scores.items()), sep="  ")


def _around(calibration: Calibration) -> Iterator[Calibration]:
    yield calibration
    for name, (few, many) in vars(calibration).items():
        for change in (-STEP, STEP) if few else ():
            yield replace(calibration, **{name: (round(few + change, 2), round(many + change, 2))})


if __name__ == "__main__":
    main()
