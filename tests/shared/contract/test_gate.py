"""Nothing runs that the person did not ask for, whichever judge read their words."""

import pytest
from markdown_it import MarkdownIt

from tests.support.story import Story, at_the_desk, draft, drawing, opened
from unstuck.contract.rules.gate import Barred, Basis, Wish, gate
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.values.acts import Act, Objection
from unstuck.contract.values.plain import Plain, PlainAnswer
from unstuck.contract.values.readings import Drawing
from unstuck.contract.values.steps import Rules

TRIED = Objection(kind="tried", quote="tried it")
ACTING = {"telling": ()}


def test_a_skill_that_tells_runs_on_the_judges_word():
    assert opened("disk", "vpn").take("disk", "sounds like my day").dispatch.skill == "disk"


@pytest.mark.parametrize(
    "reply", ["no. the badge", "that's it, I give up", "Also, saves fail for the 264th time", "Très bien", "ok"]
)
def test_a_skill_that_acts_is_owed_a_plain_yes_however_sure_the_judge_is(reply):
    story = opened("disk", **ACTING)
    asked = story.take("disk", reply)
    assert asked.dispatch is None
    assert asked.round.owed == "I can do this for you: Disk (Frees space). Shall I? Say yes and I will."
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("reply", ["yes", "yep, go ahead", "👍", "yes, free the space", "1", "the last one please"])
def test_a_plain_answer_to_the_only_line_runs_it(reply):
    assert opened("disk", **ACTING).say(reply).dispatch.skill == "disk"


def test_a_bare_yes_to_several_lines_settles_nothing():
    assert opened("disk", "vpn", **ACTING).say("yes").dispatch is None


def test_words_of_one_line_run_it_only_where_the_judge_reads_them_so_too():
    assert opened("disk", "vpn", **ACTING).take("disk", "it's the disk one").dispatch.skill == "disk"
    assert opened("disk", "vpn", **ACTING).take("vpn", "it's the disk one").dispatch is None
    assert opened("disk", "vpn", **ACTING).take("disk", "it's the disk one", "several").dispatch is None


def verdict_on(story, text, act, plain):
    """What the gate says to running "disk", which acts, as the first line."""
    turn = story.receive(text)
    utterance = Utterance(story.state, None, (turn,), Act(kind=act), Rules(), plain, ())
    return gate(utterance, Wish("disk", Basis.ANSWER, line=0))


def test_the_gate_lets_a_lines_words_pass_only_as_a_take():
    words = PlainAnswer(kind=Plain.LINE_WORDS, line=0)
    assert verdict_on(opened("disk"), "the disk one", "take", words).skill == "disk"
    assert verdict_on(opened("disk"), "the disk one", "yes", words) is Barred.NOT_PLAIN


def test_the_gate_lets_a_yes_pass_only_where_something_was_asked():
    yes = PlainAnswer(kind=Plain.YES)
    assert verdict_on(opened("disk"), "yes", "yes", yes).skill == "disk"
    assert verdict_on(Story(), "yes", "yes", yes) is Barred.NOT_PLAIN


def test_a_tap_takes_its_line_in_the_latest_round_alone():
    story = opened("disk", "vpn", **ACTING)
    story.say("more", "trouble", draws=drawing("vpn", "disk", "login"))
    assert story.say("this", takes=0, seen=1).dispatch is None
    assert story.say("this", takes=7, seen=5).dispatch is None
    position = story.position("vpn")
    assert story.say("this", takes=position, seen=7).dispatch.skill == "vpn"
    again = story.say("this", takes=position, seen=7)
    assert again.dispatch is None and "no longer open" in again.text


def test_a_tap_on_an_old_card_is_no_answer_to_a_skills_question():
    story = opened("disk")
    story.take("disk")
    story.reply("Which drive?", more=True)
    assert story.say("this", takes=0, seen=4).dispatch is None
    assert story.say("the big one").dispatch.skill == "disk"


def test_the_same_question_is_put_twice_at_most_and_a_plain_yes_still_does():
    story = opened("disk", **ACTING)
    texts = [story.take("disk", f"suppose so, mate {number}").text for number in range(3)]
    assert "Write just “yes”" in texts[1] and len(set(texts)) == 3
    assert not story.state.participant(None).question.yes_or_no
    assert story.say("yes").dispatch.skill == "disk"


def test_after_one_unclear_answer_the_person_gets_a_way_on():
    story = opened("disk", offers=True, handoff="people", **ACTING)
    story.take("disk")
    assert "or “no” to leave it" in story.say("I don't know").text
    assert story.say("no idea").text.endswith("a person who can look at it with you?")
    assert story.say("yes").dispatch.skill == "people"


