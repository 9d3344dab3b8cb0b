"""The events that record a step, each worded once. Ids and the shuffle are arguments, so this is pure."""

from dataclasses import dataclass
from typing import Any

from unstuck.contract import events as e
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.readings import Drawing, Judgment
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Cause, Note, Pass, Recognize, SkillCall, StartRun, Step
from unstuck.text.wording import Wording
from unstuck_probe.render import desk
from unstuck_probe.render.traces import trace


@dataclass(frozen=True)
class Occasion:
    """An utterance that is being answered, with what the words of the answer are made from."""

    utterance: Utterance
    catalog: Catalog
    say: Wording
    dispatch_id: str = ""
    dispatch_catalog: str = ""
    """The version by which a passed turn is delivered."""
    excerpt: str | None = None

    @property
    def addressed(self) -> dict[str, Any]:
        return {"person": self.utterance.person, "answers": self.utterance.answers}

    @property
    def next_turn(self) -> int:
        return len(self.utterance.state.turns)


def after_reading(occasion: Occasion, step: Step) -> list[e.Event]:
    """Whatever the step settles at once. A step that needs lines drawn settles nothing yet."""
    events = _help_report(occasion, step)
    if isinstance(step, Recognize) and step.then is None:
        events += recognized(occasion, step)
    elif isinstance(step, Pass):
        events += passed(occasion, step)
    elif isinstance(step, Note):
        events.append(e.TurnNoted(**occasion.addressed))
    return events


def recognized(occasion: Occasion, step: Recognize, *, continues: bool = False) -> list[e.Event]:
    """A trace always precedes its dispatch."""
    text = trace(occasion.utterance, step, occasion.catalog, occasion.say)
    closed = e.SituationRecognized(
        **occasion.addressed, turn=occasion.next_turn, recognition=step.recognition, text=text, continues=continues
    )
    events: list[e.Event] = [closed]
    if step.call:
        events.append(_dispatch(occasion, step.call, occasion.utterance.run.catalog, step.recognition.dissent))
    return events + _said_after(occasion, step, closed.turn + 1)


def passed(
    occasion: Occasion, step: Pass, drawing: Drawing | None = None, judgment: Judgment | None = None
) -> list[e.Event]:
    """With a drawing, the desk answers in place of a round."""
    telling = occasion.utterance.rules.telling if drawing else ()
    events: list[e.Event] = [
        e.TurnPassed(
            **occasion.addressed,
            stops=step.stops,
            holds=step.holds,
            drawing=drawing,
            judgment=judgment,
            telling=telling,
        )
    ]
    if step.call:
        question = occasion.utterance.participant.question
        was_offered = question is not None and question.asks is Asks.OFFER
        at_once = (drawing is not None or was_offered) and not (step.call.fallback or step.call.handoff)
        events.append(_dispatch(occasion, step.call, occasion.dispatch_catalog, at_once=at_once))
    return events + _said_after(occasion, step, occasion.next_turn)


def _dispatch(
    occasion: Occasion, call: SkillCall, catalog: str, dissent: tuple[str, ...] = (), *, at_once: bool = False
) -> e.SkillDispatched:
    """The one way to a dispatch."""
    return e.SkillDispatched(
        **occasion.addressed,
        id=occasion.dispatch_id,
        skill=call.skill,
        catalog=catalog,
        situation=call.situation,
        grounds=call.grounds,
        dissent=dissent,
        handoff=call.handoff or None,
        fallback=call.fallback or None,
        at_once=at_once or None,
        excerpt=occasion.excerpt,
    )


def _said_after(occasion: Occasion, step: Pass | Recognize, turn: int) -> list[e.Event]:
    """The desk's reply, and the offer of the person's next problem. After a dispatch, that waits for the reply."""
    utterance, catalog, say = occasion.utterance, occasion.catalog, occasion.say
    events: list[e.Event] = []
    put_off = tuple(line for line in step.put_off if line.skill not in utterance.rules.withdrawn)
    reminder = ""
    if put_off:
        reminder = desk.reminder(put_off[0], catalog, say, acts=put_off[0].skill not in utterance.rules.telling)
    if step.call and put_off:
        waiting = {"dispatch": occasion.dispatch_id, "lines": put_off, "text": reminder, "offers": True}
        events.append(e.LinesPutOff.model_validate(occasion.addressed | waiting))
        put_off, reminder = (), ""
    if text := desk.reply(utterance, step, catalog, say, reminder):
        says = step.reply.says if step.reply else None
        offers = step.reply.offers if step.reply else None
        events.append(
            e.DeskAnswered(**occasion.addressed, turn=turn, text=text, says=says, offers=offers, put_off=put_off)
        )
    return events


def _help_report(occasion: Occasion, step: Step) -> list[e.Event]:
    served, kind = occasion.utterance.served, occasion.utterance.act.kind
    tries_again = isinstance(step, StartRun) and step.cause is Cause.NOT_HELPED
    if served is None or not (tries_again or kind in (ActKind.HELPED, ActKind.NOT_HELPED)):
        return []
    return [e.HelpReported(**occasion.addressed, dispatch=served.dispatched.id, helped=kind is ActKind.HELPED)]
