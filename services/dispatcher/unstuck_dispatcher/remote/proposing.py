"""A model's proposal of a tool's arguments. Code keeps only those that the person's own words give."""

import logging
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from unstuck.llm.call import Model
from unstuck.llm.faults import ModelFailed
from unstuck.llm.prompts import cut, prompt
from unstuck_dispatcher.remote.forms import BadValue, Form

logger = logging.getLogger(__name__)


class ProposedArgument(BaseModel):
    name: str
    value: str | float | bool
    quote: str = ""


class ProposedArguments(BaseModel):
    arguments: list[ProposedArgument] = []


async def proposed(model: Model, form: Form, said: list[str]) -> dict[str, Any]:
    fields, words = {field.name: field for field in form.fields}, "\n".join(said).casefold()

    def grounded(reply: ProposedArguments) -> dict[str, Any]:
        values = {}
        for each in reply.arguments:
            text = f"{each.value:.15g}" if isinstance(each.value, float) else str(each.value)
            if field := fields.get(each.name):
                # A choice may be named in other words. Any other value must be there as it stands.
                evidence = each.quote if field.choices or field.kind == "boolean" else text
                if evidence.strip() and evidence.strip().casefold() in words:
                    with suppress(BadValue):
                        values[each.name] = field.value(text)
        return values

    wanted = [
        {
            "name": name,
            "type": it.kind,
            "about": cut(str(it.schema.get("description", "")), 300),
            "choices": it.choices[:50],
        }
        for name, it in fields.items()
    ]
    data: dict[str, object] = {"wanted": wanted[:20], "said": [cut(text, 1200) for text in said[-8:]]}
    try:
        return (await model.ask(prompt("unstuck_dispatcher", "arguments"), data, ProposedArguments, grounded))[0]
    except ModelFailed as failure:
        logger.warning("A tool's arguments are all asked for: %s.", failure)
        return {}
