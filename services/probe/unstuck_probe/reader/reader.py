"""Reads a person's turns in English as one act: an answer to what they were asked, or a matter of their own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from unstuck.contract.values import acts
from unstuck.contract.values.acts import ActKind
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.skills import PROBE, label_of
from unstuck.contract.values.turns import Origin
from unstuck_probe.encoder import shared_encoder
from unstuck_probe.meanings import Meanings
from unstuck_probe.message import WrittenText, written_text
from unstuck_probe.message_encoding import sentences_of
from unstuck_probe.reader.glance import Glance
from unstuck_probe.reader.in_a_round import ReplyToRound, line_inputs
from unstuck_probe.reader.labels import TROUBLE, Act, Flag
from unstuck_probe.reader.network import Network, Prediction, shared_network
from unstuck_probe.reader.respelling import respelled
from unstuck_probe.reader.screening import glance_at, screened
from unstuck_probe.reader.thresholds import ASK, CLOSE, LIKELY, SURE
from unstuck_probe.reader.tokens import LineInput
from unstuck_probe.sources import pointed_at

_OWN_MATTERS = {
    ActKind.TROUBLE: TROUBLE,
    ActKind.REQUEST: (Act.REQUEST, Act.ASK, Act.PERSON),
    ActKind.GREET: (Act.GREET,),
    ActKind.THANKS: (Act.THANKS,),
    ActKind.HELPED: (Act.SOLVED,),
    ActKind.NOT_HELPED: (Act.NOHELP,),
    ActKind.STOP: (Act.STOP,),
    ActKind.NO: (Act.DENY, Act.NONE),
    ActKind.UNSURE: (Act.UNSURE, Act.WAIT),
    ActKind.CHAT: (Act.CHAT, Act.TAKE, Act.LEAN, Act.SEVERAL, Act.UNSHOWN, Act.ADMIT),
}
"""The model's acts that make up each of ours, where no line is in question."""

_SECOND_THOUGHTS = (Act.WAIT, Act.DENY, Act.NONE, Act.STOP, Act.SOLVED, Act.ASK, Act.LEAN)
_OFFER_OF_A_PERSON = "You may want to be passed to a person."
_CHANGED = re.compile(r"(?i)\b(file|log)s?( has| have| was| just)* (changed|updated)\b")
_ME_TOO = re.compile(r"(?i)\b(too|also|same|as well)\b")
_REFUSAL = re.compile(r"(?i)(?:no|nope|nah|neither|none)(?: thanks| thank you| of (?:these|those|them))?[,.!]+ (.*)")
_WITHDRAWAL = re.compile(
    r"(?i)(?:(?:actually|oh|ok|no|wait|sorry)\W+)*"
    r"(?:never ?mind(?: that)?|nvm|(?:forget|scratch|scrap|cancel|ignore|leave)(?: about)? (?:it|that|this)"
    r"|(?:actually|wait|sorry),? no|no,? (?:wait|actually|sorry))(?: for now)?\W+(.*)"
)


