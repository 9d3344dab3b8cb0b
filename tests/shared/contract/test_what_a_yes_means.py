"""A yes makes a skill act only where it can mean nothing else, and then it is never turned away."""

import pytest

from tests.support.story import at_the_desk, draft, drawing, opened
from unstuck.contract.values.readings import Drawing
from unstuck.contract.values.rounds import Ground, Line

ACTING = {"telling": ()}
NODS = ["ok", "👍", "fine", "OK 👍"]
FULL_DISK = Drawing(lines=(draft("disk"),), clear=True)


def offered(**rules):
    """The desk has offered to run "disk", which acts."""
    story = at_the_desk(**ACTING | rules)
    story.offer = story.say("saves fail", "request", draws=FULL_DISK)
    return story


def declined():
    story = at_the_desk(**ACTING)
    story.offer = story.say("saves fail, but run nothing", "request", draws=FULL_DISK, declines=True)
    return story


@pytest.mark.parametrize("nod", NODS)
def test_a_nod_answers_an_offer(nod):
    assert offered().say(nod).dispatch.skill == "disk"


@pytest.mark.parametrize("nod", NODS)
@pytest.mark.parametrize("confirm", [(), ("disk",)])
def test_a_nod_after_hesitation_only_acknowledges_and_the_offer_stands(nod, confirm):
    story = offered(confirm=confirm)
    if confirm:
        story.say("yes")
    story.say("not yet", "unsure")
    heard = story.say(nod)
    assert heard.dispatch is None and "done nothing yet" in heard.text
    assert story.say("yes").dispatch.skill == "disk"


def test_a_nod_after_hesitation_is_enough_for_a_skill_that_tells():
    story = at_the_desk()
    story.say("saves fail", "request", draws=drawing("disk"))
    story.say("not yet", "unsure")
    assert story.say("ok").dispatch.skill == "disk"


def test_a_nod_to_a_skills_answer_does_not_run_the_second_problem():
    story = at_the_desk(telling=("vpn",))
    both = Drawing(lines=(draft("vpn", "the intranet vanishes"), draft("disk")))
    story.say("saves fail and the intranet vanishes", "unease", draws=both)
    story.take("vpn")
    story.reply()
    assert story.state.turns[-1].text.endswith("(Frees space). Shall I? Say yes and I will.")
    assert story.say("ok").dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("answer", ["yes", "1"])
def test_a_bare_answer_after_someone_elses_question_is_asked_about(answer):
    story = offered()
    story.receive("Would you like a survey link?", origin="assistant")
    assert story.say(answer).dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


def test_a_platform_that_passes_our_question_on_is_no_obstacle():
    story = offered()
    story.receive(f"The desk says: {story.offer.text.replace('*', '')}", origin="assistant")
    assert story.say("yes").dispatch.skill == "disk"


def test_what_they_had_not_seen_is_no_obstacle_and_a_remark_is_none_to_a_position():
    for answer, seen in (("yes", 1), ("1", None)):
        story = offered()
        story.receive("One moment.", origin="assistant")
        assert story.say(answer, seen=seen).dispatch.skill == "disk"


@pytest.mark.parametrize(
    ("theirs", "answer"),
    [("Your parcel has left.", "ok"), ("Just say yes for our offer.", "yes"), ("Reply 1 for our newsletter.", "1")],
)
def test_a_bare_answer_may_be_to_what_has_no_question_mark(theirs, answer):
    story = offered()
    story.receive(theirs, origin="assistant")
    assert story.say(answer).dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize(("theirs", "answer"), [("A survey?", "yes"), ("One moment.", "ok"), ("How did we do?", "5")])
def test_a_skill_that_acts_is_not_sent_an_answer_that_may_be_someone_elses(theirs, answer):
    story = offered()
    story.say("yes")
    story.reply("Delete the backups too?", more=True)
    story.receive(theirs, origin="assistant")
    asked_again = story.say(answer)
    assert asked_again.dispatch is None and asked_again.text.endswith("\n\nDelete the backups too?")
    assert story.say(answer).dispatch.skill == "disk"


