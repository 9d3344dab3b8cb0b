"""Reads the labelled replies. `README.md` beside this file gives their format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from unstuck_probe.reader.labels import Act, Flag, LineMark

REPLIES = Path(__file__).with_name("replies")
_SPECIAL_ROUNDS: dict[str, list[list[str]]] = {"= none": [], "= any": [["", "", "", ""]] * 2}


@dataclass(frozen=True)
class LabelledLine:
    skill: str
    situation: str
    ground: str
    rules_out: str
    mark: LineMark = LineMark.UNMENTIONED


@dataclass(frozen=True)
class LabelledReply:
    text: str
    """With `[[` and `]]` around the words to quote."""
    act: Act
    flags: frozenset[Flag]
    lines: tuple[LabelledLine, ...]

    @property
    def marked(self) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.mark]

    @property
    def fits_any_round(self) -> bool:
        return bool(self.lines) and not self.lines[0].situation

    def words(self) -> tuple[list[str], list[bool]]:
        """Each word, and whether it is one to quote."""
        quoted, inside = [], False
        for word in self.text.split():
            quoted.append(inside or "[[" in word)
            inside = quoted[-1] and "]]" not in word
        return [word.replace("[[", "").replace("]]", "") for word in self.text.split()], quoted


def labelled_replies(paths: Iterable[Path]) -> Iterator[LabelledReply]:
    for path in sorted(paths):
        lines: list[list[str]] = []
        in_round = False
        for number, row in enumerate(path.read_text("utf-8").splitlines(), 1):
            if row.startswith("= "):
                added = _SPECIAL_ROUNDS.get(row.strip(), [[field.strip() for field in row[2:].split("|")]])
                lines, in_round = [*(lines if in_round else ()), *added], True
            elif row.strip() and not row.startswith("//"):
                in_round = False
                try:
                    yield _reply(row, lines)
                except (ValueError, TypeError) as error:
                    raise ValueError(f"{path}, line {number}: {error}") from error


def _reply(row: str, lines: list[list[str]]) -> LabelledReply:
    labels, _, text = row.partition(": ")
    act, *rest = labels.split()
    marks = {int(label[1:]) - 1: LineMark(label[0]) for label in rest if re.fullmatch(r"[-+?]\d", label)}
    flags = frozenset(Flag(label) for label in rest if label.isalpha())
    if not text.strip() or len(marks) + len(flags) != len(rest) or not set(marks) <= set(range(len(lines))):
        raise ValueError("a reply needs a text, and at most one mark for each line of its round")
    marked = (
        LabelledLine(skill, situation, ground, rules_out, marks.get(at, LineMark.UNMENTIONED))
        for at, (skill, situation, ground, rules_out) in enumerate(lines)
    )
    return LabelledReply(text.strip(), Act(act), flags, tuple(marked))
