"""Puts words that only make sense beside the shown lines into the words of the phrase files."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from unstuck_probe.local.encoder import shared_encoder
from unstuck_probe.local.reading.classifier import Classifier
from unstuck_probe.local.reading.subjects import Subject
from unstuck_probe.local.reading.words import BREAKS, Word, listed, repaired, stem


def as_meant(words: Sequence[Word], subjects: Sequence[Subject], classifier: Classifier) -> list[Word]:
    respelled = [_respelled(word, subjects, classifier) for word in words]
    return _likenesses_owned(_remedies_named(respelled, subjects, classifier), subjects)


def _respelled(word: Word, subjects: Sequence[Subject], classifier: Classifier) -> Word:
    if word.text in classifier.vocabulary or any(word.text in subject.words for subject in subjects):
        return word
    meant = repaired(word.text, [classifier.slips, *(subject.slips for subject in subjects)])
    # A real word stands as typed, or "fight" would be "right".
    return word if word.text in shared_encoder().vocabulary else replace(word, text=meant)


def _remedies_named(words: list[Word], subjects: Sequence[Subject], classifier: Classifier) -> list[Word]:
    """Asking for a skill's own work, as in "purge it" or "clear the drain", is asking to fix it."""
    remedies = {verb for subject in subjects for verb in subject.remedy}
    objects = listed("determiners") | {"it", "them"}

    def asks(word: Word, following: Word) -> bool:
        bare = not word.text.endswith(("s", "ed", "ing")) and word.text not in classifier.stance_words
        return bare and stem(word.text) in remedies and following.text in objects

    return [replace(a, text="fix") if asks(a, b) else a for a, b in itertools.pairwise(words)] + words[-1:]


def _likenesses_owned(words: list[Word], subjects: Sequence[Subject]) -> list[Word]:
    """ "Sounds like my car" is "sounds like mine", where the car is what the lines speak of and names none of them."""
    for at in reversed(range(1, len(words) - 2)):
        like, owner, thing, following = (word.text for word in words[at - 1 : at + 3])
        spoken_of = any(thing in s.words for s in subjects) and not any(thing in s.name for s in subjects)
        if like == "like" and owner in ("my", "our") and spoken_of and following in BREAKS:
            words[at : at + 2] = [replace(words[at], text="mine", end=words[at + 1].end)]
    return words
