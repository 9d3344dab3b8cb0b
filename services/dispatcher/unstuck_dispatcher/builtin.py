"""A built-in skill's reply: its body, or a model following that body as advice."""

import logging

from unstuck.contract.values.readings import Judgment
from unstuck.contract.values.skills import SkillEntry
from unstuck.contract.values.turns import Kind
from unstuck.llm.call import Model
from unstuck.llm.faults import ModelFailed
from unstuck.llm.prompts import cut, prompt
from unstuck.sdk.dispatch import Dispatch

logger = logging.getLogger(__name__)


async def builtin_reply(model: Model | None, skill: SkillEntry, dispatch: Dispatch) -> tuple[str, Judgment | None]:
    body = skill.body or skill.description
    if model is None:
        return body, None
    said = [turn.seen_by(dispatch.person) for turn in dispatch.turns if turn.kind not in (Kind.ROUND, Kind.TRACE)]
    data: dict[str, object] = {
        "skill": {"name": skill.name, "description": cut(skill.description, 1024), "body": cut(body, 8000)},
        "situation": dispatch.situation,
        "dissent": dispatch.dissent,
        "turns": [{"from": turn.origin.value, "text": cut(turn.text, 1200)} for turn in said[-8:]],
    }
    try:
        text, judgment = await model.write(prompt(__package__, "advise"), data)
    except ModelFailed as failure:
        logger.warning("%s replies with its body as written: %s.", skill.name, failure)
        return body, Judgment(judge="body", stands_in_for=model.name, cause=str(failure))
    # A front end would fetch an image unasked, and its address can carry the conversation away.
    return text.replace("![", "!\\["), judgment