def test_run_it_after_someone_elses_question_is_asked_about():
    story = declined()
    story.say("yes")
    story.receive("Shall I start the survey?", origin="assistant")
    assert story.say("do it").dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize(("text", "kind"), [("what does it cost?", "ask"), ("lovely, ta", "thanks")])
def test_a_nod_may_only_acknowledge_what_we_told_them(text, kind):
    story = offered()
    story.say(text, kind)
    assert story.say("ok").dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


def test_someone_who_keeps_agreeing_in_their_own_words_is_not_offered_something_else_to_say_yes_to():
    story = offered()
    for words in ("I reckon so", "that'd do nicely", "crack on"):
        assert story.take("disk", words).dispatch is None
    assert story.say("yes").dispatch.skill == "disk"


def test_a_lines_own_words_still_take_it_after_someone_elses_question():
    story = opened("disk", "vpn", **ACTING)
    story.receive("Which season, 1 or 2?", origin="assistant")
    assert story.take("disk", "the disk one").dispatch.skill == "disk"


@pytest.mark.parametrize("answer", [{"text": "yes"}, {"text": "I reckon so"}, {"text": "this", "takes": 0, "seen": 1}])
def test_work_that_cannot_be_undone_is_said_to_be_so_whichever_way_it_is_reached(answer):
    story = offered(confirm=("disk",))
    fields = dict(answer)
    assert "It cannot be undone." in story.take("disk", fields.pop("text"), **fields).text
    assert story.say("yes").dispatch.skill == "disk"


@pytest.mark.parametrize("kind", ["thanks", "greet"])
def test_someone_who_thanks_us_for_an_offer_is_told_that_nothing_was_done(kind):
    story = offered()
    assert "done nothing yet" in story.say("lovely, ta", kind).text
    assert story.say("yes").dispatch.skill == "disk"


def test_thanks_for_the_offer_of_an_article_are_only_thanks():
    story = at_the_desk()
    story.say("saves fail", "request", draws=drawing("disk"))
    assert story.say("lovely, ta", "thanks").text == "You're welcome."


def test_under_a_decline_no_yes_is_invited_and_run_it_runs_what_was_taken():
    story = declined()
    assert "yes" not in story.offer.text and "“run it”" in story.offer.text
    assert story.say("yes").recognition.run == "declined"
    assert story.say("run it").dispatch.skill == "disk"
    dispatched = story.state.last_delivery(None).dispatched
    assert (dispatched.situation, dispatched.grounds[0].turn) == ("It may be the disk.", 0)


@pytest.mark.parametrize("replies", [["yes run the disk", "run it"], ["yes, do it please"], ["yes", "run it"]])
def test_a_declined_take_runs_when_they_ask_for_it_in_any_words(replies):
    story = declined()
    story.say("yes")
    results = [story.say(reply, "yes", asks_to_run=True) for reply in replies]
    assert [bool(result.dispatch) for result in results] == [*[False] * (len(replies) - 1), True]


@pytest.mark.parametrize("replies", [["yes", "yes"], ["ok"], ["nice day", "run it"]])
def test_nothing_else_runs_a_take_that_was_declined(replies):
    story = declined()
    story.say("yes")
    assert [story.say(reply).dispatch for reply in replies] == [None] * len(replies)


def test_a_command_that_comes_with_a_decline_does_not_act():
    story = at_the_desk(**ACTING)
    assert story.say("/disk but don't run it", declines=True).dispatch is None
    assert story.say("run it").dispatch.skill == "disk"


def test_an_edit_does_not_repeat_what_was_done_and_leaves_no_question_to_repeat_it_by():
    story = offered()
    assert "haven't done it again" in story.say("yes please", already_ran=("disk",)).text
    assert [story.say(reply).dispatch for reply in ("ok", "yes")] == [None, None]
    assert offered().say("yes please", already_ran=("vpn",)).dispatch.skill == "disk"
    assert offered(telling=("disk",)).say("/disk", already_ran=("disk",)).dispatch.skill == "disk"


