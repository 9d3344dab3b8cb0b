"""Builds the scenes that the reader's tests use, and names what a reading comes to."""

import json

import yaml

from tests.support import ROOT
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding, SetAside
from unstuck.contract.values.readings import NoneShown, Reworded, Shown
from unstuck.contract.values.rounds import Ground, Line, Round
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.turns import Turn

CATALOG = Catalog.of(
    SkillEntry(**{key.replace("-", "_"): value for key, value in skill.items()})
    for path in (ROOT / "tests/conversations" / "catalogs").glob("*.jsonl")
    for skill in map(json.loads, path.read_text().splitlines())
)


def judge_input_of(
    reply, lines=None, standing="fresh", line_to_confirm=None, offered=None, set_aside=(), confirming=False
):
    """`lines` maps each shown skill to its ground. A list of replies is a burst of turns."""
    latest = tuple(Turn(turn=2 + at, text=text) for at, text in enumerate([reply] if isinstance(reply, str) else reply))
    shown = None if lines is None else Round(turn=1, lines=tuple(map(line_of, lines.items())), offered_read=offered)
    printed = "\n\n".join(
        f"**{it.situation}**  \nTaking this runs `{it.skill}`." for it in (shown.lines if shown else ())
    )
    before = Turn(turn=0, text="/probe"), Turn(turn=1, kind="round", origin="assistant", text=printed)
    gone = tuple(SetAside(situation=skill, skill=skill, turn=0) for skill in set_aside)
    return JudgeInput(
        CATALOG, (*before, *latest), latest, shown, RoundStanding(standing), line_to_confirm, confirming, set_aside=gone
    )


def line_of(grounded):
    name, ground = grounded
    skill = CATALOG.by_name[name]
    return Line(
        situation=skill.situation or f"It may be that {skill.description.partition('Use when ')[2]}",
        grounds=(Ground(turn=0, quote=ground),),
        rules_out=skill.rules_out or "that is not what you see",
        skill=name,
    )


def outcome(judge_input, reading):
    if reading.invoked:
        return "invoked"
    if reading.stops:
        return "stops"
    if not reading.reaches:
        return "unease" if reading.unease else "passes"
    match reading.answer:
        case Shown(line=line, tentative=True) if not reading.objection:
            return f"asks {line}"
        case Shown(line=line, declined=declined):
            return f"{'objects' if reading.objection else 'declines' if declined else 'takes'} {line}"
        case Reworded():
            return "rewords"
        case NoneShown():
            return "none"
    if reading.admits:
        return "admits"
    if reading.sets_aside:
        return "sets aside " + " ".join(map(str, reading.sets_aside))
    return "adds" if reading.adds else "holds"


def cases(path):
    """Each reply of a file, with its scene and the outcome that it should have."""
    for group in yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader):
        setting = {
            key: int(value) if key == "line_to_confirm" else value for key, value in group.items() if key != "replies"
        }
        for expected, replies in group["replies"].items():
            for reply in replies.splitlines():
                yield judge_input_of(reply.split(" ⏎ "), **setting), expected


def meets(found, expected):
    """`open` is met by anything that takes no line, and a take by being asked about, since that costs one yes."""
    if expected == "open":
        return not found.startswith(("takes", "declines", "rewords"))
    return found == expected or (expected.startswith("takes") and found == expected.replace("takes", "asks"))
