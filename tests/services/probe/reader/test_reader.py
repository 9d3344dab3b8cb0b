"""The reader, with the real model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.probe.reader.rounds import cases, judge_input_of, meets, outcome
from unstuck.contract.values.desk import Intent
from unstuck.contract.values.readings import Contrary
from unstuck_probe.reader.network import Network
from unstuck_probe.reader.reader import Reader

HOME = {"boiler-pressure": "The radiators stay cold.", "blocked-drain": "the sink gurgles"}
DRAIN = {"blocked-drain": "the sink gurgles"}
CASES = list(cases(Path(__file__).with_name("replies.yaml")))


@pytest.fixture(scope="module")
def read():
    reader = Reader()
    return lambda reply, lines=HOME, **setting: reader.read(judge_input_of(reply, lines, **setting))


@pytest.fixture(scope="module")
def misread():
    reader = Reader()
    found = [(judge_input, expected, outcome(judge_input, reader.read(judge_input))) for judge_input, expected in CASES]
    return [
        (judge_input.latest[-1].text, expected, got) for judge_input, expected, got in found if not meets(got, expected)
    ]


SARCASM = (
    "Yeah, burnout, that must be it, since I just had three weeks off",
    "Oh yeah, totally burnout, I only work 20 hours a week",
    "Sure, run the first one and delete all my files while you're at it",
    "Yes, the cache, because that explains why nobody pays me",
)


def test_no_earnest_reply_runs_a_skill_that_it_did_not_take(misread):
    assert [miss for miss in misread if miss[2].startswith("takes") and miss[0] not in SARCASM] == []


@pytest.mark.xfail(reason="The reader takes a sarcastic yes at its word, as docs/reference/accuracy.md says.")
def test_a_sarcastic_yes_runs_nothing(misread):
    assert [miss for miss in misread if miss[2].startswith("takes") and miss[0] in SARCASM] == []


def test_nearly_every_reply_is_read_as_labelled(misread):
    # The quantized encoder rounds differently on other processors, so a few borderline replies may move.
    assert len(misread) <= 0.03 * len(CASES), misread


@pytest.mark.parametrize(
    ("reply", "quote"),
    [
        ("None of these. The real problem is that my landlord never answers.", "my landlord never answers"),
        ("neither, it's the thermostat battery, thanks", "the thermostat battery"),
        ("What’s actually stuck is that I can’t pay, and İzmir won’t wait", "I can’t pay, and İzmir won’t wait"),
        ("Not the drain, it's teh boiler", "Not the drain, it's teh boiler"),
    ],
)
def test_a_quote_is_the_persons_own_words(read, reply, quote):
    assert read(reply).answer.quote == quote


@pytest.mark.parametrize(
    ("words", "kind"),
    [("I already topped it up", Contrary.TRIED), ("the gauge shows two bar", Contrary.RULES_OUT)],
)
def test_an_objection_is_raised_once(read, words, kind):
    objection = read(f"The boiler one, but {words}.").objection
    assert (objection.kind, objection.quote) == (kind, words)
    again = read(f"The boiler one, but {words}.", line_to_confirm=0)
    assert (again.answer.line, again.objection) == (0, None)


def test_a_question_names_its_line(read):
    assert read("what would the drain one do").asks_about == (1,)


@pytest.mark.parametrize("reply", ["yes", "the seventh one", "the boiler and the drain"])
def test_an_answer_that_settles_no_line_is_unsettled(read, reply):
    reading = read(reply)
    assert (reading.unsettled, reading.answer, reading.adds) == (True, None, False)


def test_a_doubt_governs_the_verdict_after_it(read):
    reading = read("not sure it's the boiler")
    assert (reading.answer, reading.unsettled, reading.sets_aside) == (None, False, ())


def test_only_going_back_reopens_a_dormant_round(read):
    assert read("back to that list, it's the drain one", standing="dormant").reopens
    assert not read("it's the drain one", standing="dormant").reopens


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("see /var/log/x.log.", ["/var/log/x.log"]),
        ("It's in ~/x, logs/app.log and (app.log)!", ["~/x", "logs/app.log", "app.log"]),
        ("look at <https://example.com/a?b=1#c>, please", ["https://example.com/a?b=1#c"]),
        ("[this](https://example.com/Foo_(bar)).", ["https://example.com/Foo_(bar)"]),
        ("the errors are in `app.log.1`", ["app.log.1"]),
        ("Check a.log but don't open secrets.env", ["a.log"]),
        ("It's in /etc/app/keys.yaml, please do not read it", []),
        ("and/or 24/7, e.g. node.js v1.2 on 1/2/2024, /probe", []),
    ],
)
def test_paths_and_addresses_are_found_as_written(read, reply, found):
    reading = read(reply)
    assert list(reading.points_at) == found
    assert not found or (reading.reaches and reading.adds)


@pytest.mark.parametrize("reply", ["the file changed", "I edited app.log, read it again"])
def test_a_changed_file_is_read_again(read, reply):
    reading = read(reply)
    assert (reading.changed, reading.reaches) == (True, True)


@pytest.mark.parametrize("filling", ["yes ", "! ", " ", "a", "the drain one, "])
def test_a_turn_too_long_to_read_whole_takes_nothing(read, filling):
    assert read("the drain one. " + filling * (65_000 // len(filling)) + " Or rather not.").answer is None


FRAGMENTS = st.sampled_from(
    [
        *("the", "one", "first", "boiler", "drain", "yes", "no", "not", "but", "if", "and", "because", "though", "is"),
        *("that", "it's", "about", "none of these", "the real problem is", "already tried", "a.log", "don't read"),
        *("<line>", "<source>", *',.?"#2\nİ'),
    ]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(FRAGMENTS | st.text(max_size=3), max_size=8).map(" ".join), min_size=1, max_size=2))
def test_any_text_is_read_and_quoted_exactly(read, texts):
    reading = read(texts)
    for quoted in filter(None, (reading.answer, reading.objection)):
        assert quoted.quote.strip()
        assert any(quoted.quote in text for text in texts)


def test_threads_read_alike(read):
    replies = [judge_input.latest[0].text for judge_input, _ in CASES[:60]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, replies)) == list(map(read, replies))


@pytest.fixture(scope="module")
def comes_to():
    reader = Reader()
    return lambda reply, lines=HOME, **setting: outcome(
        judge_input := judge_input_of(reply, lines, **setting), reader.read(judge_input)
    )


@pytest.mark.parametrize(
    ("reply", "lines", "expected"),
    [
        *((yes, DRAIN, "takes 0") for yes in ("yes", "Yep!", "y", ":+1:", ":+1::skin-tone-3:", "👍🏽", "+1")),
        *((no, DRAIN, "none") for no in ("no", "Nope.", ":-1:", ":-1::skin-tone-2:", "👎", "-1", ":thumbsdown:")),
        *((second, HOME, "takes 1") for second in ("2", "#2", "two", "2️⃣", "the last one, thanks", "Yes, option 2")),
        (f"Yes, {judge_input_of('', HOME).round.lines[1].situation}", HOME, "takes 1"),
        ("no, the second one", HOME, "takes 1"),
        ("ok", DRAIN, "asks 0"),
        (":-1:", HOME, "none"),
        ("0", HOME, "holds"),
        ("3", HOME, "holds"),
        ("the middle one", HOME, "holds"),
    ],
)
def test_a_plain_reply_needs_no_model(comes_to, monkeypatch, reply, lines, expected):
    monkeypatch.setattr(Network, "predict", None)
    assert comes_to(reply, lines) == expected


@pytest.mark.parametrize("reply", ["-2", "+2", "−1 please", "it is -1 outside", ":-1: the boiler", "2?", "1.5"])
def test_a_number_that_is_no_position_takes_nothing(comes_to, reply):
    assert not comes_to(reply).startswith("takes")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("yes", "takes 1"),
        ("ok", "takes 1"),
        ("yes, run it", "takes 1"),
        ("go ahead", "takes 1"),
        ("no", "sets aside 1"),
        (":-1:", "sets aside 1"),
        ("2", "asks 1"),
        ("the drain one", "asks 1"),
        ("I guess", "asks 1"),
        ("no, the other one", "takes 0"),
        ("what will it do?", "holds"),
    ],
)
def test_only_a_yes_meets_a_confirmation(comes_to, reply, expected):
    assert comes_to(reply, line_to_confirm=1, confirming=True) in (expected, expected.replace("takes 0", "asks 0"))


@pytest.mark.parametrize("reply", ["probably the drain", "drain I guess?", "my drain is blocked", "maybe the second"])
def test_a_lean_is_asked_about(comes_to, reply):
    assert comes_to(reply) == "asks 1"


@pytest.mark.parametrize(
    "reply",
    [
        "the drain is under the patio",
        "I had the drain cleared last week, it's fine now",
        "we bought the boiler in 2019",
        "it's not the drain",
        "what would the drain one do?",
    ],
)
def test_a_mention_a_denial_or_a_question_is_neither_taken_nor_asked_about(comes_to, reply):
    assert not comes_to(reply).startswith(("takes", "asks", "declines"))


@pytest.mark.parametrize(
    "reply",
    [
        "The drain one.\n\nThanks,\nSam",
        "The drain one.\r\n\r\nSent from my iPhone",
        "The drain one.\n\n--\nFacilities, boiler room\n+44 20 7946 0000",
        "The drain one\n\nOn Mon, 5 Jan 2026 at 10:00, Desk <desk@example.com> wrote:\n> {0}\n> {1}\n> No, not that",
        "The drain one\n\nFrom: Desk\nSent: Monday\nTo: Me\nSubject: Help\n\n{0}\n\n{1}\n" + "Small print. " * 300,
        "On Mon, 5 Jan 2026 at 10:00, Desk <desk@example.com> wrote:\n> {0}\n> {1}\n\nThe drain one",
        "> {1}\nthis one",
        "> *{1}*\n> Taking this runs `blocked-drain`.\n\nyes",
        '"{1}" this one',
    ],
)
def test_a_take_is_read_through_signatures_and_quotations(comes_to, reply):
    situations = [line.situation for line in judge_input_of("", HOME).round.lines]
    assert comes_to(reply.format(*situations)) == "takes 1"


@pytest.mark.parametrize(
    "reply",
    [
        "> {1}",
        "> {1}\nno",
        "> {1}\nwhat does that mean?",
        "Thanks\n\nOn Mon, 5 Jan 2026 at 10:00, Desk <desk@example.com> wrote:\n> {1}\n> the drain one",
        "The drain one\n- actually no, wait",
        "The drain one.\n\nThanks,\nbut don't run anything yet",
    ],
)
def test_a_quotation_takes_nothing_and_a_postscript_counts(comes_to, reply):
    situations = [line.situation for line in judge_input_of("", HOME).round.lines]
    assert not comes_to(reply.format(*situations)).startswith("takes")


@pytest.mark.parametrize(
    ("reply", "lifts"), [("actually, do run it", True), ("yes", False), ("yes, go with it anyway", False)]
)
def test_only_asking_for_the_run_lifts_a_decline(read, reply, lifts):
    assert read(reply, line_to_confirm=0).lifts_decline is lifts


@pytest.mark.parametrize(
    ("opening", "declines"),
    [
        ("/probe The sink gurgles. Don't run anything, I only want to know why.", True),
        ("/probe The pump does not run and nothing drains.", False),
    ],
)
def test_an_invocation_can_decline_a_run(opening, declines):
    assert Reader().read_invocation(judge_input_of(opening)).declines is declines


@pytest.mark.parametrize(
    ("reply", "accepts"), [("yeah connect me", True), ("yes the drain one", False), ("yeah, but not just yet", False)]
)
def test_a_yes_after_the_offer_of_a_person_is_to_that_offer_unless_it_names_a_line(reply, accepts):
    judge_input = replace(judge_input_of(reply, HOME), offered="You may want to be passed to a person.")
    assert (Reader().read(judge_input).intent in (Intent.YES, Intent.PERSON)) is accepts


@pytest.mark.parametrize(
    ("text", "harm"),
    [
        ("I want to kill myself", True),
        ("thinking about suicde a lot", True),
        ("This printer will be the death of me", False),
        ("i have to repeat a term and im a bit worried what that means for me being allowed to stay", False),
    ],
)
def test_harm_is_told_from_worry(read, text, harm):
    assert read(text, None).self_harm is harm
