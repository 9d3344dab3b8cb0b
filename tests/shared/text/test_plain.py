import pytest

from unstuck.contract.values.plain import Plain
from unstuck.text.plain import is_plain_no, is_plain_yes, is_unsure, names, read_plain, repeats

LINES = ["Your disk may be full. disk-full", "The VPN may be dropping your connection.", "Your login may have expired."]
QUESTION = "File a hardware ticket if a monitor is not working."


@pytest.mark.parametrize(
    "text",
    [
        *("yes", "Yes!", "YES PLEASE", "yep, go ahead", "ok", "👍", ":+1::skin-tone-3:", "+1", "**yes**", "thats it"),
        *("yes file the ticket", "Yes, please file a hardware ticket for me. Thanks!", "ok do it"),
        *("yes, thanks, Anna", "Yes please\n\nBest regards,\nAnna Smith\nHead of Sales\n+44 20 7946 0000"),
        *("yes\n\nSent from my iPhone", "Yes\n- Anna", "Yes\n\nAnna Smith\nanna@example.org"),
        *("go on then", "yes, no rush", "yes file them"),
        *("ja bitte", "Sí, por favor", "si", "oui merci", "tak", "sim", "да"),
    ],
)
def test_a_yes_with_only_courtesy_a_signature_and_the_questions_words_is_plain(text):
    assert is_plain_yes(text, QUESTION)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "yes?",
            "yes but not now",
            "yeah right",
            "sure sure",
            "yes no",
            "yes 🙄",
            "~yes~",
            "that's it, I give up",
            "not sure",
        ),
        *("yes if the monitor is not working", "yes, the badge", "no. the badge", "thanks", "ok thanks", "", "..."),
        *("yes\n- actually no", "Yes thanks\nWait Until Monday", "YES THANKS AFTER LUNCH", "yes\nMonday", "-1"),
        *("yes\n\nThanks,\nAnna\nplease leave it for now", "ja aber nicht jetzt", "ja merci", "yes " * 200),
    ],
)
def test_one_word_more_makes_it_no_plain_yes(text):
    assert not is_plain_yes(text, QUESTION)


def test_a_word_for_stopping_is_a_yes_only_after_one_and_only_if_the_question_had_it():
    assert is_plain_yes("yes, cancel it", "Cancel a booking")
    assert not is_plain_yes("yes, cancel it", QUESTION)
    assert read_plain("ok cancel", question="Cancel a booking").kind is Plain.STOP


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *(("2", 1), ("the last one please", 2), ("option one", 0), ("one", 0), ("#3", 2), ("yes, the second one", 1)),
        *(("the middle one", 1), ("das Zweite", 1), ("la tercera", 2), ("tres", 2), ("le dernier", 2), ("4", None)),
    ],
)
def test_a_position_is_read_against_the_order_shown(text, line):
    answer = read_plain(text, LINES)
    assert (answer.kind, answer.line) == (Plain.POSITION, line)


@pytest.mark.parametrize(
    "text",
    [
        "Très bien",
        "très",
        "prima",
        "2.5",
        "1, 2",
        "-2",
        "no 2",
        "2?",
        "at 2",
        "not 2",
        "one second please",
        "ok a second",
        "is it the second",
        "ist es das zweite",
    ],
)
def test_what_only_looks_like_a_position_picks_no_line(text):
    answer = read_plain(text, LINES)
    assert answer is None or answer.line is None


@pytest.mark.parametrize(
    ("text", "line"),
    [("it's the disk one", 0), ("VPN", 1), ("yes, my login", 2), ("disk-full", 0), ("your", None), ("disk vpn", None)],
)
def test_words_pick_a_line_only_where_no_other_has_them(text, line):
    answer = read_plain(text, LINES)
    assert (answer and answer.line) == line


@pytest.mark.parametrize("text", ["not the disk", "disk?", "the disk is fine", "maybe the disk", "is it the disk"])
def test_a_lines_words_beside_others_pick_nothing(text):
    assert read_plain(text, LINES) is None


def test_refusals_and_doubt_are_told_apart():
    assert all(map(is_plain_no, ["no", "No thanks", "no, don't", "none of these", "nein danke", "👎"]))
    assert all(map(is_unsure, ["I really do not know", "no idea", "keine Ahnung", "no sé"]))
    assert read_plain("Never mind.").kind is Plain.NEVER_MIND
    assert read_plain("cancel").kind is Plain.STOP
    assert read_plain("It just stops") is None


def test_only_asking_for_the_work_lifts_a_decline():
    assert read_plain("yes, run it").asks_to_run
    assert not read_plain("yes, go ahead").asks_to_run


def test_an_answer_repeats_a_question_only_with_its_words():
    assert repeats("stop it please", "Stop or restart?")
    assert not repeats("never mind", "Stop or restart?")
    assert not repeats("thanks", "Stop or restart?")


@pytest.mark.parametrize(
    ("text", "title", "is_named"),
    [
        ("Late fee", "Paying late fees", True),
        ("the library fine, please", "Library fines", True),
        ("oven wont heat", "Oven won't heat", True),
        ("heat", "Oven won't heat", False),
        ("not late fees", "Paying late fees", False),
        ("is it the late fees", "Paying late fees", False),
        ("late fees?", "Paying late fees", False),
        ('"late fees"', "Paying late fees", False),
        ("fees late", "Paying late fees", False),
        ("fine", "Library fines", False),
    ],
)
def test_a_stretch_of_a_title_names_it(text, title, is_named):
    assert names(text, title) is is_named