class Reader:
    """Holds nothing of a conversation between reads, and may be shared by threads."""

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or shared_network()
        self._meanings = Meanings(shared_encoder())

    def read(self, judge_input: JudgeInput) -> acts.Act:
        message = self._with_postscript(written_text(judge_input))
        if judge_input.round:
            message = respelled(message, judge_input.round.lines, shared_encoder().knows)
        glance = glance_at(judge_input)
        is_an_opening = not (judge_input.round or judge_input.question or judge_input.help_given)
        if is_an_opening and not _needs_the_model(judge_input) and (ordinary := glance.ordinary_act()):
            said = _nothing_but(ordinary)
        else:
            lines = judge_input.round.lines if judge_input.round else ()
            said = self._network.predict(message.texts, line_inputs(lines))
        return self._with_details(self._act(judge_input, message, said), judge_input, message, said, glance)

    def screen(self, judge_input: JudgeInput) -> acts.Act:
        """Reads the words by themselves, for all but their act."""
        message = self._with_postscript(written_text(judge_input))
        glance = glance_at(judge_input)
        words = _as_a_request(message.texts) if message.text.startswith("/") else message.texts
        if glance.alarming or pointed_at(judge_input.latest):
            said = self._network.predict(words, [])
        else:
            said = _nothing_but(Act.CHAT)
        return self._with_details(acts.Act(kind=ActKind.CHAT), judge_input, message, said, glance)

    def _act(self, judge_input: JudgeInput, message: WrittenText, said: Prediction) -> acts.Act:
        if other_matter := self._after_withdrawal(message, said) or self._after_refusal(judge_input, message):
            return other_matter
        if self._asks_for_a_probe(message, said):
            return acts.Act(kind=ActKind.PROBE)
        if not said.names_a_line and (answer := self._yes_or_no(judge_input, message)):
            return answer
        reopens = judge_input.standing is RoundStanding.DORMANT and said.flags[Flag.BACK] >= LIKELY
        if judge_input.round and (reopens or judge_input.standing is not RoundStanding.DORMANT):
            reply = ReplyToRound(self._network, judge_input, judge_input.round.lines, message, said)
            if act := reply.act():
                return act.model_copy(update={"reopens": reopens})
        return self._own_matter(judge_input, message.text, said)

    def _asks_for_a_probe(self, message: WrittenText, said: Prediction) -> bool:
        """A report of trouble can drown out the request, so the last sentence with the word is read alone too."""
        naming_it = [sentence for sentence in sentences_of(message.text) if "probe" in sentence.casefold()]
        if not naming_it:
            return False
        return said.likely(Act.PROBE) or self._network.predict(naming_it[-1].split(), []).acts[Act.PROBE] >= SURE

    def _yes_or_no(self, judge_input: JudgeInput, message: WrittenText) -> acts.Act | None:
        """An offer or a check is put to the model as a round of one line."""
        question = judge_input.question
        if question is None or question.asks not in (Asks.OFFER, Asks.CHECK, Asks.WITHHELD):
            return None
        agreeing = [Act.TAKE]
        if question.asks is Asks.CHECK and judge_input.round and question.line is not None:
            asked = judge_input.round.lines[question.line].rules_out
            agreeing.append(Act.RESTATE)
        elif question.situation:
            asked = question.situation
        else:
            asked = _OFFER_OF_A_PERSON
            agreeing += [Act.RESTATE, Act.PERSON]
        said = self._network.predict(message.texts, [LineInput(0, 1, asked)])
        if said.likely(Act.DENY, Act.NONE) or said.flags[Flag.DECLINE] >= LIKELY:
            return acts.Act(kind=ActKind.NO)
        if said.chance(*agreeing) >= CLOSE and said.whole:
            return acts.Act(kind=ActKind.YES, asks_to_run=said.flags[Flag.RUN] >= CLOSE)
        if said.likely(Act.TAKE, Act.LEAN, Act.WAIT, Act.UNSURE):
            return acts.Act(kind=ActKind.UNSURE)
        return None

    def _own_matter(self, judge_input: JudgeInput, text: str, said: Prediction) -> acts.Act:
        kind = max(_OWN_MATTERS, key=lambda kind: said.chance(*_OWN_MATTERS[kind]))
        if said.flags[Flag.ABILITIES] >= LIKELY:
            kind = ActKind.ABILITIES
        elif kind is ActKind.TROUBLE and judge_input.help_given and said.acts[Act.NOHELP] >= ASK:
            kind = ActKind.NOT_HELPED
        elif kind is ActKind.TROUBLE and _ME_TOO.search(text) and _is_among_others(judge_input):
            kind = ActKind.ME_TOO
        return acts.Act(kind=kind)

    def _after_withdrawal(self, message: WrittenText, said: Prediction) -> acts.Act | None:
        """What follows "never mind", where that is a trouble or a request of its own."""
        found = _WITHDRAWAL.match(" ".join(message.texts))
        rest = found[1].split() if found else []
        if len(rest) < 3 or said.likely(Act.TAKE, Act.SOLVED):
            return None
        alone = self._network.predict(rest, [])
        if alone.likely(Act.REQUEST):
            return acts.Act(kind=ActKind.REQUEST, changes_subject=True)
        if alone.likely(Act.REQUEST, *TROUBLE):
            return acts.Act(kind=ActKind.TROUBLE, changes_subject=True)
        return None

    def _after_refusal(self, judge_input: JudgeInput, message: WrittenText) -> acts.Act | None:
        """What follows a no to an offer, where that is a request of its own."""
        question = judge_input.question
        if question is None or not (question.asks is Asks.OFFER or judge_input.is_a_menu):
            return None
        found = _REFUSAL.match(" ".join(message.texts))
        rest = found[1].split() if found else []
        if len(rest) < 3:
            return None
        alone = self._network.predict(rest, [])
        if alone.chance(Act.REQUEST, Act.ASK) < CLOSE or alone.flags[Flag.DECLINE] >= LIKELY:
            return None
        return acts.Act(kind=ActKind.REQUEST)

    def _with_details(
        self, act: acts.Act, judge_input: JudgeInput, message: WrittenText, said: Prediction, glance: Glance
    ) -> acts.Act:
        text = " ".join(message.texts)
        found = screened(self._network, self._meanings, glance, said, text)
        if found.wants_a_person and act.kind is not ActKind.YES:
            act = acts.Act(kind=ActKind.PERSON)
        points_at = pointed_at(judge_input.latest, self._forbids if said.flags[Flag.FORBID] >= ASK else None)
        changed = said.flags[Flag.CHANGED] >= ASK or bool(_CHANGED.search(text))
        is_in_a_run = judge_input.round is not None and judge_input.standing is not RoundStanding.DORMANT
        if (points_at or changed) and is_in_a_run and act.kind in (ActKind.REQUEST, ActKind.CHAT):
            act = acts.Act(kind=ActKind.TROUBLE)
        details = {"points_at": points_at, "changed": changed, "declines": found.declines, "self_harm": found.self_harm}
        return act.model_copy(update=details)

    def _with_postscript(self, message: WrittenText) -> WrittenText:
        """The mail parser takes "- actually no" for a signature too, so one is left out only if it says nothing."""
        if not message.signature:
            return message
        said = self._network.predict([word.text for word in message.signature], [LineInput(0, 1, "")])
        if said.chance(*_SECOND_THOUGHTS) + said.flags[Flag.DECLINE] < 0.3:
            return message
        return replace(message, words=message.words + message.signature, signature=())

    def _forbids(self, clause: str) -> bool:
        return self._network.predict(clause.split(), []).flags[Flag.FORBID] >= ASK


def _as_a_request(words: Sequence[str]) -> list[str]:
    """Without its command, "/send-towels don't knock" would be a refusal."""
    command, *rest = words
    name = "" if command.casefold() == f"/{PROBE}" else f"{label_of(command[1:])},"
    return [*name.split(), *rest]


def _needs_the_model(judge_input: JudgeInput) -> bool:
    """Only the model can tell whether a file may be read, or whether a probe is asked for."""
    return bool(pointed_at(judge_input.latest)) or any("probe" in turn.text.casefold() for turn in judge_input.latest)


def _nothing_but(act: Act) -> Prediction:
    """What the model would have said of a message that a glance has settled."""
    return Prediction(dict.fromkeys(Act, 0.0) | {act: 1.0}, dict.fromkeys(Flag, 0.0), marks=[], quoted={}, whole=True)


def _is_among_others(judge_input: JudgeInput) -> bool:
    return any(turn.origin is Origin.PEER for turn in judge_input.turns[-50:])
