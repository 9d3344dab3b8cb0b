"""Whatever a judge says, under `always` nobody is met with silence, and nothing runs unasked."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.shared.contract.test_any_judge import arrivals, drawings, each, mostly_not, readings
from tests.support.story import Story
from unstuck.contract.events import DeskAnswered, RoundShown, SkillDispatched, TurnRead
from unstuck.contract.values.desk import DeskRules, Intent
from unstuck.contract.values.steps import Recognize

at_the_desk = st.fixed_dictionaries(
    {"intent": st.none() | st.sampled_from(Intent)}
    | dict.fromkeys(["self_harm", "changes_subject", "wants_several", "declines"], mostly_not)
)
skill_replies = st.sampled_from([None, False, True])
plots = st.lists(st.tuples(arrivals, readings, at_the_desk, drawings, skill_replies), min_size=1, max_size=10)
desks = st.builds(
    DeskRules,
    always=st.just(True),
    offers=st.just(True),
    handoff=st.sampled_from(["people", None]),
    fitting=st.sampled_from(["login", None]),
)


def played(plot, **rules):
    story = Story(**rules)
    for number, (arrival, reading, wants, drawn, more) in enumerate(plot):
        story.receive(**arrival)
        while due := story.due():
            story.make(due[0], reading.model_copy(update=wants), drawn)
        if more is not None and story.state.deliveries:
            story.reply(f"Reply {number}.", more)
    return story


@given(plots, desks, st.sampled_from([None, "login"]), st.sampled_from([(), ("vpn", "login", "people")]))
@settings(max_examples=300)
def test_every_turn_of_a_persons_has_a_text_or_a_dispatch(plot, desk, fallback, confirm):
    state = played(plot, desk=desk, fallback=fallback, confirm=confirm).state
    for turn, received in state.received.items():
        assert received.origin != "person" or state.results[turn].text.strip() or state.results[turn].dispatch


@given(plots, desks)
@settings(max_examples=200)
def test_a_skill_runs_only_if_taken_asked_for_accepted_or_answered(plot, desk):
    story = played(plot, desk=desk)
    for event, before in each(story, SkillDispatched):
        read = next(it for it in reversed(before) if isinstance(it, TurnRead))
        said = [it for it in before if isinstance(it, DeskAnswered | RoundShown) and it.person == event.person]
        asked_for = read.reading.intent is Intent.PERSON and event.skill == desk.handoff
        accepted = read.reading.intent is Intent.YES and said and said[-1].offers == event.skill
        ran_before = any(isinstance(it, SkillDispatched) and it.skill == event.skill for it in before)
        assert isinstance(read.step, Recognize) or asked_for or accepted or ran_before
