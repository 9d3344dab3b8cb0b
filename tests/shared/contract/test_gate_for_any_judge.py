"""A judge that reads every message as a sure take cannot make a skill act, whatever the person was asked."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.story import OPENING, at_the_desk, draft, drawing
from unstuck.contract.rules import gate
from unstuck.contract.values.acts import Act
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.readings import Drawing

YESES = ["yes", "yep, go ahead", "👍", "run it"]
POSITIONS = {"1": 0, "the second one please": 1}
LINE_WORDS = {"it's the disk one": "disk", "vpn": "vpn"}
OTHERS = [
    *("no. the badge", "that's it, I give up", "yes, but not now", "yeah right", "Très bien", "2?", "not the disk"),
    *("Also, saves fail for the 264th time", "yes\n- actually no", "disk or vpn", "I don't know", "no", "ok thanks"),
]
TWO_PROBLEMS = Drawing(lines=(draft("disk"), draft("vpn", "the intranet vanishes")))


def one_line(story):
    story.say(OPENING, draws=drawing("disk"))


def two_lines(story):
    story.say(OPENING, draws=TWO_PROBLEMS)


def a_short_offer(story):
    story.say("saves fail", "request", draws=Drawing(lines=(draft("disk"),), clear=True))


def whether_to_go_on(story):
    two_lines(story)
    story.take("disk", kind="lean")


def a_check(story):
    two_lines(story)
    story.say("I don't know")


def a_person(story):
    story.say("saves fail", "request", draws=Drawing(lines=(draft("disk"),), weak=True))


def the_next_problem(story):
    two_lines(story)
    story.say(str(story.position("disk") + 1))
    story.reply()


def a_skills_own(story):
    two_lines(story)
    story.say("/login")
    story.reply("Which account?", more=True)


def a_declined_take(story):
    two_lines(story)
    story.take("disk", declines=True)


def leave_to_read(story):
    two_lines(story)
    person = story.state.participant(None)
    asked = person._replace(question=type(person.question)(Asks.READ, person.question.turn))
    story.state = story.state._replace(participants={None: asked})


QUESTIONS = [
    *(one_line, two_lines, a_short_offer, whether_to_go_on, a_check),
    *(a_person, the_next_problem, a_skills_own, a_declined_take, leave_to_read),
]
sure_takes = st.builds(
    Act,
    kind=st.sampled_from(["take", "take", "yes", "several"]),
    line=st.sampled_from([0, 1, None]),
    asks_to_run=st.booleans(),
    reopens=st.booleans(),
)
replies = st.tuples(st.sampled_from([*YESES, *POSITIONS, *LINE_WORDS, *OTHERS, *OTHERS]), sure_takes, st.booleans())


def plainly_chosen(story, text):
    """The skill that these words choose, by the test's own account of what the person was last asked."""
    person = story.state.participant(None)
    lines = [line.skill for line in person.run.round.lines] if person.run else []
    question = person.question
    if question and question.asks is Asks.SKILL:
        return question.skill
    if question and question.asks is Asks.WITHHELD:
        return question.skill if text == "run it" else None
    if text in YESES and question and question.asks is Asks.WHICH_LINE:
        return lines[0] if len(lines) == 1 else None
    if text in YESES:
        return question and question.skill
    if text in POSITIONS:
        return dict(enumerate(lines)).get(POSITIONS[text])
    offered = question.skill if question and question.asks is Asks.OFFER else None
    return LINE_WORDS.get(text) if LINE_WORDS.get(text) in (*lines, offered) else None


def only_a_plain_answer_acts(ask, conversation):
    story = at_the_desk(telling=())
    ask(story)
    for text, act, is_behind in conversation:
        chosen = None if is_behind else plainly_chosen(story, text)
        result = story.say(text, seen=0 if is_behind else None, **act.model_dump(exclude_defaults=True))
        if result.dispatch and result.dispatch.skill != "people":
            assert result.dispatch.skill == chosen, "a skill acted without a plain answer"


def play(ask, **changes):
    conversations = given(st.lists(replies, min_size=1, max_size=4))
    settings(**changes)(conversations(lambda conversation: only_a_plain_answer_acts(ask, conversation)))()


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_skill_that_acts_runs_only_on_a_plain_answer(ask):
    play(ask, max_examples=150)


def test_these_are_every_kind_of_question():
    stories = [at_the_desk(telling=()) for _ in QUESTIONS]
    for ask, story in zip(QUESTIONS, stories, strict=True):
        ask(story)
    assert {story.state.participant(None).question.asks for story in stories} == set(Asks)


@pytest.mark.parametrize("ask", QUESTIONS)
def test_it_fails_with_the_gate_taken_out(monkeypatch, ask):
    monkeypatch.setattr(gate, "_is_plain", lambda utterance, wish: wish.basis is not gate.Basis.MATCH)
    with pytest.raises(AssertionError, match="without a plain answer"):
        play(ask, max_examples=150, phases=[Phase.generate], report_multiple_bugs=False)
