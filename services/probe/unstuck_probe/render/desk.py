"""The desk's replies."""

from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.desk import DeskReply, Says
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Pass, Recognize
from unstuck.text.markdown import inline
from unstuck.text.wording import Wording
from unstuck_probe.render import asides
from unstuck_probe.render.lines import named

MAX_EXAMPLES = 6

_OFFERING_A_PERSON = (Says.NOTHING_FITS, Says.NO_STATUS, Says.NOT_IN_TEXT, Says.UNWANTED, Says.WITHDRAWN)
"""With no hand-off, these suggest another way on."""


def reply(utterance: Utterance, step: Pass | Recognize, catalog: Catalog, say: Wording, reminder: str) -> str:
    """All that the desk says to the turn, which may be nothing. Words of care always come first."""
    is_for_a_human = step.call is not None and step.call.handoff and step.reply is None
    notes = "" if is_for_a_human or isinstance(step, Recognize) else asides.notes(utterance, catalog, say)
    if step.reply is None:
        return notes
    said = asides.joined(" ", [_said(utterance, step.reply, catalog, say), _way_on(step, step.reply, say)])
    paragraphs = [said, notes] if step.reply.says is Says.CARE else [notes, said]
    text = asides.joined("\n\n", [*paragraphs, reminder])
    return say.unrepeated(text, utterance.state.turns, last=step.reply.says is Says.CARE)


def reminder(line: Line, catalog: Catalog, say: Wording, *, acts: bool) -> str:
    """Offers the person's other problem."""
    quote = inline(line.grounds[0].quote.rstrip(".!"), 120)
    skill = catalog.by_name.get(line.skill or "")
    if acts and skill:
        return say("desk.next_problem_acts", quote=quote, skill=named(skill, say, acts=True))
    return say("desk.next_problem", quote=quote, skill=inline(asides.title(line.skill, catalog)))


def _said(utterance: Utterance, desk_reply: DeskReply, catalog: Catalog, say: Wording) -> str:
    if desk_reply.says is Says.ABILITIES:
        return _abilities(utterance, catalog, say)
    if desk_reply.says is Says.FOLLOW_UP:
        return utterance.act.text or ""
    if desk_reply.says is Says.NOT_IN_TEXT and utterance.act.text:
        return say("desk.nearest_in_text", text=utterance.act.text)
    if desk_reply.says in (Says.STILL_OPEN, Says.OFFER_STANDS):
        return _what_a_yes_does(utterance, catalog, say)
    if desk_reply.says is Says.INTERRUPTED:
        asked = utterance.state.turns[utterance.question.turn].text
        return asides.joined("\n\n", [say("desk.interrupted"), asked])
    return say(f"desk.{desk_reply.says}")


def _what_a_yes_does(utterance: Utterance, catalog: Catalog, say: Wording) -> str:
    """A round's question names no skill where it has only one line."""
    skill = utterance.question.skill or utterance.run.round.lines[0].skill
    if skill == utterance.rules.handoff:
        return say("desk.offer_stands")
    return say("desk.still_open", skill=inline(asides.title(skill, catalog)))


def _way_on(step: Pass | Recognize, desk_reply: DeskReply, say: Wording) -> str:
    if desk_reply.offers:
        return say("desk.offer_person")
    if desk_reply.says is Says.CARE:
        return _after_care(step, say)
    return say("desk.try_again") if desk_reply.says in _OFFERING_A_PERSON else ""


def _after_care(step: Pass | Recognize, say: Wording) -> str:
    if step.call is None:
        return say("desk.care_alone")
    is_already_with_a_person = isinstance(step, Pass) and not step.stops
    return "" if is_already_with_a_person else say("desk.handing_off")


def _abilities(utterance: Utterance, catalog: Catalog, say: Wording) -> str:
    skills = list(catalog.candidates.values())
    spread = {position * len(skills) // MAX_EXAMPLES for position in range(MAX_EXAMPLES if skills else 0)}
    listed = "\n".join(say("line.brief", situation=named(skills[position], say)) for position in sorted(spread))
    closing = [say("desk.abilities_closing"), say("desk.ask_for_person") if utterance.rules.handoff else ""]
    return asides.joined("\n\n", [say("desk.abilities"), listed, asides.joined(" ", closing)])