def test_every_dispatch_carries_a_situation_and_grounds():
    story = at_the_desk()
    story.say("/login now")
    story.reply("Which account?", more=True)
    story.say("the work one")
    story.reply()
    story.say("any news?", "follow_up")
    story.say("yes")
    dispatched = [delivery.dispatched for delivery in story.state.deliveries.values()]
    assert [event.skill for event in dispatched] == ["login", "login", "people"]
    assert {(event.situation, event.grounds[0].turn) for event in dispatched} == {("/login now", 0)}


def test_a_yes_from_before_an_offer_or_a_skills_question_runs_nothing_and_the_question_stands():
    offered = at_the_desk()
    offered.say("book a flight", "request", draws=Drawing())
    asked = opened("disk")
    asked.take("disk")
    asked.reply("Delete it?", more=True)
    for story, skill in ((offered, "people"), (asked, "disk")):
        crossed = story.say("yes", seen=0)
        assert crossed.dispatch is None and "crossed" in crossed.text
        assert story.say("yes").dispatch.skill == skill


@pytest.mark.parametrize("edited", ["yes", "1", "/disk", "/person"])
def test_an_edit_runs_nothing_and_answers_no_question(edited):
    story = opened("disk", desk=True, handoff="people")
    assert story.say(edited, "person", edit=True).dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


def test_an_edited_question_gets_new_lines_but_no_answer_at_once():
    clear = Drawing(lines=(draft("login", "locked out"),), clear=True)
    result = at_the_desk().say("locked out", "request", draws=clear, edit=True)
    assert (result.outcome, result.dispatch) == ("round", None)


def test_a_declined_run_dispatches_nothing():
    result = opened("disk").take("disk", declines=True)
    assert (result.recognition.run, result.dispatch) == ("declined", None)


@pytest.mark.parametrize("confirm", [(), ("disk",)])
def test_a_yes_to_going_on_over_an_objection_does_not_lift_a_decline(confirm):
    story = opened("disk", "vpn", confirm=confirm)
    assert "won't run anything" in story.take("disk", "tried it. Run nothing.", declines=True, objection=TRIED).text
    closed = story.say("yes")
    assert (closed.recognition.run, closed.dispatch) == ("declined", None)


def test_a_decline_outlasts_new_detail_a_digression_and_a_fresh_probe():
    story = opened("disk", "vpn")
    assert "won't run anything" in story.say("don't run anything", "unsure", declines=True).text
    story.say("since Monday", "trouble")
    story.say("lunch?")
    story.say("/probe")
    assert story.take("vpn").recognition.run == "declined"


@pytest.mark.parametrize(("rules", "later"), [({}, "dispatched"), (ACTING, "declined")])
def test_a_decline_keeps_a_skill_that_tells_from_one_matter_and_one_that_acts_for_good(rules, later):
    story = Story(**rules)
    story.say("/probe saves fail. Never run anything.", declines=True)
    assert story.say("1").recognition.run == "declined"
    story.say("/probe")
    assert story.say("1").recognition.run == later


@pytest.mark.parametrize("story", [lambda: opened("disk", **ACTING), lambda: at_the_desk(**ACTING)])
def test_a_decline_counts_in_a_turn_that_gets_no_round(story):
    story = story()
    passed = story.say("by the way, touch nothing", declines=True)
    assert passed.outcome == "passed"
    story.say("/probe", draws=Drawing(lines=(draft("disk", "touch", passed.turn),)))
    assert story.say("1").recognition.run == "declined"


def test_a_decline_that_comes_with_a_take_is_about_that_take():
    story = opened("disk", **ACTING)
    story.take("disk", declines=True)
    story.say("/probe")
    assert story.say("1").dispatch


@pytest.mark.parametrize(("answer", "lifts"), [("yes, run it", True), ("/disk", True), ("yes", False)])
def test_a_decline_is_lifted_only_in_so_many_words(answer, lifts):
    story = opened("disk", **ACTING)
    story.say("don't run anything", "unsure", declines=True)
    assert bool(story.say(answer).dispatch) is lifts


def test_a_lifted_decline_still_leaves_the_confirmation():
    story = opened("disk", confirm=("disk",))
    story.say("don't run anything", "unsure", declines=True)
    assert story.say("run it").dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


