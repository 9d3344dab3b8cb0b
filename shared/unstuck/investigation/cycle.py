"""The stages in their order, for one person's latest exchange."""

from collections.abc import Sequence
from dataclasses import dataclass

from unstuck.contract.events import RoundShown
from unstuck.contract.run import Exchange
from unstuck.contract.values.turns import Turn
from unstuck.investigation.assessment import LOOKS_BACK, Assessment, assess
from unstuck.investigation.behaviour import Choice, select
from unstuck.investigation.graph import Graph, update
from unstuck.investigation.inventory import INVENTORY, Behaviour
from unstuck.investigation.narrative import Narrative, narrate


@dataclass(frozen=True, slots=True)
class Cycle:
    graph: Graph
    narrative: Narrative
    assessment: Assessment
    behaviour: Choice


def cycle(exchanges: Sequence[Exchange], turns: Sequence[Turn]) -> Cycle:
    graphs = [Graph()]
    for exchange in exchanges:
        graphs.append(update(graphs[-1], exchange, turns))
    *earlier, narrative = map(narrate, graphs[1:][-LOOKS_BACK:] or graphs)
    rounds = (each.outcome for each in exchanges[:-1] if isinstance(each.outcome, RoundShown))
    used = [Behaviour(each.behaviour) for each in rounds if each.behaviour and each.behaviour in INVENTORY]
    assessment = assess(narrative, earlier, used)
    return Cycle(graphs[-1], narrative, assessment, select(assessment))
