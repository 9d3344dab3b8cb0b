"""Reads what a person's turn does, with no language model."""

import itertools

from unstuck.contract.readings import Reading
from unstuck.contract.scene import Scene, Standing
from unstuck_probe.local.reading.answers import Reply
from unstuck_probe.local.reading.classifier import shared_classifier
from unstuck_probe.local.reading.clauses import MOST_TURNS, Utterance, parse
from unstuck_probe.local.reading.phrasebook import Act
from unstuck_probe.local.reading.sources import sources
from unstuck_probe.local.reading.subjects import subject_of
from unstuck_probe.local.reading.words import SOURCE

__all__ = ["Reader"]

_MOST_SOURCES = 20
_GOING_ON = (Act.SYMPTOM, Act.PROBE, Act.BACK, Act.WITHDRAW)


class Reader:
    """Holds nothing of a conversation between reads, and may be shared by threads."""

    def __init__(self) -> None:
        self._classifier = shared_classifier()

    def read(self, scene: Scene) -> Reading:
        lines = scene.round.lines if scene.round else ()
        subjects = [subject_of(line, scene.catalog.by_name.get(line.skill or "")) for line in lines]
        texts = [turn.text for turn in scene.latest]
        utterance = parse(texts, subjects, self._classifier)
        if _stops(utterance):
            return Reading(stops=True)

        dormant = scene.standing is Standing.DORMANT
        reopens = dormant and scene.round is not None and bool(utterance.doing(Act.BACK))
        if scene.round and (reopens or not dormant):
            reading = Reply(scene, utterance, subjects).reading()
        else:
            reading = Reading(unease=_uneasy(parse(texts, (), self._classifier) if subjects else utterance))

        points_at = _pointed_at(utterance)
        changed = bool(utterance.doing(Act.CHANGED))
        return reading.model_copy(
            update={
                "invoked": bool(utterance.doing(Act.PROBE)),
                "reopens": reopens,
                "points_at": points_at,
                "changed": changed,
                "adds": reading.adds or bool(points_at) or changed,
            }
        )


def _stops(utterance: Utterance) -> bool:
    """A stop counts unless they go on with the probe after it: "never mind that, it's the disk"."""
    acts = [clause.act for clause in utterance.clauses]
    after = itertools.takewhile(lambda clause: clause.act is not Act.STOP, reversed(utterance.clauses))
    goes_on = (c.act in _GOING_ON or c.names or (c.act is Act.TAKE and c.lines) for c in after)
    return Act.STOP in acts and not any(goes_on)


def _uneasy(utterance: Utterance) -> bool:
    """They say that something is off, or describe symptoms and ask for nothing in particular."""
    if any(clause.sure >= 0.7 and len(clause.said) > 1 for clause in utterance.doing(Act.UNEASE)):
        return True
    troubles = sum(clause.sure for clause in utterance.doing(Act.SYMPTOM, Act.UNEASE) if len(clause.said) > 1)
    asks = any(clause.sure >= 0.7 for clause in utterance.doing(Act.REQUEST, Act.PROCEED))
    return troubles >= 0.5 and not asks


def _pointed_at(utterance: Utterance) -> tuple[str, ...]:
    """Every path and URL, but for those in or beside a clause that forbids the read."""
    barred: set[str] = set()
    recent: list[str] = []
    for clause in utterance.clauses:
        named = [utterance.quote([word]) for word in clause.words if word.text == SOURCE]
        recent = named or recent
        if clause.act is Act.FORBID or (clause.has("negations") and clause.has("reads")):
            barred.update(recent)
    found = (text[start:end] for text in utterance.texts[-MOST_TURNS:] for start, end in sources(text))
    return tuple(name for name in dict.fromkeys(itertools.islice(found, _MOST_SOURCES)) if name not in barred)
