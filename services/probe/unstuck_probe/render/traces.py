"""The close of a run: the person's answer, how it was read, and what now runs."""

from unstuck.contract.rules.quoting import plain_words
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.plain import Plain
from unstuck.contract.values.rounds import Answered, SkillRun
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Recognize
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_probe.render import asides


def trace(utterance: Utterance, step: Recognize, catalog: Catalog, say: Wording) -> str:
    recognition = step.recognition
    skill = inline(asides.title(recognition.skill, catalog))
    if step.cancelled:
        sentences = [say("trace.cancelled", skill=skill)]
    else:
        is_tapped = utterance.plain is not None and utterance.plain.kind is Plain.TAPPED
        answer = _answer(step, catalog, say, is_tapped=is_tapped)
        sentences = [answer, *_dissent(step, say), _what_runs(utterance, step, catalog, say)]
    text = asides.joined("\n\n", [asides.notes(utterance, catalog, say), asides.joined(" ", sentences)])
    return say.unrepeated(text, utterance.state.turns)


def _answer(step: Recognize, catalog: Catalog, say: Wording, *, is_tapped: bool) -> str:
    recognition = step.recognition
    quote = inline(step.quote.rstrip("."), 80)
    if recognition.answer is Answered.NONE_SHOWN:
        return say("trace.none_fit", quote=quote)
    if recognition.answer is Answered.REWORDED:
        return say("trace.reworded", situation=inline((recognition.situation or "").rstrip("."), 400))
    if recognition.skill is None:
        return say("trace.taken", quote=quote, skill=inline((recognition.situation or "").rstrip("."), 120))
    title = asides.title(recognition.skill, catalog)
    if is_tapped or plain_words(step.quote) == plain_words(title):
        return say("trace.tapped", skill=inline(title))
    return say("trace.taken", quote=quote, skill=inline(title))


def _dissent(step: Recognize, say: Wording) -> list[str]:
    return [say("trace.over", dissent=inline(text, 800)) for text in step.recognition.dissent]


def _what_runs(utterance: Utterance, step: Recognize, catalog: Catalog, say: Wording) -> str:
    """A skill that only tells needs no announcing, since its answer follows. A tool has its values to show first."""
    recognition = step.recognition
    if recognition.run is SkillRun.DECLINED:
        title = inline(asides.title(recognition.skill, catalog))
        return say("trace.declined", skill=title, command=f"`/{code(recognition.skill or '')}`")
    if recognition.run is None:
        return "" if step.reply or step.then else say("trace.nothing")
    skill = catalog.by_name.get(recognition.skill or "")
    is_a_tool = skill is not None and skill.remote is not None and skill.remote.protocol == "mcp"
    return "" if is_a_tool or recognition.skill in utterance.rules.telling else say("trace.starting")
