"""Nothing runs that the person did not ask for, whichever judge read their words."""

import pytest
from markdown_it import MarkdownIt

from tests.support.story import Story, draft, drawing, opened
from unstuck.contract.events import SkillReplied
from unstuck.contract.values.readings import Drawing, NoneShown, Objection, Shown

TRIED = Objection(kind="tried", quote="tried it")


@pytest.mark.parametrize("confirm", [(), ("disk",)])
def test_a_yes_to_going_on_over_an_objection_does_not_lift_a_decline(confirm):
    story = opened("disk", "vpn", confirm=confirm)
    asked = story.take("disk", "disk, but I tried it. Run nothing.", declined=True, objection=TRIED)
    assert "will not run `disk`" in asked.text
    closed = story.take("disk", "yes")
    assert (closed.recognition.run, closed.dispatch) == ("declined", None)


def test_a_decline_outlasts_new_detail_a_digression_and_a_fresh_probe():
    story = opened("disk", "vpn")
    assert "nothing will run" in story.say("don't run anything", reaches=True, declines=True).text
    story.say("since Monday", reaches=True, adds=True)
    story.say("lunch?")
    story.say("/probe")
    assert story.take("vpn").recognition.run == "declined"


def test_a_decline_in_the_opening_stands_for_that_run_alone():
    story = Story()
    story.say("saves fail, don't touch anything", unease=True, declines=True)
    assert story.take("disk").recognition.run == "declined"
    story.say("/probe")
    assert story.take("disk").recognition.run == "dispatched"


def test_a_decline_is_lifted_in_so_many_words_or_by_invoking_the_skill():
    for lift in (lambda it: it.take("disk", lifts_decline=True), lambda it: it.say("/disk", named="disk")):
        story = opened("disk", "vpn")
        story.say("don't run anything", reaches=True, declines=True)
        assert lift(story).dispatch.skill == "disk"


def test_a_lifted_decline_still_leaves_the_confirmation():
    story = opened("disk", confirm=("disk",))
    story.say("don't run anything", reaches=True, declines=True)
    assert story.take("disk", lifts_decline=True).dispatch is None
    assert story.take("disk", "yes").dispatch.skill == "disk"


def test_invoking_a_confirm_skill_asks_first_and_says_what_it_does():
    story = Story(confirm=("disk",))
    asked = story.say("/disk what does this do?", named="disk")
    assert (asked.outcome, asked.dispatch) == ("round", None)
    assert asked.text == "`disk`: Frees space.\n\n`disk` does something that cannot be undone. Shall I run it?"
    assert story.take("disk", "yes").dispatch.skill == "disk"


@pytest.mark.parametrize("shown", ["disk", "vpn"])
def test_invoking_it_again_is_no_yes(shown):
    story = opened(shown, confirm=("disk",))
    assert [story.say("/disk", named="disk").dispatch for _ in range(3)] == [None] * 3


def test_a_fallback_that_cannot_be_undone_is_confirmed_and_its_own_question_is_not():
    story = Story(confirm=("login",), fallback="login")
    assert story.say("stop", stops=True).dispatch is None
    assert story.say("hello").dispatch is None
    dispatch = story.take("login", "yes").dispatch.id
    story.add(SkillReplied(turn=len(story.state.turns), dispatch=dispatch, id="1", text="Which one?", more=True))
    assert story.say("the work one").dispatch.skill == "login"


def test_a_yes_to_another_question_confirms_nothing():
    story = opened("disk", "vpn")
    story.take("disk", "tried it", objection=TRIED)
    story.rules["confirm"] = ("disk",)
    assert story.take("disk", "yes").dispatch is None


def test_a_question_leaves_the_confirmation_standing():
    story = opened("disk", "vpn", confirm=("disk",))
    story.take("disk")
    again = story.say("what does it do?", reaches=True, asks_about=(story.position("disk"),))
    assert "Frees space." in again.text and again.text.endswith("Shall I run it?")
    assert story.take("disk", "yes").dispatch.skill == "disk"


