import pytest

from tests.support.story import OPENING, Story, draft, drawing, opened
from unstuck.contract.events import SituationRecognized, SkillDispatched, SkillReplied, TurnRead
from unstuck.contract.values.readings import Drawing, NoneShown, Objection, Reworded, Shown


def skills(result):
    return [line.skill for line in result.round.lines]


def test_taking_a_line_records_the_trace_and_then_dispatches():
    story = opened("disk", "vpn")
    result = story.take("vpn")
    assert (result.recognition.run, result.dispatch.skill) == ("dispatched", "vpn")
    assert {each.skill for each in result.recognition.shown} == {"disk", "vpn"}
    assert [type(event) for event in story.events[-3:]] == [TurnRead, SituationRecognized, SkillDispatched]


def test_a_declined_run_dispatches_nothing():
    result = opened("disk").take("disk", declined=True)
    assert (result.recognition.run, result.dispatch) == ("declined", None)


def test_a_line_that_no_skill_takes_runs_nothing():
    result = opened(None, "disk").take(None)
    assert (result.recognition.answer, result.recognition.run, result.dispatch) == ("shown", None, None)


def test_invoking_a_lines_skill_takes_it_and_runs_it_once():
    story = opened("disk", "vpn")
    assert story.say("/disk please", named="disk").recognition.run == "self_invoked"
    assert len(story.state.deliveries) == 1


def test_invoking_a_skill_that_was_not_shown_passes_the_turn_and_the_run_holds():
    story = opened("disk", "vpn")
    result = story.say("/login", named="login")
    assert (result.outcome, result.dispatch.skill) == ("passed", "login")
    assert story.take("disk").outcome == "recognized"


def test_a_rewording_stays_in_the_persons_words_and_runs_nothing():
    result = opened("disk").say("No, it's my chair", reaches=True, answer=Reworded(quote="it's my chair"))
    assert (result.recognition.situation, result.dispatch) == ("it's my chair", None)


def test_none_of_these_closes_only_a_round_that_had_a_line():
    none = {"reaches": True, "answer": NoneShown(quote="none")}
    assert opened("disk").say("none", **none).recognition.answer == "none_shown"
    assert opened().say("none", **none).outcome == "round"


@pytest.mark.parametrize(
    "answer",
    [
        Shown(line=6, quote="yes"),
        Shown(line=-1, quote="yes"),
        Shown(line=0, quote="saves fail"),
        Shown(line=0, quote=" "),
        Reworded(quote="the judge's own words"),
    ],
)
def test_an_answer_that_cannot_close_gets_the_same_lines_again(answer):
    story = opened("disk", "vpn")
    assert story.say("yes I do", reaches=True, answer=answer).round.lines == story.first.round.lines


def test_a_new_invocation_beats_an_answer():
    assert opened("disk").take("disk", text="/probe that one").outcome == "round"


@pytest.mark.parametrize("text", ["/probes", "/probe.log is empty", "see /probe", "/var/probe"])
def test_only_the_command_itself_is_an_invocation(text):
    assert Story().say(text).outcome == "passed"


def test_an_answer_sent_before_the_round_was_seen_closes_nothing():
    story = opened("disk", "vpn")
    story.say("also this", reaches=True, adds=True)
    assert story.take("disk", seen=1).round.owed
    assert story.take("disk", seen=len(story.state.turns) - 1).outcome == "recognized"


def test_an_objection_is_owed_a_turn_and_may_be_closed_over():
    story, tried = opened("disk", "vpn"), Objection(kind="tried", quote="tried it")
    owed = story.take("disk", "disk, but I tried it", objection=tried)
    assert "tried it" in owed.round.owed
    assert owed.round.lines == story.first.round.lines
    assert story.take("disk", "I tried it, go on", objection=tried).recognition.dissent == owed.round.dissent != ()


def test_an_objection_to_one_line_is_no_dissent_from_another():
    story = opened("disk", "vpn")
    story.take("disk", "tried it", objection=Objection(kind="tried", quote="tried it"))
    assert story.take("vpn").recognition.dissent == ()


