"""Having a model draft the fields that sharpen a skill's line."""

from pydantic import BaseModel

from unstuck.contract.values.skills import SkillEntry
from unstuck.llm.call import Model
from unstuck.llm.faults import BadReply
from unstuck.llm.prompts import cut, prompt

_FIELDS = ("situation", "rules_out", "examples")


class SkillText(BaseModel):
    situation: str
    rules_out: str
    examples: list[str]


def lacks(skill: SkillEntry) -> list[str]:
    return [name for name in _FIELDS if not getattr(skill, name)]


async def enriched(model: Model, skill: SkillEntry) -> SkillEntry:
    """The skill with what it lacked. What its author wrote stays."""

    def accept(reply: SkillText) -> SkillEntry:
        examples = tuple(dict.fromkeys(filter(None, map(_line, reply.examples))))[:5]
        drafted = {"situation": _line(reply.situation), "rules_out": _line(reply.rules_out), "examples": examples}
        if blank := [name for name in lacks(skill) if not drafted[name]]:
            raise BadReply(f"`{blank[0]}` is blank")
        return skill.model_copy(update={name: drafted[name] for name in lacks(skill)})

    data: dict[str, object] = {
        "name": skill.name,
        "description": cut(skill.description, 1500),
        "body": cut(skill.body, 2000),
    }
    return (await model.ask(prompt(__package__, "enrich"), data, SkillText, accept))[0]


def _line(text: str) -> str:
    return " ".join("".join(mark for mark in text if mark.isprintable() or mark.isspace()).split()).strip("…")[:300]
