from collections import Counter

import pytest

from tests.services.probe.desk.test_rules import ENDS, answered, asks_for, desk, shown
from tests.support.story import OPENING, Story, opened
from unstuck.contract.values.readings import Drawing, NoneShown, Reworded
from unstuck.insights.gaps import ABANDONED_AFTER, gaps
from unstuck.insights.unmet import UnmetRequest, unmet_requests
from unstuck.insights.usage import skill_uses
from unstuck_cli.wiring import embed

SAID = OPENING.removeprefix("/probe ")


def unmet(story):
    return [(it.text, it.ending) for it in unmet_requests("c", enumerate(story.events), story.state)]


def uses(story):
    return Counter((it.skill, it.what) for it in skill_uses("c", enumerate(story.events), story.state))


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("none of these", (SAID, "none_shown")),
        ("a rewording", ("my cat", "reworded")),
        ("no lines", ("it is odd", "no_lines")),
        ("no such skill", ("do it", "not_placed")),
        ("no help", (SAID, "waiting")),
    ],
)
def test_each_dead_end_is_unmet(end, expected):
    assert unmet(ENDS[end]()[0]) == [expected]


def test_lines_turned_down_one_by_one_and_a_round_that_was_left_are_unmet():
    story = opened("disk", "vpn")
    story.say("not that", reaches=True, sets_aside=(0,))
    story.say("nor that", reaches=True, sets_aside=(0,))
    story.say("/probe saves fail")
    story.say("stop", stops=True)
    assert unmet(story) == [(SAID, "turned_down"), ("saves fail", "abandoned")]


def test_a_gap_has_its_own_runs_words():
    story = answered()
    story.say("hello", intent="greeting")
    story.say("/probe", draws=Drawing())
    story.say("my payslip", draws=Drawing(), reaches=True, adds=True)
    assert unmet(story) == [("hello my payslip", "no_lines")]


def test_what_a_skill_took_in_the_end_is_no_gap():
    story = shown(desk(fitting="login"))
    story.say("my password", reaches=True, answer=Reworded(quote="my password"))
    story.say("yes", intent="yes")
    assert unmet(story) == unmet(answered()) == []
    assert uses(story)["login", "taken"] == 1


def test_a_request_that_only_the_fallback_got_is_unmet():
    asks_for(story := desk(fallback="vpn"))
    assert unmet(story) == [("do it", "not_placed")]


def test_a_skill_is_counted_once_for_each_thing_that_befalls_it():
    story = answered()
    story.say("no good", intent="not_helped")
    story.say("hm", reaches=True)
    story.say("no", reaches=True, answer=NoneShown(quote="no"))
    declining = Story()
    declining.say(OPENING)
    declining.take("vpn", declined=True)
    assert uses(story) + uses(declining) == {
        ("disk", "shown"): 2,
        ("disk", "taken"): 1,
        ("disk", "not_helped"): 1,
        ("vpn", "shown"): 3,
        ("vpn", "set_aside"): 1,
        ("vpn", "declined"): 1,
    }


def test_requests_are_grouped_by_meaning_without_their_empty_words():
    texts = ["Something feels off. My payslip has the wrong tax code."] * 6 + ["wrong tax code on this month's pay"]
    texts += ["Something feels off.", "Something feels off. The canteen has no vegan food."]
    requests = [UnmetRequest(text, "no_lines", (), 0, f"c{n}", ("", n, "")) for n, text in enumerate(texts)]
    requests.append(UnmetRequest("Where do I park?", "waiting", (), 1, "open", ("", 0, "")))
    assert [(it["text"], it["count"]) for it in gaps(requests, embed, ABANDONED_AFTER)] == [
        ("My payslip has the wrong tax code.", 7),
        ("The canteen has no vegan food.", 1),
    ]