def test_work_that_cannot_be_undone_is_confirmed_first():
    story = opened("disk", "vpn", confirm=("disk", "vpn"))
    assert story.take("disk").round.owed
    assert story.take("vpn").round.owed
    assert story.take("vpn").dispatch.skill == "vpn"


def test_a_confirmation_does_not_outlast_a_digression():
    story = opened("disk", confirm=("disk",))
    story.take("disk")
    story.say("what time is it?")
    assert story.take("disk").outcome == "round"


def test_a_line_set_aside_returns_only_on_new_ground():
    story = opened("disk", "vpn")
    assert skills(story.say("not the vpn", reaches=True, sets_aside=(story.position("vpn"),))) == ["disk"]
    on_the_denial = Drawing(lines=(draft("vpn", "the vpn", turn=2),))
    assert skills(story.say("since Monday", reaches=True, adds=True, draws=on_the_denial)) == []
    on_news = Drawing(lines=(draft("vpn", "tunnel drops", turn=6),))
    assert skills(story.say("the tunnel drops", reaches=True, adds=True, draws=on_news)) == ["vpn"]


def test_lines_that_stay_keep_their_order():
    story = opened("disk", "vpn")
    for _ in range(10):
        later = story.say("more", reaches=True, adds=True, draws=drawing("login", "vpn", "disk"))
        assert [skill for skill in skills(later) if skill != "login"] == skills(story.first)


def test_the_judges_order_is_not_the_order_shown():
    story = Story()
    assert {skills(story.say(OPENING))[0] for _ in range(20)} == {"disk", "vpn"}


def test_a_round_that_was_asked_for_survives_a_digression():
    story = opened("disk")
    assert story.say("lunch?").outcome == "passed"
    assert story.take("disk").outcome == "recognized"


def test_an_unasked_round_that_is_passed_over_needs_reopening():
    story = Story()
    story.say("saves fail, no idea why", unease=True)
    story.say("lunch?")
    assert story.take("disk").outcome == "passed"
    assert story.take("disk", reopens=True).outcome == "recognized"


def test_stop_closes_nothing_and_fresh_unease_starts_anew():
    story = opened("disk")
    assert story.take("disk", stops=True).outcome == "passed"
    assert story.take("disk").outcome == "passed"
    assert skills(story.say("still odd", unease=True, draws=drawing("login"))) == ["login"]


def test_another_author_cannot_close_and_can_start_their_own_run():
    story = opened("disk", author="ana")
    assert story.take("disk", author="bo").outcome == "noted"
    assert story.take("disk", author=None).outcome == "noted"
    assert skills(story.say("/probe", author="bo", draws=drawing("vpn"))) == ["vpn"]
    assert story.take("disk", author="ana").dispatch.skill == "disk"


def asked_for_more():
    story = opened("disk", fallback="assistant")
    dispatch = story.take("disk").dispatch.id
    story.add(SkillReplied(turn=len(story.state.turns), dispatch=dispatch, id="1", text="Which drive?", more=True))
    return story


def test_a_passed_turn_goes_to_the_named_skill_then_the_asking_one_then_the_fallback():
    story = asked_for_more()
    assert story.say("/vpn", named="vpn").dispatch.skill == "vpn"
    assert story.say("no idea, it all feels off", unease=True).dispatch.skill == "disk"
    assert story.say("stop", stops=True).dispatch.skill == "assistant"
    assert story.say("hello").dispatch.skill == "assistant"


def test_probe_releases_a_skill_that_asked_for_more():
    story = asked_for_more()
    story.say("/probe")
    assert story.say("lunch?").dispatch.skill == "assistant"


def test_a_yes_to_a_skills_question_takes_no_line():
    story = opened("disk", fallback="login")
    dispatch = story.say("lunch?").dispatch.id
    story.add(SkillReplied(turn=len(story.state.turns), dispatch=dispatch, id="1", text="Book it?", more=True))
    assert story.take("disk", "yes").dispatch.skill == "login"
