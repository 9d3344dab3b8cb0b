"""What the local judge makes of a message, given the catalog and the help that the person has just had."""

import pytest

from tests.services.probe.reader.rounds import local_judge
from unstuck.contract.values.judge_input import HelpGiven, JudgeInput, SetAside
from unstuck.contract.values.questions import Asks, Question
from unstuck.contract.values.rounds import Ground, Line, Round
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.turns import Turn

ARTICLES = {
    "Lockers": "Lockers are beside the showers. A key costs $2, which you get back. They are emptied every night.",
    "Prices": "A swim costs $6. A monthly pass costs $40. Children pay half price.",
    "Swimming lessons": "Lessons are on Saturday mornings. Book them at the front desk.",
}
CATALOG = Catalog.of(
    SkillEntry(name=title.split()[-1].lower(), title=title, description=title, body=body, article=True)
    for title, body in ARTICLES.items()
)


async def read(text, **setting):
    turns = (Turn(turn=0, text="hm"), Turn(turn=1, kind="reply", origin="assistant", text="…"), Turn(turn=2, text=text))
    act, _ = await local_judge().read(JudgeInput(CATALOG, turns, turns[-1:], **setting))
    return act


async def after_lockers(text):
    return await read(text, help_given=HelpGiven(CATALOG.by_name["lockers"], "lockers?", ARTICLES["Lockers"]))


async def from_a_list(text, is_a_menu):
    grounds = (Ground(turn=0, quote="hm"),)
    skills = CATALOG.candidates.values()
    lines = tuple(Line(situation=skill.label, grounds=grounds, rules_out="no", skill=skill.name) for skill in skills)
    shown = Round(turn=1, lines=lines)
    act = await read(text, round=shown, question=Question(Asks.WHICH_LINE, 1), is_a_menu=is_a_menu)
    return act.kind, None if act.line is None else lines[act.line].skill


async def test_a_question_that_points_back_stays_on_its_subject_though_another_skill_fits_its_words():
    act = await after_lockers("how much does that cost?")
    assert act.kind == "follow_up" and "$2" in act.text


async def test_a_question_with_a_subject_of_its_own_is_a_new_request():
    assert (await after_lockers("when are the swimming lessons?")).kind == "request"


@pytest.mark.parametrize("text", ["are there towels i can borrow", "hello is there a sauna in the building?"])
async def test_a_short_question_is_no_greeting(text):
    assert (await read(text)).kind == "request"


@pytest.mark.parametrize("text", ["Prices?", "prices, I guess"])
async def test_a_doubtful_choice_is_enough_from_a_menu_and_not_from_a_round(text):
    assert await from_a_list(text, is_a_menu=True) == ("take", "prices")
    assert (await from_a_list(text, is_a_menu=False))[0] != "take"


async def test_more_unease_is_no_news_and_a_detail_beside_it_is():
    assert (await from_a_list("I don't know really, it just doesn't seem right", is_a_menu=False))[0] == "unsure"
    assert (await from_a_list("something is weird, it only happens near the roof", is_a_menu=False))[0] == "trouble"


async def test_a_question_about_something_else_leaves_a_menu():
    assert await from_a_list("so do you sell towels or not", is_a_menu=True) == ("request", None)


async def to_a_tool(text):
    asked = "I need a few details for **Book a lane**.\n\nWhat should I put for **Team**?"
    turns = (Turn(turn=0, text="/lane"), Turn(turn=1, kind="reply", origin="assistant", text=asked))
    answer = Turn(turn=2, text=text)
    question = Question(Asks.SKILL, 1, skill="lane")
    act, _ = await local_judge().read(JudgeInput(CATALOG, (*turns, answer), (answer,), question=question))
    return act


@pytest.mark.parametrize("text", ["give me a sec to find out", "whichever you reckon", "I really couldn't say offhand"])
async def test_talk_about_a_skills_question_is_no_answer_to_it(text):
    assert (await to_a_tool(text)).evades


@pytest.mark.parametrize("text", ["Riverside Otters", "The shower won't turn off", "Under elevens, second squad"])
async def test_a_name_or_a_report_is_an_answer(text):
    assert not (await to_a_tool(text)).evades


async def test_a_new_subject_leaves_a_tools_question():
    assert (await to_a_tool("when are the swimming lessons?")).changes_subject


@pytest.mark.parametrize("text", ["Saturday lessons", "locker 12", "my team is the swimming lessons group"])
async def test_an_answer_that_another_skill_fits_stays_with_the_tool(text):
    assert not (await to_a_tool(text)).changes_subject


async def test_after_an_action_the_same_request_is_a_new_one_and_a_question_about_it_is_not():
    booked = HelpGiven(CATALOG.by_name["lessons"], "book a lesson", "You are booked for Saturday.", acted=True)
    assert (await read("can you book swimming lessons for my son as well?", help_given=booked)).kind == "request"
    for question in ("what day are the swimming lessons?", "did you book the lesson?"):
        assert (await read(question, help_given=booked)).kind in ("follow_up", "status")


@pytest.mark.parametrize(("text", "kind"), [("bye", "thanks"), ("good night", "thanks"), ("good evening", "greet")])
async def test_a_goodbye_is_no_greeting(text, kind):
    assert (await read(text)).kind == kind


async def beside_one_line(text):
    grounds = (Ground(turn=0, quote="hm"),)
    line = Line(situation="You may want a locker.", grounds=grounds, rules_out="no", skill="lockers")
    return await read(text, round=Round(turn=1, lines=(line,)), question=Question(Asks.WHICH_LINE, 1))


async def test_a_question_that_another_skill_clearly_answers_is_not_about_the_line():
    assert (await beside_one_line("when are the swimming lessons?")).kind == "request"
    assert (await beside_one_line("what does that involve?")).kind == "ask"


@pytest.mark.parametrize(
    "text", ["yes, and also book swimming lessons", "yes please. My swimming lessons were cancelled"]
)
async def test_a_yes_can_bring_a_second_request(text):
    assert (await beside_one_line(text)).kind == "several"


async def test_setting_one_line_aside_never_loses_the_others():
    texts = ["Where are the lockers, and how much is a swim?", "…", "not the lockers"]
    turns = tuple(Turn(turn=number, text=text) for number, text in enumerate(texts))
    grounds = (Ground(turn=0, quote=texts[0]),)
    lines = tuple(Line(situation=name, grounds=grounds, rules_out="no", skill=name) for name in ("lockers", "prices"))
    aside = SetAside(situation="lockers", skill="lockers", turn=2, grounds=grounds)
    shown = Round(turn=1, lines=lines)
    nothing_to_draw_from = frozenset(range(len(turns)))
    judge_input = JudgeInput(CATALOG, turns, turns[-1:], shown, set_aside=(aside,), about_lines=nothing_to_draw_from)
    drawing, _ = await local_judge().draw(judge_input)
    assert [line.skill for line in drawing.lines] == ["prices"]
