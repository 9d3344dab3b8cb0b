"""What an utterance does to a round. A line is taken only when every clause is explained by taking it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unstuck.contract.readings import Contrary, NoneShown, Objection, Reading, Reworded, Shown
from unstuck.contract.scene import Scene, Standing
from unstuck_probe.local.reading.clauses import Clause, Utterance
from unstuck_probe.local.reading.errands import is_order
from unstuck_probe.local.reading.mentions import Target, Vague
from unstuck_probe.local.reading.phrasebook import Act, expand
from unstuck_probe.local.reading.subjects import Subject, described
from unstuck_probe.local.reading.words import LISTS, SOURCE, listed, listed_phrases, opening, stem

_RENAMINGS = frozenset(phrase for template in LISTS["renamings"] for phrase in expand(template))
_INSIGHTS = frozenset(phrase for template in LISTS["insights"] for phrase in expand(template))
_NEUTRAL = (Act.FILLER, Act.THANKS, Act.BACK)
_STATEMENTS = (Act.SYMPTOM, Act.FINE, Act.TRIED, Act.UNEASE)
_ELSEWHERE = (Act.REQUEST, Act.CHAT, Act.ASIDE)


@dataclass
class _Verdicts:
    """The clauses, sorted by what they say of the lines, once the person's own corrections are applied."""

    takes: list[Clause] = field(default_factory=list)
    refusals: list[Clause] = field(default_factory=list)
    """A no that names no line, or "none of these"."""
    denied: list[Target] = field(default_factory=list)
    rest: list[Clause] = field(default_factory=list)
    withdrawn: bool = False

    def hear(self, clause: Clause) -> None:
        bare_no = clause.act is Act.DENY and not clause.lines
        if clause.act is Act.WITHDRAW or (bare_no and self.takes):
            self.withdrawn = self.withdrawn or bool(self.takes or self.refusals)
            self.takes, self.refusals = [], []
        elif clause.act is Act.TAKE:
            self.takes.append(clause)
        elif bare_no or clause.act is Act.NONE:
            self.refusals.append(clause)
        elif clause.act is Act.DENY:
            self.denied += clause.lines
        elif clause.act not in _NEUTRAL or (clause.act is Act.BACK and self.takes):
            self.rest.append(clause)


def _assents(clause: Clause) -> bool:
    return clause.act is Act.FILLER and clause.said in listed_phrases("assents")


def _asks_elsewhere(clause: Clause) -> bool:
    """A question or an errand that points back at nothing."""
    return clause.act in (Act.ASK, Act.PROCEED) and clause.sure < 0.9 and not clause.has("backward")


