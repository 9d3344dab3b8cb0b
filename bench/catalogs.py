"""Generated catalogs of any size, in which no two skills are alike."""

import itertools
import random

from unstuck.contract.values.skills import SkillEntry

_TEAMS = (
    "billing search payroll mobile support shipping legal design sales data security research media retail travel ops"
)
_THINGS = (
    "disk queue cache index login export report backup router printer build deploy ledger invoice calendar mailbox "
    "dashboard webhook schema certificate upload replica sensor scanner badge forecast archive licence session "
    "gateway budget roster ticket survey catalog contract refund tunnel cluster scheduler"
)
_TROUBLES = (
    "is full,is slow,keeps crashing,has expired,is out of date,loses records,shows duplicates,times out,is locked,"
    "costs too much,is misconfigured,drops requests,is unreachable,runs twice,never finishes,is corrupted,"
    "leaks data,rejects everyone,has no owner,drifts"
)


def generated(count: int) -> list[SkillEntry]:
    every = list(itertools.product(_TEAMS.split(), _THINGS.split(), _TROUBLES.split(",")))
    return [
        SkillEntry(
            name=f"{team}-{thing}-{trouble.replace(' ', '-')}",
            description=f"Finds out why the {team} {thing} {trouble}. Use when the {team} team's {thing} {trouble}.",
        )
        for team, thing, trouble in random.Random(0).sample(every, len(every))[:count]
    ]
