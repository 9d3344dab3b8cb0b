"""Whether a clause rules a situation out, as the reader's model has it."""

from unstuck_probe.reader.labels import Act
from unstuck_probe.reader.network import shared_network
from unstuck_probe.reader.plain import gist
from unstuck_probe.reader.thresholds import CLOSE
from unstuck_probe.reader.tokens import LineInput


def denies(clause: str, situation: str, skill: str) -> bool:
    said = shared_network().predict(clause.split(), [LineInput(0, 1, gist(situation), skill)])
    return said.chance(Act.DENY, Act.SOLVED) >= CLOSE
