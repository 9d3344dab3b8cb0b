"""Unstuck's public Python. Anything that is not exported here may change in any release."""

from unstuck.contract.values.results import Result
from unstuck.contract.values.turns import Turn
from unstuck.errors import UnstuckError
from unstuck.sdk.client import Client
from unstuck.sdk.dispatch import Dispatch, Reply
from unstuck.sdk.skill import Skill

__all__ = ["Client", "Dispatch", "Reply", "Result", "Skill", "Turn", "UnstuckError"]
