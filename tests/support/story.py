"""A conversation played through the pure contract. Each judge's act is handed in, and plain answers are really read."""

import random

from unstuck.contract.events import CatalogPinned, DispatchDelivered, TurnRead, TurnReceived
from unstuck.contract.fold import fold
from unstuck.contract.moves import Pin, Read, Respond, moves
from unstuck.contract.rules.commands import invokes_probe, named_skill
from unstuck.contract.rules.table import decide
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.acts import Act
from unstuck.contract.values.readings import DraftLine, Drawing, Judgment
from unstuck.contract.values.rounds import Ground
from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.contract.values.steps import KeepLines, Rules, StartRun
from unstuck.sdk.requests import NewReply
from unstuck.store.log.intake import reply_events
from unstuck.text.wording import Wording
from unstuck_probe.outcomes import Occasion, after_reading
from unstuck_probe.plain_acts import act_of, plain_answer
from unstuck_probe.rounds import JudgedRound, desk_answer, responded

OPENING = "/probe saves fail and the intranet vanishes"
CATALOG = Catalog.of(
    [
        SkillEntry(
            name="disk", description="Frees space.", end="you can say what filled it", rules_out="there is room"
        ),
        SkillEntry(name="vpn", description="Fixes a tunnel. Afterwards the person can name the cause."),
        SkillEntry(name="login", description="Renews a password."),
        SkillEntry(name="probe", description="The probe itself."),
        SkillEntry(name="hidden", description="Not for people.", invocable=False),
    ]
)
SKILLS = tuple(CATALOG.candidates)
WORDING = Wording()
SENT_WITH_A_TURN = ("author", "seen", "takes", "edit", "masked", "already_ran")


def draft(skill, quote="saves fail", turn=0, **changes):
    fields = {"situation": f"It may be the {skill}.", "rules_out": f"the {skill} is fine", "skill": skill}
    return DraftLine(**fields | {"grounds": (Ground(turn=turn, quote=quote),)} | changes)


def drawing(*skills):
    return Drawing(lines=tuple(map(draft, skills)))


class Story:
    """Its skills only tell, unless `telling` says otherwise."""

    def __init__(self, judge="local", **rules):
        self.state, self.events, self.judgment = State(), [], Judgment(judge=judge)
        self.rules = {"telling": tuple(set(SKILLS) - set(rules.get("confirm", ())))} | rules
        self.shuffle = random.Random(0).shuffle

    def add(self, *events):
        self.events += events
        self.state = fold(events, self.state)

    def receive(self, text, **fields):
        turn = len(self.state.turns)
        self.add(TurnReceived(turn=turn, id=f"t{turn}", text=text, **fields))
        return turn

    def make(self, move, act, drawn, **fields):
        to = {"person": move.person, "answers": move.answers}
        match move:
            case Read():
                self._read(to, act, **fields)
            case Pin():
                self.add(CatalogPinned(**to, version=CATALOG.version))
            case Respond():
                self._respond(move, drawn)

    def _read(self, to, act, other_lines=()):
        judge_input = self.state.judge_input(*to.values(), CATALOG)
        rules = Rules(**self.rules, named=named_skill(judge_input.latest[-1], SKILLS))
        plain = plain_answer(self.state, judge_input)
        if invokes_probe(judge_input.latest) or rules.named:
            kind = "probe" if invokes_probe(judge_input.latest) else "invoke"
            act = Act(kind=kind, declines=act.declines, self_harm=act.self_harm, points_at=act.points_at)
        else:
            act = act_of(plain, judge_input) or act
        utterance = Utterance(self.state, *to.values(), act, rules, plain, other_lines)
        step = decide(utterance)
        read = TurnRead(**to, act=act, plain=plain, rules=rules, step=step, other_lines=other_lines)
        self.add(read, *after_reading(self._occasion(utterance), step))

    def _respond(self, move, drawn):
        pending = self.state.participant(move.person).pending
        step, utterance = pending.step, Utterance.of(self.state, pending.read)
        judge_input = self.state.judge_input(move.person, move.answers, CATALOG, new_run=isinstance(step, StartRun))
        draws_nothing = isinstance(step, KeepLines) or (isinstance(step, StartRun) and step.skill)
        judged = JudgedRound() if draws_nothing else JudgedRound(drawn, self.judgment)
        answer = desk_answer(utterance, pending, judge_input, judged)
        self.add(*responded(self._occasion(utterance), judge_input, judged, answer, self.shuffle))

    def _occasion(self, utterance):
        return Occasion(utterance, CATALOG, WORDING, f"d{len(self.events)}", CATALOG.version)

    def due(self):
        return [move for move in moves(self.state) if isinstance(move, Read | Pin | Respond)]

    def say(self, text, /, kind="chat", draws=None, other_lines=(), **fields):
        sent = {name: fields.pop(name) for name in SENT_WITH_A_TURN if name in fields}
        turn = self.receive(text, **sent)
        while due := self.due():
            extra = {"other_lines": other_lines} if isinstance(due[0], Read) else {}
            self.make(due[0], Act(kind=kind, **fields), drawing("disk", "vpn") if draws is None else draws, **extra)
        return self.state.result(turn)

    def take(self, skill, text="I reckon so", kind="take", **fields):
        return self.say(text, kind, line=self.position(skill), quote=text, **fields)

    def reply(self, text="Try this.", more=False, **fields):
        """The skill that ran last answers."""
        reply = NewReply(text=text, more=more, id=str(len(self.events)))
        self.add(*reply_events(self.state, list(self.state.deliveries)[-1], reply, **fields))

    def reach_the_inbox(self, at=7):
        dispatch = list(self.state.deliveries)[-1]
        self.add(DispatchDelivered(dispatch=dispatch, via="inbox", at=at))
        return dispatch

    def position(self, skill):
        run = next(participant.run for participant in self.state.participants.values() if participant.run)
        return [line.skill for line in run.round.lines].index(skill)


def opened(*skills, author=None, **rules):
    story = Story(**rules)
    story.first = story.say(OPENING, draws=drawing(*skills), author=author)
    return story


def at_the_desk(handoff="people", **rules):
    return Story(**{"desk": True, "offers": True, "handoff": handoff} | rules)