class Reply:
    def __init__(self, scene: Scene, utterance: Utterance, subjects: Sequence[Subject]) -> None:
        self._scene, self._utterance, self._subjects = scene, utterance, subjects
        self._said = _Verdicts()
        for clause in utterance.clauses:
            self._said.hear(clause)
        if not (self._said.takes or self._said.withdrawn) and (
            scene.at_issue is not None or utterance.doing(Act.PROCEED)
        ):
            # "OK" only acknowledges, unless they were asked to confirm or go on to ask for the work.
            self._said.takes = [] if self._said.refusals else [c for c in utterance.clauses[:2] if _assents(c)]
        self._aside = {line for line in self._said.denied if isinstance(line, int)}
        self._offered = bool(scene.round and scene.round.offered_read) and scene.at_issue is None

    def reading(self) -> Reading:
        if self._digresses():
            return Reading()
        closing = self._utterance.whole and (self._admission() or self._take() or self._rewording() or self._none())
        return closing or self._holding()

    def _digresses(self) -> bool:
        clauses = self._utterance.clauses
        if any(clause.lines or clause.names for clause in clauses) or self._utterance.doing(Act.BACK, Act.NONE):
            return False
        elsewhere = [clause for clause in clauses if clause.act in _ELSEWHERE or _asks_elsewhere(clause)]
        others = [clause for clause in clauses if clause.act not in _NEUTRAL and clause not in elsewhere]
        if self._scene.standing is Standing.DIGRESSED and all(c.act in (Act.TAKE, Act.DENY) for c in others):
            return True
        if self._utterance.doing(Act.ASIDE):
            return not any(clause.act in (Act.SYMPTOM, Act.UNEASE, Act.TAKE) for clause in others)
        if any(self._bears(clause) for clause in elsewhere):
            return False
        if elsewhere:
            return all(clause.act in (Act.DOUBT, Act.WITHDRAW, Act.PROCEED) for clause in others)
        return not others and bool(self._utterance.doing(Act.THANKS))

    def _bears(self, clause: Clause) -> bool:
        return any(subject.described_by(clause.said) >= 0.45 for subject in self._subjects)

    def _admission(self) -> Reading | None:
        said = self._said
        named = any(clause.lines for clause in said.takes)
        if not self._offered or named or said.refusals or said.withdrawn:
            return None
        if any(clause.act not in (Act.ADMIT, Act.SYMPTOM, Act.PROCEED) for clause in said.rest):
            return None
        agrees = not self._subjects and (said.takes or any(map(_assents, self._utterance.clauses)))
        if agrees or self._utterance.doing(Act.ADMIT):
            return self._holding().model_copy(update={"admits": True, "unsettled": False})
        return None

    def _take(self) -> Reading | None:
        said = self._said
        line = self._taken_line()
        if line is None or line in self._aside or not self._refusals_allow_a_take():
            return None
        against = [clause for clause in said.rest if self._contrary(clause, line)]
        unexplained = [clause for clause in said.rest if clause not in against and not self._goes_with(clause, line)]
        # An objection runs nothing, so the story around it needs no explaining.
        objects = bool(against) and line != self._scene.at_issue
        if any(not objects or clause.act not in (*_STATEMENTS, Act.CHAT) for clause in unexplained):
            return None
        carrier = next((clause for clause in said.takes if clause.lines), said.takes[0])
        declined = bool(self._utterance.doing(Act.DECLINE))
        objection = None
        if objects:
            kind = self._contrary(against[0], line) or Contrary.OTHER
            objection = Objection(kind=kind, quote=self._quote(against))
        answer = Shown(line=line, quote=self._quote([carrier]), declined=declined)
        return Reading(reaches=True, answer=answer, objection=objection)

    def _refusals_allow_a_take(self) -> bool:
        """ "No, the second one" takes a line. "No, that's it" and "neither, the disk" contradict themselves."""
        said = self._said
        if not (said.refusals or said.withdrawn):
            return True
        named = any(clause.lines for clause in said.takes)
        return named and len(self._subjects) > 1 and not self._utterance.doing(Act.NONE)

    def _taken_line(self) -> int | None:
        said, scene = self._said, self._scene
        named = {self._settled(line) for clause in said.takes for line in clause.lines}
        if named or not said.takes:
            return named.pop() if len(named) == 1 else None
        if said.denied or (scene.standing is not Standing.FRESH and not self._utterance.doing(Act.BACK)):
            return None
        if scene.at_issue is not None:
            return scene.at_issue
        if len(self._subjects) == 1:
            points = any(clause.has("pointers") for clause in said.takes)
            return 0 if points or not self._offered else None
        return self._paraphrased()

    def _paraphrased(self) -> int | None:
        """A yes, and one line's situation in other words: "yes, I have run out of storage"."""
        statements = [clause for clause in self._said.rest if clause.act is Act.SYMPTOM]
        if len(statements) != 1 or statements[0].has("negations"):
            return None
        line = described(statements[0].said, self._subjects)
        return line if line is not None and self._subjects[line].named_by(statements[0].said) >= 0.5 else None

    def _settled(self, target: Target) -> int | None:
        if target is not Vague.OTHER:
            return target if isinstance(target, int) else None
        gone = self._aside or {self._scene.at_issue} - {None}
        left = [line for line in range(len(self._subjects)) if line not in gone]
        return left[0] if len(left) == 1 and (gone or self._scene.set_aside) else None

    def _contrary(self, clause: Clause, line: int) -> Contrary | None:
        if clause.act is Act.TRIED:
            return Contrary.TRIED
        states = clause.act in _STATEMENTS or (clause.sure < 0.9 and clause.act is not Act.ASK)
        if not states or clause.asked or any(map(clause.has, ("hedges", "conditions"))):
            return None
        if any(other != line for other in clause.lines):
            return None
        subject = self._subjects[line]
        if clause.has("attempts"):
            return Contrary.TRIED
        likeness = subject.ruled_out_by(clause.said)
        shared = len(subject.ruling_out.intersection(map(stem, clause.said)))
        if subject.ruled_out_by_absence and clause.act is Act.SYMPTOM and not (shared or clause.has("negations")):
            return None
        closer = likeness > subject.described_by(clause.said)
        if likeness >= (0.25 if clause.contrasts or clause.act is Act.FINE else 0.4) and (closer or clause.contrasts):
            return Contrary.RULES_OUT
        if shared >= 2 or (shared and clause.contrasts):
            return Contrary.RULES_OUT
        return Contrary.OTHER if clause.act is Act.FINE and self._bears(clause) else None

    def _goes_with(self, clause: Clause, line: int) -> bool:
        """The clause is what someone who takes this line would add: what to do about it, or why it is theirs."""
        declined = bool(self._utterance.doing(Act.DECLINE))
        if declined and opening(clause.said, listed_phrases("plans")):
            return True
        if any(other != line for other in clause.lines):
            return False
        if clause.act is Act.DECLINE:
            return True
        if clause.contrasts or any(map(clause.has, ("additions", "bygones", "hedges"))):
            return False
        if declined and clause.act in (Act.CHAT, Act.SYMPTOM) and not clause.has("negations"):
            return True
        if opening(clause.said, listed_phrases("explanations")):
            return not (clause.asked or clause.has("negations"))
        return self._asks_for_the_work(clause, line) or self._supports(clause, line)

    def _asks_for_the_work(self, clause: Clause, line: int) -> bool:
        if clause.has("negations") or clause.has("delays") or clause.has("reservations"):
            return False
        # "Sure, book me a taxi" agrees to nothing, but "that is the one, book me a visit" does.
        if is_order(clause.said) and (clause.has("backward") or any(len(c.pieces) > 1 for c in self._said.takes)):
            return True
        if clause.act not in (Act.PROCEED, Act.REQUEST) or (clause.has("enquiries") and clause.sure < 1):
            return False
        follows = clause.act is Act.PROCEED or self._subjects[line].described_by(clause.said) >= 0.25
        return follows and clause.sure >= 0.5

    def _supports(self, clause: Clause, line: int) -> bool:
        subject, said = self._subjects[line], clause.said
        if clause.act is not Act.SYMPTOM or said[0] in listed("questions"):
            return False
        # Meaning cannot tell "the radiators are hot" from "the radiators are cold".
        if any(word in listed("states") | listed("wellness") and stem(word) not in subject.amiss for word in said):
            return False
        fits = [other.described_by(said) for other in self._subjects]
        # After "it is the reader", "it" is the reader, whichever line the rest resembles.
        stated = any(take.lines and len(take.pieces) > 1 for take in self._said.takes)
        if stated and said[0] in ("it", "they") and clause.sure >= 0.95 and not clause.has("negations"):
            return fits[line] >= 0.2
        echoes = len(subject.amiss.intersection(map(stem, said)))
        if clause.sure < (0.5 if echoes else 0.6):
            return False
        return fits[line] == max(fits) >= (0.3 if echoes or clause.sure >= 0.95 else 0.45)

    def _rewording(self) -> Reading | None:
        said, clauses = self._said, self._utterance.clauses
        refused = self._refuses_all()
        if said.withdrawn or any(clause.lines for clause in said.takes):
            return None
        for at, clause in enumerate(clauses):
            lead = opening(clause.said, _RENAMINGS)
            after_refusal = refused and any(before.act in (Act.NONE, Act.DENY) for before in clauses[:at])
            if clause not in said.rest or clause.has("hedges") or clause.asked or SOURCE in clause.said:
                continue
            if clause.act in (Act.FOREIGN, Act.ASK) or (clause.sure == 1 and clause.act is not Act.SYMPTOM):
                continue
            states = clause.act is Act.SYMPTOM and not clause.has("additions") and not clause.has("timings")
            renames = lead and len(clause.said) > lead and (states or clause.said[lead] in listed("determiners"))
            own_words = renames or (states and bool(self._utterance.doing(Act.NONE)))
            announced = clause.names or (states and at > 0 and clauses[at - 1].said in _INSIGHTS and not clause.lines)
            if (announced and not clause.has("unknowns")) or (after_refusal and own_words):
                return self._reworded(at, lead if renames and clause.said[lead] in listed("determiners") else 0)
        return None

    def _reworded(self, at: int, lead: int) -> Reading | None:
        """Their words run to the end of the turn, less any pleasantries. A doubt among them leaves the round open."""
        clauses = list(self._utterance.clauses[at:])
        if any(c.asked or c.has("hedges") or (c.act is Act.DOUBT and c.sure == 1) for c in self._utterance.clauses):
            return None
        while len(clauses) > 1 and clauses[-1].act in (*_NEUTRAL, Act.DECLINE):
            clauses.pop()
        words = [word for clause in clauses for word in clause.words][lead:]
        words = words[1:] if len(words) > 2 and words[0].text == "that" else words
        return Reading(reaches=True, answer=Reworded(quote=self._utterance.quote(words)))

    def _refuses_all(self) -> bool:
        said = self._said
        if any(clause.act is Act.NONE for clause in said.refusals):
            return True
        if self._scene.at_issue is not None:
            return False
        answers_the_round = self._scene.standing is Standing.FRESH and not self._offered
        bare = bool(said.refusals) and answers_the_round and (len(self._subjects) == 1 or bool(said.rest))
        return bare or len(self._aside) == len(self._subjects) > 1

    def _none(self) -> Reading | None:
        said = self._said
        if said.takes or said.withdrawn or not self._refuses_all():
            return None
        outright = len(self._subjects) == 1 or self._aside or self._utterance.doing(Act.NONE)
        if not outright or any(clause.act not in (Act.FINE, Act.DECLINE, Act.CHAT) for clause in said.rest):
            return None
        refusals = said.refusals or self._utterance.doing(Act.DENY)
        return Reading(reaches=True, answer=NoneShown(quote=self._quote(refusals)))

    def _holding(self) -> Reading:
        said = self._said
        asked = {line for clause in self._utterance.doing(Act.ASK) for line in clause.lines if isinstance(line, int)}
        if not asked and self._utterance.doing(Act.ASK) and len(self._subjects) == 1:
            asked = {0}
        supposes = any(clause.has("conditions") for clause in said.rest)
        adds = any(self._adds(clause) and (clause.sure >= 0.9 or not supposes) for clause in said.rest)
        aside = set(range(len(self._subjects))) if adds and self._utterance.doing(Act.NONE) else self._aside
        if adds and len(self._subjects) == 1 and self._refuses_all():
            aside = {0}
        taken = {line for clause in said.takes for line in clause.lines}
        several = any(len(set(c.lines)) > 1 or c.has("plurals") for c in self._utterance.doing(Act.DOUBT))
        return Reading(
            reaches=True,
            unsettled=bool((said.takes or several) and self._subjects) and not (asked or adds),
            adds=adds or not self._utterance.whole,
            sets_aside=tuple(sorted(aside - taken)),
            asks_about=tuple(sorted(asked)),
        )

    def _adds(self, clause: Clause) -> bool:
        if not self._subjects:
            return clause.act not in (Act.ASK, Act.FOREIGN) and (clause.sure < 1 or clause.act in _STATEMENTS)
        # A statement that the classifier cannot place may be a symptom, and drawing again loses no line.
        unplaced = clause.act is Act.DOUBT and not (clause.lines or clause.asked or clause.has("hedges"))
        return clause.act in (Act.SYMPTOM, Act.FINE) or ((unplaced or clause.act in _STATEMENTS) and clause.sure < 0.9)

    def _quote(self, clauses: Sequence[Clause]) -> str:
        return self._utterance.quote([word for clause in clauses for word in clause.words])
