"""The files of other tools. They are told from ours by their content, and are read but never rewritten."""

from pathlib import Path

from unstuck_catalog.fields import SkillRecord
from unstuck_catalog.formats.imports import rasa, refusals, tool_lists


def foreign_records(path: Path, document: object) -> list[SkillRecord] | None:
    """The skills of another tool's JSON or YAML document, or why it is no catalog. None if it is in our format."""
    return rasa.records(document) or tool_lists.records(document) or refusals.records(path, document) or None
