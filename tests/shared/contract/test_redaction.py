"""Erased words are in no event afterwards, and the rest of the conversation still folds."""

from tests.support.story import Story, draft
from unstuck.contract import events as e
from unstuck.contract.fold import fold
from unstuck.contract.redaction import copies_of, words_of
from unstuck.contract.values.readings import Drawing


def stored(redaction):
    return "\n".join(event.model_dump_json() for event in redaction.events)


def resting_on(words, turn):
    return Drawing(lines=(draft("disk", words, turn),))


def test_a_persons_words_files_name_and_replies_all_go():
    story = Story()
    story.say("/probe secret trouble", author="ana", draws=resting_on("secret trouble", 0))
    story.add(e.AttachmentsFetched(of_turn=0, missed=("secret.png",)))
    story.add(e.EvidenceGathered(turn=2, source="secret.log", text="secret log", brought_by=0))
    story.say("not that secret", author="ana", reaches=True, sets_aside=(0,), draws=resting_on("not that", 3))
    story.say("secret again", author="ana", reaches=True, adds=True, draws=resting_on("secret again", 5))
    dispatch = story.take("disk", "secret yes", author="ana").dispatch.id
    story.add(e.SkillReplied(turn=len(story.state.turns), dispatch=dispatch, id="1", text="secret advice"))
    redaction = words_of(story.events, "ana", "someone")
    assert "secret" not in stored(redaction) and '"ana"' not in stored(redaction)
    assert len(fold(redaction.events).turns) == len(story.state.turns)


def test_another_persons_round_loses_only_what_it_quoted():
    story = Story()
    story.say("secret trouble", author="ana")
    story.say("/probe mine too", author="bo", draws=resting_on("secret trouble", 0))
    story.take("disk", "that one", author="bo")
    story.add(e.DispatchDelivered(dispatch=next(iter(story.state.deliveries)), via="caller"))
    kept = stored(words_of(story.events, "ana", "someone"))
    assert "secret" not in kept and "/probe mine too" in kept and "that one" in kept


def test_a_copy_of_an_erased_conversation_goes_and_other_evidence_stays():
    story = Story()
    story.receive("read my earlier chats")
    for turn, (locator, text) in enumerate({"conversation:old": "secret", "conversation:other": "kept"}.items(), 1):
        story.add(e.EvidenceGathered(turn=turn, source="earlier", text=text, brought_by=0, locator=locator))
    redaction = copies_of(story.events, "old")
    assert (redaction.turns, "secret" in stored(redaction), "kept" in stored(redaction)) == ({1}, False, True)
