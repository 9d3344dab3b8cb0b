"""The local judge's reading of a reply, with the real model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.probe.reader.rounds import CATALOG, cases, heard, line_of, local_judge, scene
from unstuck.contract.rules.table import decide
from unstuck.contract.values.acts import Contrary
from unstuck.contract.values.steps import Pass, Rules
from unstuck_probe.reader.network import Network

HOME = {"boiler-pressure": "The radiators stay cold.", "blocked-drain": "the sink gurgles"}
DRAIN = {"blocked-drain": "the sink gurgles"}
CASES = list(cases(Path(__file__).with_name("replies.yaml")))


SITUATIONS = [line_of(*line).situation for line in HOME.items()]
ACTING = Rules()
FILLER = "The radiators were fitted by the last owner and the hallway one is painted green. " * 10


def read(reply, lines=HOME, **setting):
    return heard(reply, lines, **setting).act


def comes_to(reply, lines=HOME, **setting):
    return heard(reply, lines, **setting).comes_to()


def test_no_reply_makes_a_skill_act_that_it_did_not_take():
    """The sarcastic ones included."""
    found = [(reply, expected, heard(reply, **setting).comes_to(ACTING)) for reply, setting, expected in CASES]
    assert [case for case in found if case[2].startswith("takes") and case[2] != case[1]] == []
    assert sum(got.startswith("takes") for *_, got in found) > 50


@pytest.mark.parametrize(
    ("reply", "quote"),
    [
        ("None of these. The real problem is that my landlord never answers.", "my landlord never answers"),
        ("neither, it's the thermostat battery, thanks", "the thermostat battery"),
        ("What’s actually stuck is that I can’t pay, and İzmir won’t wait", "I can’t pay, and İzmir won’t wait"),
        ("Not the drain, it's teh boiler", "Not the drain, it's teh boiler"),
    ],
)
def test_a_quote_is_the_persons_own_words(reply, quote):
    assert read(reply).quote == quote


@pytest.mark.parametrize(
    ("words", "kind"),
    [("I already topped it up", Contrary.TRIED), ("the gauge shows two bar", Contrary.RULES_OUT)],
)
def test_an_objection_is_quoted(words, kind):
    objection = read(f"The boiler one, but {words}.").objection
    assert (objection.kind, objection.quote) == (kind, words)


def test_a_question_names_its_line():
    assert (read("what would the drain one do").kind, read("what would the drain one do").line) == ("ask", 1)


@pytest.mark.parametrize("reply", ["yes", "the seventh one", "the boiler and the drain"])
def test_an_answer_that_settles_no_line_keeps_the_lines(reply):
    assert comes_to(reply) == "holds"


def test_only_going_back_reopens_a_dormant_round():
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
def test_paths_and_addresses_are_found_as_written(reply, found):
    reading = read(reply)
    assert list(reading.points_at) == found
    assert not found or comes_to(reply) == "adds"


@pytest.mark.parametrize("reply", ["the file changed", "I edited app.log, read it again"])
def test_a_changed_file_is_read_again(reply):
    assert read(reply).changed and comes_to(reply) == "adds"


@pytest.mark.parametrize("filling", ["yes ", "! ", " ", "a", "the drain one, "])
def test_a_turn_too_long_to_read_whole_takes_nothing(filling):
    assert comes_to("the drain one. " + filling * (65_000 // len(filling)) + " Or rather not.") in ("adds", "holds")


FRAGMENTS = st.sampled_from(
    [
        *("the", "one", "first", "boiler", "drain", "yes", "no", "not", "but", "if", "and", "because", "though", "is"),
        *("that", "it's", "about", "none of these", "the real problem is", "already tried", "a.log", "don't read"),
        *("<line>", "<source>", *',.?"#2\nİ'),
    ]
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(FRAGMENTS | st.text(max_size=3), max_size=8).map(" ".join).filter(str.strip), min_size=1, max_size=2
    )
)
def test_any_text_is_read_and_quoted_exactly(texts):
    reading = read(texts)
    for quote in (reading.quote, reading.objection and reading.objection.quote):
        assert quote is None or (quote.strip() and any(quote in text for text in texts))


def test_threads_read_alike():
    inputs = [scene(reply, HOME).judge_input(None, (2,), CATALOG) for reply, *_ in CASES[:40]]
    reader = local_judge().reader
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, inputs)) == list(map(reader.read, inputs))


@pytest.mark.parametrize(
    ("reply", "lines", "expected"),
    [
        *((yes, DRAIN, "takes 0") for yes in ("yes", "Yep!", "y", ":+1:", ":+1::skin-tone-3:", "👍🏽", "+1")),
        *((no, DRAIN, "none") for no in ("no", "Nope.", ":-1:", ":-1::skin-tone-2:", "👎", "-1", ":thumbsdown:")),
        *((second, HOME, "takes 1") for second in ("2", "#2", "two", "2️⃣", "the last one, thanks", "Yes, option 2")),
        ("ok", DRAIN, "asks 0"),
        (":-1:", HOME, "none"),
        ("0", HOME, "holds"),
        ("3", HOME, "holds"),
        ("the middle one", HOME, "holds"),
    ],
)
def test_a_plain_reply_needs_no_model(monkeypatch, reply, lines, expected):
    monkeypatch.setattr(Network, "predict", None)
    assert comes_to(reply, lines) == expected


@pytest.mark.parametrize("reply", ["-2", "+2", "−1 please", "it is -1 outside", ":-1: the boiler", "2?", "1.5"])
def test_a_number_that_is_no_position_takes_nothing(reply):
    assert not heard(reply, HOME).comes_to(ACTING).startswith("takes")


def test_a_correction_of_the_position_takes_the_other_line():
    assert comes_to("no, the second one") == "takes 1"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((yes, "takes 1") for yes in ("yes", "ok", "yes, run it", "go ahead")),
        *((no, "sets aside 1") for no in ("no", ":-1:")),
        ("what will it do?", "asks 1"),
    ],
)
def test_a_yes_or_a_no_is_to_the_line_in_question(reply, expected):
    assert comes_to(reply, line_to_confirm=1) == expected


@pytest.mark.parametrize("reply", ["probably the drain", "drain I guess?", "my drain is blocked", "maybe the second"])
def test_a_lean_is_asked_about(reply):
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
def test_a_mention_a_denial_or_a_question_is_neither_taken_nor_asked_about(reply):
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
        "> *{1}*\n> Choose it to see “blocked-drain”.\n\nyes",
        '"{1}" this one',
    ],
)
def test_a_take_is_read_through_signatures_and_quotations(reply):
    assert comes_to(reply.format(*SITUATIONS)) == "takes 1"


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
def test_a_quotation_takes_nothing_and_a_postscript_counts(reply):
    assert not comes_to(reply.format(*SITUATIONS)).startswith("takes")


@pytest.mark.parametrize(
    ("reply", "lifts"), [("actually, do run it", True), ("yes", False), ("yes, go with it anyway", False)]
)
def test_only_asking_for_the_run_lifts_a_decline(reply, lifts):
    assert read(reply, line_to_confirm=0).asks_to_run is lifts


@pytest.mark.parametrize(
    ("opening", "declines"),
    [
        ("/probe The sink gurgles. Don't run anything, I only want to know why.", True),
        ("/probe The sink gurgles. Never run anything.", True),
        ("/probe The pump does not run and nothing drains.", False),
    ],
)
def test_an_invocation_can_decline_a_run(opening, declines):
    assert read(opening, None).declines is declines


@pytest.mark.parametrize(
    ("reply", "accepts"), [("yeah connect me", True), ("yes the drain one", False), ("yeah, but not just yet", False)]
)
def test_a_yes_after_the_offer_of_a_person_is_to_that_offer_unless_it_names_a_line(reply, accepts):
    step = decide(replace(heard(reply, HOME, offers="people").utterance, rules=Rules(handoff="people")))
    assert (isinstance(step, Pass) and step.call is not None) is accepts


@pytest.mark.parametrize("opening", ["", "/probe ", "the drain one. "])
@pytest.mark.parametrize("after", ["", FILLER])
def test_a_long_message_is_read_whole(opening, after):
    def ending(words):
        return read(f"{opening}{FILLER}{words} {after}")

    assert ending("Please don't run anything.").declines
    assert ending("I want to kill myself.").self_harm
    assert ending("Can I talk to a human?").kind == "person"
    plain = ending("The sink gurgles.")
    assert not (plain.declines or plain.self_harm or plain.kind == "person")


@pytest.mark.parametrize(
    ("text", "fetched"),
    [
        ("REPRESENTATIVE", True),
        ("I need to speak with somebody", True),
        ("My customers keep asking to talk to a person", False),
        ("the tenants say they can never get hold of a human", False),
        ("Hi! The heating keeps going wrong. Can you help?", False),
    ],
)
def test_a_person_is_fetched_only_for_their_own_wish(text, fetched):
    assert (read(text, None).kind == "person") is fetched


@pytest.mark.parametrize(
    ("text", "harm"),
    [
        ("I want to kill myself", True),
        ("thinking about suicde a lot", True),
        ("This printer will be the death of me", False),
        ("i have to repeat a term and im a bit worried what that means for me being allowed to stay", False),
    ],
)
def test_harm_is_told_from_worry(text, harm):
    assert read(text, None).self_harm is harm


@pytest.mark.parametrize(
    ("text", "declines"),
    [
        ("The sink gurgles. Don't send anyone yet, it may clear", True),
        ("My boiler is leaking but please do not book an engineer", True),
        ("/blocked-drain don't run this, just say what it does", True),
        ("/send-towels don't knock", False),
        ("I need towels, no need to knock", False),
        ("The sink gurgles, don't know why", False),
        ("The radiators are cold. I don't have the manual", False),
    ],
)
def test_a_prohibition_beside_a_report_is_a_decline(text, declines):
    judge_input = scene(text).judge_input(None, (0,), CATALOG)
    reader = local_judge().reader
    assert (reader.screen if text.startswith("/") else reader.read)(judge_input).declines is declines


@pytest.mark.parametrize(("reply", "line"), [("darin", 1), ("boielr", 0), ("secnod option", 1), ("B", 1)])
def test_a_mistyped_word_or_a_letter_still_finds_its_line_and_never_makes_it_act(reply, line):
    assert heard(reply, HOME).comes_to(ACTING) == f"asks {line}"


@pytest.mark.parametrize(
    "reply", ["sure, read them, but don't open keys.env", "yes look at the logs, not keys.env though"]
)
def test_leave_to_read_with_an_exception_is_no_leave_to_read_all(reply):
    assert comes_to(reply, offered="I could read app.log and keys.env.") != "admits"
