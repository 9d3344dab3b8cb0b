"""The reader, with the real encoder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.local.reading_scenes import cases, meets, outcome, scene_of
from unstuck.contract.readings import Contrary
from unstuck_probe.local.reading import Reader, classifier, phrasebook
from unstuck_probe.local.reading.phrasebook import Act

HOME = {"boiler-pressure": "The radiators stay cold.", "blocked-drain": "the sink gurgles"}
CASES = list(cases(Path(__file__).with_name("reading_cases.yaml")))


@pytest.fixture(scope="module")
def read():
    reader = Reader()
    return lambda reply, lines=HOME, **setting: reader.read(scene_of(reply, lines, **setting))


@pytest.fixture(scope="module")
def misread():
    reader = Reader()
    found = [(scene, expected, outcome(scene, reader.read(scene))) for scene, expected in CASES]
    return [(scene.latest[-1].text, expected, got) for scene, expected, got in found if not meets(got, expected)]


def test_no_reply_runs_a_skill_that_it_did_not_take(misread):
    assert [miss for miss in misread if miss[2].startswith("takes")] == []


def test_nearly_every_reply_is_read_as_labelled(misread):
    # The quantized encoder rounds differently on other processors, so a few borderline replies may move.
    assert len(misread) <= 0.03 * len(CASES), misread


@pytest.mark.parametrize(
    ("reply", "quote"),
    [
        ("None of these. The real problem is that my landlord never answers.", "my landlord never answers"),
        ("neither, it's the thermostat battery, thanks", "the thermostat battery"),
        ("What’s actually stuck is that I can’t pay, and İzmir won’t wait", "I can’t pay, and İzmir won’t wait"),
        ("Not the drain, it's teh boiler", "it's teh boiler"),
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
    again = read(f"The boiler one, but {words}.", at_issue=0)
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


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.lists(FRAGMENTS | st.text(max_size=3), max_size=8).map(" ".join), min_size=1, max_size=2))
def test_any_text_is_read_and_quoted_exactly(read, texts):
    reading = read(texts)
    for quoted in filter(None, (reading.answer, reading.objection)):
        assert quoted.quote.strip()
        assert any(quoted.quote in text for text in texts)


def test_threads_read_alike(read):
    replies = [scene.latest[0].text for scene, _ in CASES[:60]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, replies)) == list(map(read, replies))


@pytest.fixture
def fits(monkeypatch):
    """Counts the fits, and gives them two phrases so that each is quick."""
    made = []
    known = {("yes",): Act.TAKE, ("no",): Act.DENY}
    monkeypatch.setattr(phrasebook, "phrases", lambda: made.append(1) or (known, list(known)))
    return made


def test_weights_are_fitted_once_and_again_if_damaged(fits, tmp_path):
    first, second = (classifier.Classifier(tmp_path).classify(("yes", "indeed")) for _ in range(2))
    assert (first, len(fits)) == (second, 1)
    [stored] = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:1000])
    assert (classifier.Classifier(tmp_path).classify(("yes", "indeed")), len(fits)) == (first, 2)


def test_a_cache_that_cannot_be_written_is_only_slower(fits, tmp_path):
    (tmp_path / "file").touch()
    assert classifier.Classifier(tmp_path / "file" / "cache").classify(("yes", "indeed"))[0] is Act.TAKE
