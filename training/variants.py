"""Varies each reply and its round afresh in every epoch, so that the model learns the reply and not its setting."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from training.corpus import LabelledLine, LabelledReply
from unstuck_probe.reader.labels import Act, Flag, LineMark
from unstuck_probe.reader.tokens import ORDINALS, LineInput

_ORDINAL = re.compile(rf"(?i)\b({'|'.join(ORDINALS)})\b")
_PLACED = re.compile(
    r"(?i)\b(f[ir]{2}st|sec[ou]*nd|th[ir]{2}d|fou?rth|last|top|bottom|middle|former|latter|final|other|others|rest|both"
    r"|either|neither|all|two|three|four|[1-4](st|nd|rd|th)?|(number|option|line|no\.?) \w+|uno|dos)\b|^one\b|\u20e3"
)
"""A reply with any of these may depend on how many lines there are, and on their order."""
_CHOOSING = (Act.TAKE, Act.LEAN, Act.RESTATE)
_OUTSIDE = (Act.DETAIL, Act.REQUEST, Act.GREET, Act.THANKS, Act.CHAT, Act.PERSON, Act.NOHELP, Act.SOLVED, Act.STOP)
_JOINS = (". ", ", ", " ", "... ", " - ")


@dataclass(frozen=True)
class Example:
    reply: LabelledReply
    lines: list[LineInput]
    marks: list[LineMark]
    knows_act: bool = True


class Variants:
    def __init__(self, replies: Sequence[LabelledReply], seed: int) -> None:
        self._random = random.Random(seed)
        self._replies = replies
        self._lines = [
            replace(line, mark=LineMark.UNMENTIONED) for reply in replies for line in reply.lines if line.ground
        ]
        short = (reply for reply in replies if len(reply.text.split()) <= 10 and "{" not in reply.text)
        self._openings = [reply for reply in replies if reply.act is Act.DETAIL and not (reply.lines or reply.flags)]
        bare = [reply for reply in short if reply.lines and not reply.marked]
        self._afterthoughts = [
            reply
            for reply in bare
            if reply.act in (Act.WAIT, Act.SOLVED) or (reply.act is Act.UNSURE and Flag.DECLINE in reply.flags)
        ]

    def epoch(self) -> list[Example]:
        examples = []
        for reply in self._replies:
            reply = self._placed(reply) if reply.fits_any_round else reply
            examples.append(self._shown(self._mistyped(self._rearranged(reply))))
            if made := self._derived(reply):
                examples.append(self._shown(self._mistyped(made)))
            if reply.act is Act.TAKE and (Flag.AGAINST in reply.flags or self._chance(0.12 * (len(reply.text) > 25))):
                examples += self._with_rules_out(reply)
        return examples

    def _placed(self, reply: LabelledReply) -> LabelledReply:
        """Gives a phrase a round, and puts a reference to a line for each of `{1}` and `{2}`."""
        meant = [at for at in range(2) if f"{{{at + 1}}}" in reply.text]
        count = max(len(meant), self._random.choice((1, 2, 2, 2, 3, 3, 4) if meant else (1,)))
        lines, text = self._random.sample(self._lines, count), reply.text
        for at, position in zip(meant, self._random.sample(range(count), len(meant)), strict=True):
            lines[position] = replace(lines[position], mark=reply.lines[at].mark)
            text = text.replace(f"{{{at + 1}}}", self._reference(lines[position], position, count))
        return replace(reply, text=text, lines=tuple(lines))

    def _reference(self, line: LabelledLine, position: int, count: int) -> str:
        if count > 1 and self._chance(0.45):
            ends = {0: ["top"], 1: ["middle"] * (count == 3), count - 1: ["last", "last", "bottom"]}
            place = self._random.choice([*[ORDINALS[position]] * 3, *ends.get(position, ())])
            by_place = ("the {} one", "the {} one", "the {}", "{} one", "that {} one", "the {} option")
            if self._chance(0.75):
                return self._random.choice(by_place).format(place)
            return self._random.choice(("{}", "{}", "#{}", "number {}", "option {}")).format(position + 1)
        words = line.skill.split("-")
        shared = [word for word in words if len(word) > 3 and word in line.situation.lower()]
        subject = shared[-1] if shared and self._chance(0.6) else " ".join(words)
        return self._random.choice(("the {}", "the {}", "the {} one", "the {} one", "{}", "the {} thing")).format(
            subject
        )

    def _rearranged(self, reply: LabelledReply) -> LabelledReply:
        lines = list(reply.lines)
        if not lines:
            among = reply.act in _OUTSIDE and self._chance(0.3)
            return replace(reply, lines=tuple(self._random.sample(self._lines, self._random.randint(1, 2) * among)))
        if reply.act in (Act.SEVERAL, Act.NONE) or (reply.marked and _PLACED.search(reply.text)):
            return self._moved(reply)
        if not _PLACED.search(reply.text):
            lines = [line for line in lines if line.mark or self._chance(0.65)] or lines[:1]
        if len(lines) < 4 and self._chance(0.2 if len(lines) == 1 else 0.08):
            lines.append(self._random.choice(self._lines))
        self._random.shuffle(lines)
        return replace(reply, lines=tuple(lines))

    def _moved(self, reply: LabelledReply) -> LabelledReply:
        """Where the only placed word is the marked line's ordinal, the line and the word move together."""
        placed, lines = _PLACED.findall(reply.text), list(reply.lines)
        found = _ORDINAL.search(reply.text)
        if not found or len(placed) != 1 or reply.marked != [was := ORDINALS.index(found[0].lower())]:
            return reply
        now = self._random.randrange(len(lines))
        lines[was], lines[now] = lines[now], lines[was]
        return replace(reply, text=_ORDINAL.sub(ORDINALS[now], reply.text), lines=tuple(lines))

    def _derived(self, reply: LabelledReply) -> LabelledReply | None:
        """A reply of another act that follows from this one."""
        if Flag.HARM in reply.flags or (reply.act is Act.PERSON and self._chance(0.5)):
            # These count wherever they stand in a message, so they are also learnt beside other words.
            parts = self._random.sample([reply.text, self._random.choice(self._openings).text], 2)
            return replace(reply, text=". ".join(part.rstrip(".") for part in parts))
        if reply.act is Act.DETAIL and not reply.lines and self._chance(0.35):
            # Without these, length alone would be a sign of the two kinds above.
            joined = [reply, *self._random.sample(self._openings, self._random.choice((1, 1, 2)))]
            return replace(reply, text=". ".join(each.text.rstrip(".") for each in joined))
        chosen = [line for line in reply.lines if line.mark is LineMark.CHOSEN]
        by_subject = chosen and _long_words(reply.text) & _long_words(chosen[0].situation)
        if reply.act in _CHOOSING and by_subject and not _PLACED.search(reply.text) and self._chance(0.07):
            others = tuple(line for line in reply.lines if line not in chosen)[:2] or (
                self._random.choice(self._lines),
            )
            return replace(reply, act=Act.DETAIL if reply.act is Act.RESTATE else Act.UNSHOWN, lines=others)
        if reply.act is Act.TAKE and not reply.flags and len(reply.text.split()) <= 8 and self._chance(0.15):
            after = self._random.choice(self._afterthoughts)
            text = reply.text.rstrip(".") + self._random.choice(_JOINS) + after.text
            if after.act is Act.SOLVED:
                return replace(
                    reply, text=text, act=Act.SOLVED, lines=_marked(reply.lines, LineMark.CHOSEN, LineMark.DENIED)
                )
            return replace(reply, text=text, act=Act.WAIT if after.act is Act.WAIT else Act.TAKE, flags=after.flags)
        bare = len(reply.lines) == 1 and not reply.marked and len(reply.text.split()) <= 8
        mark = {
            Act.TAKE: LineMark.CHOSEN,
            Act.LEAN: LineMark.CHOSEN,
            Act.DENY: LineMark.DENIED,
            Act.ASK: LineMark.ASKED,
        }.get(reply.act)
        if bare and mark and self._chance(0.15):
            pasted = replace(self._random.choice(self._lines), mark=mark)
            frame = self._random.choice(('"{}" {}', "{} {}", "{} <- {}", '"{}" - {}'))
            lines = [pasted, *self._random.sample(self._lines, self._random.randint(0, 2))]
            self._random.shuffle(lines)
            return replace(reply, text=frame.format(pasted.situation, reply.text), lines=tuple(lines))
        return None

    def _with_rules_out(self, reply: LabelledReply) -> list[Example]:
        """The taken line alone, with what would rule it out, as the reader shows it when it looks for an objection."""
        unrelated = self._chance(0.15)
        reply = replace(reply, flags=reply.flags - {Flag.AGAINST}) if unrelated else reply
        other = self._random.choice(self._lines).rules_out if unrelated else ""
        return [
            Example(
                reply, [LineInput(at, len(reply.lines), line.situation, rules_out=other or line.rules_out)], [], False
            )
            for at, line in enumerate(reply.lines)
            if line.rules_out and (line.mark is LineMark.CHOSEN or len(reply.lines) == 1)
        ]

    def _shown(self, reply: LabelledReply) -> Example:
        """Grounds and names are often left out, since they cost time, but never where the reply repeats one."""
        said = _long_words(reply.text)

        def needed(hint: str, line: LabelledLine) -> bool:
            return bool(line.mark and said & _long_words(hint) - _long_words(line.situation))

        named = self._chance(0.4) or any(needed(line.skill, line) for line in reply.lines)
        grounded = self._chance(0.35) or any(needed(line.ground, line) for line in reply.lines)
        lines = [
            LineInput(at, len(reply.lines), line.situation, line.skill * named, line.ground * grounded)
            for at, line in enumerate(reply.lines)
        ]
        return Example(reply, lines, [line.mark for line in reply.lines])

    def _mistyped(self, reply: LabelledReply) -> LabelledReply:
        text = reply.text
        if self._chance(0.15):
            text = re.sub(r"['’]", "", text)
        if self._chance(0.1):
            text = re.sub(r"[,.](?= |$)", "", text) or text
        if self._chance(0.25):
            text = text + self._random.choice("...!") if text[-1].isalpha() else text.removesuffix(".") or text
        if self._chance(0.08) and (pairs := list(re.finditer(r"(?<=[a-z]{2})[a-z]{2}(?=[a-z])", text))):
            pair = self._random.choice(pairs)
            text = text[: pair.start()] + self._random.choice((pair[0][::-1], pair[0][0])) + text[pair.end() :]
        return replace(reply, text=text)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _marked(lines: Sequence[LabelledLine], old: LineMark, new: LineMark) -> tuple[LabelledLine, ...]:
    return tuple(replace(line, mark=new) if line.mark is old else line for line in lines)


def _long_words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}
