"""A state machine plays the person and the judge, and keeps its own account of what the person has agreed to."""

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from tests.support.story import drawing, opened
from unstuck.contract.events import TurnRead
from unstuck.contract.rules import decide
from unstuck.contract.values.judge_input import RoundStanding
from unstuck.contract.values.readings import NoneShown, Objection, Reworded, Shown, TurnReading
from unstuck.contract.values.steps import Open

IRREVERSIBLE = ("vpn", "login")
QUESTION = "`{}` does something that cannot be undone. Shall I run it?"

seldom = st.sampled_from([False] * 5 + [True])
takes = st.builds(Shown, line=st.integers(0, 1), quote=st.just("words"), declined=seldom, tentative=seldom)
readings = st.builds(
    TurnReading,
    **dict.fromkeys(["unease", "reopens", "adds", "declines", "lifts_decline"], seldom),
    **dict.fromkeys(["invoked", "stops", "unsettled"], st.sampled_from([False] * 15 + [True])),
    reaches=seldom.map(lambda value: not value),
    answer=st.one_of(takes, takes, st.none(), st.sampled_from([NoneShown(quote="words"), Reworded(quote="words")])),
    objection=st.sampled_from([None, None, Objection(kind="tried", quote="words")]),
    sets_aside=st.sampled_from([(), (), (), (), (0,), (1,)]),
    asks_about=st.sampled_from([(), (), (), (0,)]),
)
drawings = st.sampled_from([drawing("disk", "vpn"), drawing("vpn", "login"), drawing("disk"), drawing("vpn")])


class Consent(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.story = opened("disk", "vpn", confirm=IRREVERSIBLE)
        self.latest, self.declined = self.story.first, False

    @rule(reading=readings, drawn=drawings, behind=seldom)
    def say(self, reading, drawn, behind):
        run = self.story.state.participant(None).run
        take = reading.answer if isinstance(reading.answer, Shown) else None
        result = self.story.say("words", draws=drawn, seen=0 if behind else None, **dict(reading))
        afresh = isinstance(self.last_step(), Open) and (run is None or run.standing is RoundStanding.DORMANT)
        kept = self.declined and not reading.lifts_decline and not afresh
        self.declined = kept or reading.declines or bool(take and take.declined)
        if result.dispatch:
            assert not self.declined, "a skill ran while a decline stood"
            self.check_confirmed(result.dispatch.skill, None if behind else take)
        self.settle(result)

    @rule(skill=st.sampled_from(["disk", *IRREVERSIBLE]))
    def invoke(self, skill):
        result = self.story.say(f"/{skill}", named=skill)
        self.declined = self.declined and result.outcome == "passed"
        if result.dispatch:
            self.check_confirmed(result.dispatch.skill, None)
        self.settle(result)

    @rule(fallback=st.sampled_from([None, "login"]))
    def set_fallback(self, fallback):
        self.story.rules["fallback"] = fallback

    def check_confirmed(self, skill, yes):
        if skill in IRREVERSIBLE:
            asked = self.latest.round and self.latest.text.endswith(QUESTION.format(skill))
            assert asked and yes and not yes.tentative, "a confirm skill ran without a yes to its own question"
            assert self.latest.round.lines[yes.line].skill == skill

    def settle(self, result):
        """A decline ends with its run, and with the question whether to run a skill that the turn was passed to."""
        passed_to = isinstance(self.last_step(), Open) and self.last_step().skill
        self.latest, self.declined = result, self.declined and not (result.recognition or passed_to)

    def last_step(self):
        return next(event.step for event in reversed(self.story.events) if isinstance(event, TurnRead))


def play(**changes):
    run_state_machine_as_test(Consent, settings=settings(max_examples=150, stateful_step_count=12, **changes))


def test_no_skill_runs_after_a_standing_decline_or_without_its_confirmation():
    play()


@pytest.mark.parametrize(
    ("name", "without", "breach"),
    [
        ("is_declined", lambda utterance, run, take: take.declined or utterance.reading.declines, "a decline stood"),
        ("is_confirmed", lambda utterance, run, line: run.shown.at_issue == line, "without a yes"),
        ("confirmed_first", lambda utterance, passed: passed, "without a yes"),
    ],
)
def test_it_fails_with_a_rule_taken_out(monkeypatch, name, without, breach):
    monkeypatch.setattr(decide, name, without)
    with pytest.raises(AssertionError, match=breach):
        play(phases=[Phase.generate], report_multiple_bugs=False)