def test_work_that_cannot_be_undone_needs_a_yes_to_its_own_question():
    story = opened("disk", "vpn", confirm=("disk", "vpn"))
    assert "cannot be undone" in story.say(str(story.position("disk") + 1)).round.owed
    assert story.take("vpn", "the vpn one").round.owed
    assert story.take("vpn", "the vpn one").dispatch is None
    assert story.say("yes").dispatch.skill == "vpn"


def test_a_confirmation_does_not_outlast_a_digression():
    story = opened("disk", confirm=("disk",))
    story.take("disk")
    story.say("what time is it?")
    assert story.say("yes").dispatch is None


def test_invoking_a_confirm_skill_asks_first_and_says_what_it_does():
    story = Story(confirm=("disk",))
    asked = story.say("/disk what does this do?")
    assert (asked.outcome, asked.dispatch) == ("round", None)
    assert asked.text == "I can do this for you: Disk (Frees space). It cannot be undone. Shall I? Say yes and I will."
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("shown", ["disk", "vpn"])
def test_invoking_it_again_is_no_yes(shown):
    story = opened(shown, confirm=("disk",))
    assert [story.say("/disk").dispatch for _ in range(3)] == [None] * 3


def test_a_fallback_that_cannot_be_undone_is_confirmed_and_its_own_question_is_not():
    story = Story(confirm=("login",), fallback="login")
    assert story.say("stop").dispatch is None
    assert story.say("hello").dispatch is None
    assert story.say("yes").dispatch.skill == "login"
    story.reply("Which one?", more=True)
    assert story.say("the work one").dispatch.skill == "login"


def test_a_yes_to_another_question_confirms_nothing():
    story = opened("disk", "vpn")
    story.take("disk", "tried it", objection=TRIED)
    story.rules["confirm"] = ("disk",)
    assert story.say("yes").dispatch is None


def test_a_question_leaves_the_confirmation_standing():
    story = opened("disk", "vpn", confirm=("disk",))
    story.take("disk")
    assert "Frees space." in story.say("what does it do?", "ask", line=story.position("disk")).text
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("no", [("no",), ("none of these",), ("leave it alone", "unsure")])
def test_a_no_to_a_confirmation_cancels_it(no):
    story = opened("disk", confirm=("disk",))
    story.take("disk")
    closed = story.say(*no, declines=True)
    assert (closed.recognition.run, closed.text) == ("declined", "All right, I won't run “Disk”.")
    assert story.say("yes").dispatch is None


def test_a_no_that_crossed_with_the_confirmation_cancels_nothing():
    story = opened("disk", confirm=("disk",))
    story.take("disk")
    assert story.say("no", seen=1).outcome == "round"
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("confirm", [(), ("disk",)])
def test_a_no_about_a_line_that_was_only_leant_to_leaves_the_others(confirm):
    story = opened("disk", "vpn", confirm=confirm)
    story.take("disk", "disk?", "lean")
    assert [line.skill for line in story.say("no").round.lines] == ["vpn"]


def test_a_denial_of_another_line_is_no_answer_to_the_question():
    story = opened("disk", "vpn")
    story.take("disk", "disk?", "lean")
    assert [line.skill for line in story.say("not vpn", "deny", denied=(story.position("vpn"),)).round.lines] == [
        "disk"
    ]


@pytest.mark.parametrize("take", ["yes", "/disk"])
def test_a_withdrawn_skill_is_not_dispatched_and_the_person_is_told(take):
    story = opened("disk", confirm=("disk",))
    story.rules["withdrawn"] = ("disk",)
    closed = story.say(take)
    assert (closed.recognition.run, closed.dispatch, story.state.turns[-1].kind) == (None, None, "notice")
    assert "has been withdrawn" in closed.text


@pytest.mark.parametrize("before", [[], [("hm, suppose", "lean")]])
def test_a_withdrawn_skill_is_not_named_again(before):
    story = opened("disk")
    for said in before:
        story.say(*said)
    story.rules["withdrawn"] = ("disk",)
    assert [line.skill for line in story.say("I don't know").round.lines] == ["vpn"]


def test_a_withdrawn_skill_cannot_be_invoked_through_a_round_that_was_left():
    story = opened("disk")
    story.rules["withdrawn"] = ("disk",)
    story.say("stop")
    assert story.say("/disk").dispatch is None


def test_the_persons_markup_stays_text_in_a_question():
    asked = opened("disk").take("disk", "*tried* it", objection=Objection(kind="tried", quote="*tried* it"))
    page = MarkdownIt().render(asked.text)
    assert "“*tried* it”" in page and "\\" not in page
