"""A conversation played through the pure contract, with each reading handed in."""

import random

from unstuck.contract.events import CatalogPinned, TurnRead, TurnReceived
from unstuck.contract.fold import fold
from unstuck.contract.moves import Pin, Read, Respond, moves
from unstuck.contract.rules.decide import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment, Shown, TurnReading
from unstuck.contract.values.rounds import Ground
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.steps import EDITION, Keep, Open, Rules
from unstuck.text.wording import Wording
from unstuck_probe.render.events import after_reading, confirming_round, drawn_round, kept_round
from unstuck_probe.render.renderer import RoundRenderer

OPENING = "/probe saves fail and the intranet vanishes"
CATALOG = Catalog.of(
    [
        SkillEntry(name="disk", description="Frees space.", end="you can say what filled it"),
        SkillEntry(name="vpn", description="Fixes a VPN. Afterwards the person can name the cause."),
        SkillEntry(name="login", description="Renews a password."),
        SkillEntry(name="probe", description="The probe itself."),
        SkillEntry(name="hidden", description="Not for people.", invocable=False),
    ]
)
RENDERER = RoundRenderer(Wording())


def draft(skill, quote="saves fail", turn=0, **changes):
    fields = {"situation": f"It may be the {skill}.", "rules_out": f"the {skill} is fine", "skill": skill}
    return DraftLine(**fields | {"grounds": (Ground(turn=turn, quote=quote),)} | changes)


def drawing(*skills):
    return Drawing(lines=tuple(map(draft, skills)))


class Story:
    def __init__(self, **rules):
        self.state, self.events, self.rules = State(), [], rules
        self.shuffle = random.Random(0).shuffle

    def add(self, *events):
        self.events += events
        self.state = fold(events, self.state)

    def receive(self, text, **fields):
        turn = len(self.state.turns)
        self.add(TurnReceived(turn=turn, id=f"t{turn}", text=text, **fields))
        return turn

    def make(self, move, reading, drawn, **rules):
        state, to = self.state, {"person": move.person, "answers": move.answers}
        match move:
            case Read():
                rules = Rules(**self.rules | rules)
                step = decide(Utterance(state, move.person, move.answers, reading, rules))
                read = TurnRead(**to, reading=reading, rules=rules, edition=EDITION, step=step)
                self.add(*after_reading(state, read, RENDERER, f"d{len(self.events)}", CATALOG.version))
            case Pin():
                self.add(CatalogPinned(**to, version=CATALOG.version))
            case Respond():
                read = state.participant(move.person).pending.read
                judge_input = state.judge_input(move.person, move.answers, CATALOG, new_run=isinstance(read.step, Open))
                if isinstance(read.step, Open) and read.step.skill:
                    self.add(confirming_round(state, read, judge_input, RENDERER))
                elif isinstance(read.step, Keep):
                    self.add(kept_round(state, read, judge_input, RENDERER))
                else:
                    self.add(
                        drawn_round(state, read, judge_input, (drawn, Judgment(judge="test")), RENDERER, self.shuffle)
                    )

    def due(self):
        return [move for move in moves(self.state) if isinstance(move, Read | Pin | Respond)]

    def say(self, text, draws=None, author=None, seen=None, named=None, **reading):
        turn = self.receive(text, author=author, seen=seen)
        while due := self.due():
            self.make(due[0], TurnReading(**reading), draws or drawing("disk", "vpn"), named=named)
        return self.state.result(turn)

    def take(self, skill, text="that one", declined=False, **reading):
        answer = Shown(line=self.position(skill), quote=text, declined=declined)
        return self.say(text, **{"reaches": True, "answer": answer} | reading)

    def position(self, skill):
        run = next(participant.run for participant in self.state.participants.values() if participant.run)
        return [line.skill for line in run.round.lines].index(skill)


def opened(*skills, author=None, **rules):
    story = Story(**rules)
    story.first = story.say(OPENING, draws=drawing(*skills), author=author)
    return story
