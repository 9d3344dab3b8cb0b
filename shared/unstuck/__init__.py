"""Unstuck's public Python. Anything that is not exported here may change in any release."""

from unstuck.client import Client
from unstuck.contract.results import Result
from unstuck.contract.turns import Turn
from unstuck.dispatch import Dispatch, Reply
from unstuck.errors import UnstuckError
from unstuck.skill import Skill

__all__ = ["Client", "Dispatch", "Reply", "Result", "Skill", "Turn", "UnstuckError"]
