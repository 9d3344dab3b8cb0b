"""A conversation played through the pure contract, with each reading handed in."""

import random

from unstuck.contract.events import CatalogPinned, TurnRead, TurnReceived
from unstuck.contract.fold import fold
from unstuck.contract.moves import Pin, Read, Respond, moves
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment, Shown, TurnReading
from unstuck.contract.values.rounds import Ground
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.steps import EDITION, Open, Rules
from unstuck.sdk.requests import NewReply
from unstuck.store.log.intake import reply_events
from unstuck.text.wording import Wording
from unstuck_probe.desk.replies import desk_events
from unstuck_probe.desk.rules import answer
from unstuck_probe.render.events import after_reading
from unstuck_probe.render.renderer import RoundRenderer
from unstuck_probe.respond_move import JudgedRound, next_round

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
    def __init__(self, judge="local", **rules):
        self.state, self.events, self.rules, self.judgment = State(), [], rules, Judgment(judge=judge)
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
                step, reply = answer(Utterance(state, move.person, move.answers, reading, rules))
                read = TurnRead(**to, reading=reading, rules=rules, edition=EDITION, step=step, desk=reply)
                outcome = after_reading(state, read, RENDERER, f"d{len(self.events)}", CATALOG.version)
                self.add(*outcome, *desk_events(state, read, outcome, CATALOG, RENDERER.say))
            case Pin():
                self.add(CatalogPinned(**to, version=CATALOG.version))
            case Respond():
                read = state.participant(move.person).pending.read
                judge_input = state.judge_input(move.person, move.answers, CATALOG, new_run=isinstance(read.step, Open))
                if isinstance(read.step, Open) and read.step.line:
                    drawn = Drawing(lines=(DraftLine(**read.step.line.model_dump()),))
                judged = JudgedRound(drawn, self.judgment)
                self.add(next_round(state, read, judge_input, judged, RENDERER, self.shuffle))

    def due(self):
        return [move for move in moves(self.state) if isinstance(move, Read | Pin | Respond)]

    def say(self, text, draws=None, author=None, seen=None, named=None, **reading):
        turn = self.receive(text, author=author, seen=seen)
        while due := self.due():
            self.make(due[0], TurnReading(**reading), draws or drawing("disk", "vpn"), named=named)
        return self.state.result(turn)

    def take(self, skill, text="that one", declined=False, **reading):
        taken = Shown(line=self.position(skill), quote=text, declined=declined)
        return self.say(text, **{"reaches": True, "answer": taken} | reading)

    def reply(self, text="Try this.", more=False):
        """The skill that ran last answers."""
        self.add(*reply_events(self.state, list(self.state.deliveries)[-1], NewReply(text=text, more=more)))

    def position(self, skill):
        run = next(participant.run for participant in self.state.participants.values() if participant.run)
        return [line.skill for line in run.round.lines].index(skill)


def opened(*skills, author=None, **rules):
    story = Story(**rules)
    story.first = story.say(OPENING, draws=drawing(*skills), author=author)
    return story