@pytest.mark.parametrize("no", [{"answer": NoneShown(quote="no")}, {"declines": True}, {"sets_aside": (0,)}])
def test_a_no_to_a_confirmation_cancels_it(no):
    story = opened("disk", confirm=("disk",))
    story.take("disk")
    closed = story.say("no", reaches=True, **no)
    assert (closed.recognition.run, closed.text) == ("declined", "Cancelled: `disk` will not run.")
    assert story.say("yes", reaches=True, answer=Shown(line=0, quote="yes")).dispatch is None


def test_a_no_about_a_line_that_was_only_leant_to_leaves_the_others():
    story = opened("disk", "vpn", confirm=("disk",))
    story.say("disk?", reaches=True, answer=Shown(line=story.position("disk"), quote="disk?", tentative=True))
    left = story.say("no", reaches=True, sets_aside=(story.position("disk"),))
    assert [line.skill for line in left.round.lines] == ["vpn"]


@pytest.mark.parametrize("take", [lambda it: it.take("disk", "yes"), lambda it: it.say("/disk", named="disk")])
def test_a_withdrawn_skill_is_not_dispatched_and_the_person_is_told(take):
    story = opened("disk", confirm=("disk",))
    story.rules["withdrawn"] = ("disk",)
    closed = take(story)
    assert (closed.recognition.run, closed.dispatch, story.state.turns[-1].kind) == (None, None, "notice")
    assert closed.text.endswith("`disk` has been withdrawn in the meantime, so it did not run.")


def test_a_withdrawn_skill_cannot_be_invoked_through_a_round_that_was_left():
    story = opened("disk")
    story.rules["withdrawn"] = ("disk",)
    story.say("stop", stops=True)
    assert story.say("/disk", named="disk").dispatch is None


def test_an_objection_follows_its_line_through_new_drawings():
    story = opened("disk", "vpn")
    raised = story.take("disk", "disk, but I tried it", objection=TRIED).round.dissent
    assert story.say("more", reaches=True, adds=True, draws=drawing("login")).round.dissent == ()
    assert story.say("more", reaches=True, adds=True, draws=drawing("vpn", "login", "disk")).round.dissent == raised
    assert story.take("disk").recognition.dissent == raised != ()


def test_setting_a_line_aside_keeps_the_other_lines_of_its_skill():
    both = Drawing(lines=(draft("disk", situation="Logs fill it."), draft("disk", situation="Photos fill it.")))
    story = Story()
    kept = story.say("/probe saves fail", draws=both).round.lines[1]
    assert story.say("not that", reaches=True, sets_aside=(0,), draws=both).round.lines == (kept,)


def test_a_line_set_aside_stays_away_reworded_and_its_skill_may_return_on_other_words():
    story = opened("disk")
    reworded, other = draft("disk", situation="No room."), draft("disk", "intranet", situation="A quota.")
    left = story.say("not that", reaches=True, sets_aside=(0,), draws=Drawing(lines=(reworded, other)))
    assert [line.situation for line in left.round.lines] == ["A quota."]


def test_a_question_shows_our_markup_as_markup_and_the_persons_as_text():
    story = opened("disk", confirm=("disk",))
    asked = story.take("disk", "*tried* it", objection=Objection(kind="tried", quote="*tried* it"))
    page = MarkdownIt().render(asked.text)
    assert "<code>disk</code> does" in page and "“*tried* it”" in page and "\\" not in page


@pytest.mark.parametrize(
    "quoting", ["> It may be the disk.\nhm", "> may be the disk", 'you said "It may be the disk."']
)
def test_our_own_words_ground_nothing_when_the_person_quotes_them(quoting):
    story = opened("disk")
    on_ours = Drawing(lines=(draft("vpn", "the disk", turn=2),))
    assert story.say(quoting, reaches=True, adds=True, draws=on_ours).round.lines == ()


def test_the_person_may_say_again_what_we_quoted_of_theirs():
    story = Story()
    words = "saves fail every single day"
    story.say(f"/probe {words}", draws=Drawing(lines=(draft("disk", words),)))
    assert story.say(words, reaches=True, adds=True, draws=Drawing(lines=(draft("vpn", words, turn=2),))).round.lines
