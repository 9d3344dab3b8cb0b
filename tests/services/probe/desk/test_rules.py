"""The desk's rules, with each reading handed in."""

import pytest

from tests.support.story import OPENING, Story, draft, drawing
from unstuck.contract.events import DispatchDelivered
from unstuck.contract.values.desk import DeskRules
from unstuck.contract.values.readings import Drawing, NoneShown, Reworded, Shown
from unstuck.contract.values.turns import Kind

PERSON = "I pass you to a person?"
TWO_PROBLEMS = Drawing(lines=(draft("disk"), draft("vpn", "the intranet vanishes")))


def desk(handoff="people", always=True, fitting=None, **rules):
    return Story(desk=DeskRules(always=always, handoff=handoff, offers=True, fitting=fitting), **rules)


def shown(story, drawn=None):
    story.say(OPENING, draws=drawn)
    return story


def asks_for(story, *skills):
    turn = len(story.state.turns)
    return story.say("do it", draws=Drawing(lines=tuple(draft(it, "do it", turn) for it in skills)), intent="request")


def answered():
    story = shown(desk())
    story.take("disk")
    story.reply()
    return story


def test_a_plain_request_gets_one_short_offer_and_runs_on_a_yes():
    story = desk()
    assert asks_for(story, "login").text == "That sounds like `login` (Renews a password). Shall I run `login`?"
    taken = story.take("login", "yes")
    assert (taken.text, taken.dispatch.skill) == ("Running `login` now.", "login")


def test_several_skills_that_fit_get_a_brief_line_each():
    text = asks_for(desk(), "disk", "login").text
    assert "- `disk`: Frees space\n" in text and "- `login`: Renews a password\n" in text


@pytest.mark.parametrize("intent", ["greeting", "thanks", "abilities", "small_talk", "yes", "no"])
def test_a_courtesy_is_answered_and_does_not_use_up_the_opening(intent):
    story = desk()
    result = story.say("hi", intent=intent)
    assert (result.outcome, bool(result.text), result.dispatch) == ("passed", True, None)
    assert asks_for(story, "login").outcome == "round"


def test_what_it_can_do_names_only_skills_that_people_may_run():
    text = desk().say("what can you do?", intent="abilities").text
    assert "`disk`" in text and "hidden" not in text and "probe" not in text


@pytest.mark.parametrize("story", [desk, lambda: desk(always=False), lambda: shown(desk()), answered])
def test_asking_for_a_person_fetches_one_at_any_point(story):
    assert story().say("a human please", intent="person").dispatch.skill == "people"


def test_with_no_hand_off_it_says_that_there_is_no_one():
    result = desk(handoff=None).say("a human please", intent="person")
    assert "no one here" in result.text and result.dispatch is None


def test_a_hand_off_that_needs_confirming_is_confirmed():
    story = desk(confirm=("people",))
    assert story.say("a human please", intent="person").dispatch is None
    assert story.take("people", "yes").dispatch.skill == "people"


ENDS = {
    "none of these": lambda: (it := shown(desk()), it.say("none", reaches=True, answer=NoneShown(quote="none"))),
    "a rewording": lambda: (it := shown(desk()), it.say("my cat", reaches=True, answer=Reworded(quote="my cat"))),
    "no lines": lambda: (it := desk(), it.say("it is odd", draws=Drawing(), unease=True)),
    "no such skill": lambda: (it := desk(), asks_for(it)),
    "no help": lambda: (it := answered(), it.say("no good", intent="not_helped")),
}


@pytest.mark.parametrize("end", ENDS)
@pytest.mark.parametrize(("intent", "runs"), [("yes", "people"), ("no", None), ("maybe", None)])
def test_a_dead_end_offers_a_person_and_only_a_yes_accepts(end, intent, runs):
    story, result = ENDS[end]()
    assert result.text.endswith(PERSON)
    dispatch = story.say("so", intent=intent).dispatch
    assert (dispatch and dispatch.skill) == runs


def test_an_offer_lapses_once_they_speak_of_something_else():
    story, _ = ENDS["none of these"]()
    story.say("thanks", intent="thanks")
    assert story.say("yes", intent="yes").dispatch is None