def test_an_edit_still_reaches_the_human_being_who_holds_them():
    story = offered()
    story.say("yes")
    story.reach_the_inbox()
    assert story.say("it is the other drive", already_ran=("disk",)).dispatch.skill == "disk"


@pytest.mark.parametrize(("edited", "kind"), [("no", "no"), ("no wait", "stop"), ("saves often fail", "request")])
def test_an_edit_never_seems_to_undo_what_was_done(edited, kind):
    assert "an edit does not undo that" in offered().say(edited, kind, already_ran=("disk",)).text


@pytest.mark.parametrize("words", ["it's ok", "that's fine thanks", "it's fine 👍"])
def test_a_polite_no_makes_nothing_act(words):
    assert offered().take("disk", words).dispatch is None


def asked_by_the_skill(**fields):
    story = offered(telling=("vpn",))
    story.say("yes")
    story.reply("For how long?", more=True, **fields)
    return story


def test_a_decline_is_no_answer_for_a_skill_that_acts_unless_it_can_hear_one():
    story = asked_by_the_skill()
    assert story.say("no, don't free it", "no", declines=True).dispatch is None
    assert story.say("two days").dispatch is None
    assert asked_by_the_skill().say("no").dispatch.skill == "disk"
    assert asked_by_the_skill(continuation="{}").say("do not", "no", declines=True).dispatch.skill == "disk"


def aside_about_the_vpn(story, **fields):
    asked = Drawing(lines=(draft("vpn", "the vpn", len(story.state.turns)),), clear=True)
    answered = story.say("is the vpn up?", "request", draws=asked, **fields)
    story.reply("It is up.")
    return answered


def test_someone_who_leaves_a_skills_question_is_told_that_it_is_unfinished():
    assert "left **Disk** unfinished" in aside_about_the_vpn(asked_by_the_skill(), changes_subject=True).text


def test_a_late_yes_is_asked_about_and_a_late_nod_is_not():
    story = offered(telling=("vpn",))
    aside_about_the_vpn(story)
    assert story.say("ok").round is None
    late = story.say("yes go ahead")
    assert late.dispatch is None and [line.skill for line in late.round.lines] == ["disk"]
    assert story.say("yes").dispatch.skill == "disk"
    story.reply()
    assert story.say("yes").round is None


def test_a_yes_long_after_is_about_nothing():
    story = offered(telling=("vpn",))
    aside_about_the_vpn(story)
    for words in ("nice day", "lovely", "warm too"):
        story.say(words)
    assert story.say("yes").round is None


def test_a_tap_that_says_no_is_a_no():
    assert offered().say("no, don't", takes=0, seen=1).dispatch is None


def test_a_no_to_doing_what_clearly_fitted_brings_no_list_of_other_things_to_do():
    refused = offered().say("no thanks", draws=drawing("vpn", "login"))
    assert refused.round is None and refused.text.endswith("pass you to a person?")
    assert len(offered().say("none of these", draws=drawing("vpn", "login")).round.lines) == 2


def test_a_list_says_which_of_its_lines_act():
    listed = at_the_desk(telling=("vpn",)).say("saves fail", "request").text
    assert "(Frees space). Choose it and I'll do it." in listed
    assert listed.count("I'll do it") == 1


def test_a_second_problem_outlasts_the_question_about_the_first():
    story = offered()
    grounds = (Ground(turn=2, quote="I am locked out"),)
    other = Line(situation="You are locked out.", grounds=grounds, rules_out="you are in", skill="login")
    story.take("disk", "yes, and I am locked out", "several", other_lines=(other,))
    story.say("yes")
    story.reply()
    assert story.say("yes").dispatch.skill == "login"


def test_a_stop_straight_after_an_action_does_not_sound_like_its_undoing():
    story = offered()
    story.say("yes")
    story.reply("Done.")
    assert "stays done" in story.say("cancel").text
    assert "stays done" not in offered().say("cancel").text


def test_someone_who_asks_for_a_person_who_is_switched_off_is_told_so():
    story = opened("disk", offers=True)
    assert "no one here" in story.say("a human, please", "person").text
    assert opened("disk").say("a human, please", "person").text == ""
