import pytest

from tests.support.story import at_the_desk
from unstuck.contract.events import DispatchDelivered, DispatchFailed, HandoverClaimed, Operator, WordsErased


def waiting():
    story = at_the_desk()
    story.say("a human", "person")
    story.dispatch = story.reach_the_inbox()
    return story


def nobody_comes(story):
    story.add(DispatchFailed(turn=len(story.state.turns), dispatch=story.dispatch, text="Sorry.", cause="nobody_came"))


def test_the_holder_and_the_start_of_the_wait_outlast_replies_and_messages():
    story, holder = waiting(), Operator(name="day shift")
    story.add(HandoverClaimed(dispatch=story.dispatch, operator=holder))
    story.reply("Yes?", more=True, from_person=True)
    story.say("it is slow")
    later = story.reach_the_inbox(at=9)
    handover = story.state.handovers[None]
    assert (handover.dispatched.id, handover.since, handover.holder) == (later, 7, holder)


@pytest.mark.parametrize(
    "said", [("Done", "stop"), ("cancel",), ("It just stops", "stop"), ("yes",), ("/disk",), ("a human!", "person")]
)
def test_every_message_goes_to_the_human_being_and_unstuck_says_nothing(said):
    story = waiting()
    for _ in range(5):
        result = story.say(*said, masked=True)
        assert (result.dispatch.skill, result.text) == ("people", "")
    assert story.state.is_held(None)


def test_so_does_one_that_follows_the_hand_off_at_once_or_answers_a_ticket_system():
    story = at_the_desk()
    story.say("a human", "person")
    assert story.say("saves fail", "trouble").dispatch.skill == "people"
    story.reply("Ticket opened. Anything else?", more=True)
    assert story.say("cancel").dispatch.skill == "people"


def test_words_of_harm_reach_them_too_and_are_met_with_care():
    result = waiting().say("I can't go on", self_harm=True)
    assert result.dispatch.skill == "people" and "emergency" in result.text


def test_it_ends_when_they_are_handed_back_leave_probe_or_are_erased():
    handed_back, left, probed = waiting(), waiting(), waiting()
    handed_back.reply()
    left.say("Never mind.")
    probed.say("/probe")
    erased = at_the_desk()
    erased.say("a human", "person", author="u1")
    erased.reach_the_inbox()
    erased.add(WordsErased(turns=(0,), person="u1"))
    assert [story.state.handovers for story in (handed_back, left, probed, erased)] == [{}] * 4
    assert handed_back.say("saves fail", "unease").outcome == "round"


def test_a_message_still_on_its_way_does_not_bring_back_someone_who_has_left():
    story = waiting()
    late = story.say("hello?").dispatch.id
    story.say("never mind")
    story.add(DispatchDelivered(dispatch=late, via="inbox", at=9))
    assert story.state.handovers == {}


def test_past_the_deadline_unstuck_answers_until_someone_comes():
    story = waiting()
    nobody_comes(story)
    assert story.say("/probe saves fail").outcome == "round"
    story.add(HandoverClaimed(dispatch=story.dispatch, operator=Operator(name="late shift")))
    assert story.state.participant(None).question is None
    assert story.say("1").dispatch.skill == "people"


@pytest.mark.parametrize("text", ["egal", "da igual", "peu importe", "schon gut"])
def test_either_will_do_is_an_answer_for_the_operator(text):
    assert waiting().say(text).dispatch.skill == "people"