def test_a_skill_that_did_not_help_is_recorded_and_not_offered_again():
    story = answered()
    result = story.say("no good", intent="not_helped")
    assert [(line.skill, line.grounds[0].turn) for line in result.round.lines] == [("vpn", 0)]
    assert [it.helped for it in story.state.deliveries.values()] == [False]


def test_a_skill_that_helped_is_recorded():
    story = answered()
    assert story.say("that worked", intent="helped").text == "Glad to hear it."
    assert [it.helped for it in story.state.deliveries.values()] == [True]


@pytest.mark.parametrize("handoff", ["people", None])
def test_words_of_harm_are_met_with_care_before_anything_else(handoff):
    result = shown(desk(handoff)).take("disk", "that one", self_harm=True)
    assert "emergency" in result.text.partition(". ")[0] and result.dispatch is None
    assert result.text.endswith(PERSON) == bool(handoff)


def test_a_correction_withdraws_the_old_line():
    story = desk()
    asks_for(story, "disk")
    both = Drawing(lines=(draft("disk", "do it"), draft("login", "my password", 2)))
    result = story.say("actually no, my password", draws=both, changes_subject=True, intent="request")
    assert [line.skill for line in result.round.lines] == ["login"]


def test_several_problems_are_taken_one_at_a_time_and_the_rest_are_brought_up_again():
    story = shown(desk(), TWO_PROBLEMS)
    assert story.say("all", reaches=True, unsettled=True, wants_several=True).text.endswith("Which comes first?")
    story.take("vpn")
    story.reply("Which network?", more=True)
    assert story.state.turns[-1].kind is Kind.REPLY
    story.reply("Done.")
    assert "`disk`" in story.state.turns[-1].text
    offer = story.say("now the disk", reaches=True, answer=Shown(line=0, quote="the disk"))
    assert offer.text.endswith("Shall I run `disk`?") and offer.dispatch is None


def test_a_reminder_waits_until_a_skill_has_had_its_answer():
    story = shown(desk(), TWO_PROBLEMS)
    story.take("vpn")
    story.reply("Which network?", more=True)
    assert story.say("the office one").dispatch.skill == "vpn"
    story.reply("Done.")
    assert "`disk`" in story.state.turns[-1].text


def test_a_rival_reading_of_the_same_words_is_not_brought_up_again():
    assert answered().state.turns[-1].kind is Kind.REPLY


def test_a_skill_that_asked_does_not_swallow_a_change_of_subject():
    story = shown(desk())
    story.take("disk")
    story.reply("Which drive?", more=True)
    drawn = Drawing(lines=(draft("login", "locked out", len(story.state.turns)),))
    result = story.say("never mind, locked out", draws=drawn, changes_subject=True, unease=True)
    assert (result.dispatch, [line.skill for line in result.round.lines]) == (None, ["login"])


@pytest.mark.parametrize(("rules", "runs"), [({}, "login"), ({"withdrawn": ("login",)}, None)])
def test_a_rewording_that_names_a_skill_is_followed_by_its_offer(rules, runs):
    story = shown(desk(fitting="login", **rules))
    result = story.say("it is my password", reaches=True, answer=Reworded(quote="my password"))
    assert result.dispatch is None and result.text.endswith("Shall I run `login`?")
    dispatch = story.say("yes", intent="yes").dispatch
    assert (dispatch and dispatch.skill) == runs


def test_an_abandoned_run_mutes_no_one_else():
    story = desk()
    story.say(OPENING, author="one")
    assert story.say("saves fail", draws=drawing("vpn"), author="two", unease=True).outcome == "round"


def test_what_no_skill_does_goes_to_the_fallback():
    assert asks_for(desk(fallback="vpn")).dispatch.skill == "vpn"
    assert asks_for(desk(fallback="vpn", fitting="login"), "login").dispatch is None


def test_with_a_person_their_turns_go_to_that_person_until_handed_back():
    story = desk()
    story.add(DispatchDelivered(dispatch=story.say("a human", intent="person").dispatch.id, via="inbox"))
    assert story.say("saves fail", unease=True).dispatch.skill == "people"
    story.reply("All done.")
    assert story.say("saves fail", unease=True).outcome == "round"
