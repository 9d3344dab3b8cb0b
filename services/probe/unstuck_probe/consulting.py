"""All that a decision about a person's turns needs from outside the log: their act, and the rules in force."""

from dataclasses import dataclass, replace

from unstuck.contract.moves import Read
from unstuck.contract.rules.checks import check
from unstuck.contract.rules.commands import BUTTONS, command, invokes_probe, named_skill
from unstuck.contract.rules.table import holder_of
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.acts import Act, ActKind
from unstuck.contract.values.judge_input import HelpGiven, JudgeInput
from unstuck.contract.values.plain import Plain, PlainAnswer
from unstuck.contract.values.readings import Judgment
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Rules
from unstuck.contract.values.turns import Kind, Origin
from unstuck.settings import Settings
from unstuck.store.catalogs import CatalogStore
from unstuck_probe.judge import Judge
from unstuck_probe.plain_acts import act_of, plain_answer, says_more_than_the_tap
from unstuck_probe.rules_in_force import CurrentCatalog, current_catalog, rules_for, telling, with_telling


@dataclass(frozen=True)
class Consultation:
    utterance: Utterance
    judgment: Judgment | None
    judge_input: JudgeInput
    current: CurrentCatalog


class Consultant:
    """Asks the judge only what code cannot read for itself."""

    def __init__(self, judge: Judge, settings: Settings, catalogs: CatalogStore) -> None:
        self._judge = judge
        self._settings = settings
        self._catalogs = catalogs

    async def consult(self, state: State, move: Read) -> Consultation:
        current = await current_catalog(self._catalogs, self._settings, state, move.person)
        run = state.participant(move.person).run
        catalog = await self._catalogs.version(run.catalog) if run else current.within_reach
        addressed = any(state.received[turn].addressed for turn in move.answers)
        desk = self._settings.is_always(addressed=addressed)
        named = _named_skill(state, move, current.within_reach)
        rules = rules_for(self._settings, state, move.person, current, catalog, desk=desk, named=named)
        judge_input = for_reading(state, move, catalog, rules)
        plain = plain_answer(state, judge_input)
        opens_a_run = self._settings.activation == "opening" and _is_the_opening(state, move)
        act, judgment = await read_act(self._judge, state, judge_input, rules, plain, opens_a_run=opens_a_run)
        other_lines = await self._other_lines(judge_input) if desk and act.kind is ActKind.SEVERAL else ()
        utterance = Utterance(state, move.person, move.answers, act, rules, plain, other_lines)
        if other_lines:
            utterance = with_telling(utterance, telling(self._settings, [other_lines[0].skill], current.whole))
        return Consultation(utterance, judgment, judge_input, current)

    async def _other_lines(self, judge_input: JudgeInput) -> tuple[Line, ...]:
        """The line for a problem that they add to their answer, as in "yes, and the heating too"."""
        shown = tuple(line.skill for line in judge_input.round.lines if line.skill) if judge_input.round else ()
        alone = replace(judge_input, round=None, since=judge_input.latest[0].turn, only_since=True, tried=shown)
        drawing, _ = await self._judge.draw(alone)
        lines, _ = check(drawing, alone)
        return () if drawing.weak else tuple(line for line in lines[:1] if line.skill)


async def read_act(
    judge: Judge,
    state: State,
    judge_input: JudgeInput,
    rules: Rules,
    plain: PlainAnswer | None,
    *,
    opens_a_run: bool = False,
) -> tuple[Act, Judgment | None]:
    """Words that decide for themselves are still screened, since they may decline a run or speak of harm as well."""
    turns = judge_input.latest
    last_command = (command(turns[-1]) or "").casefold()
    if invokes_probe(turns) or (opens_a_run and not rules.named):
        return await _screened(judge, judge_input, Act(kind=ActKind.PROBE)), None
    if rules.named:
        return await _screened(judge, judge_input, Act(kind=ActKind.INVOKE)), None
    if last_command in BUTTONS:
        return await _screened(judge, judge_input, Act(kind=BUTTONS[last_command])), None
    act = act_of(plain, judge_input)
    if act and plain and plain.kind is Plain.TAPPED and says_more_than_the_tap(judge_input):
        return await _screened(judge, judge_input, act), None
    if act:
        return act, None
    if holder_of(state, turns[-1].author):
        return await _screened(judge, judge_input, Act(kind=ActKind.CHAT)), None
    return await judge.read(judge_input)


def for_reading(state: State, move: Read, catalog: Catalog, rules: Rules) -> JudgeInput:
    """What the judge sees. At the desk, that includes the help that a question may be about."""
    judge_input = state.judge_input(move.person, move.answers, catalog)
    served = state.deliveries.get(state.participant(move.person).served or "")
    skill = served and catalog.by_name.get(served.dispatched.skill)
    if not (rules.desk and served and skill):
        return judge_input
    later = state.turns[served.position :]
    replies = [turn.text for turn in later if turn.kind is Kind.REPLY and turn.dispatch_id == served.dispatched.id]
    request = " ".join(ground.quote for ground in served.dispatched.grounds)
    text = skill.body if served.dispatched.excerpt else "\n\n".join(replies)
    given = HelpGiven(skill, request, skill.matched_body or text, acted=skill.name not in rules.telling)
    return replace(judge_input, help_given=given)


async def _screened(judge: Judge, judge_input: JudgeInput, known: Act) -> Act:
    is_only_a_command = all(command(turn) and len(turn.text.split(maxsplit=1)) == 1 for turn in judge_input.latest)
    if is_only_a_command:
        return known
    found = await judge.screen(judge_input)
    wants_a_person = found.kind is ActKind.PERSON and known.kind is ActKind.PROBE
    details = found.model_dump(include={"declines", "self_harm", "points_at"})
    return known.model_copy(update={**details, "kind": ActKind.PERSON if wants_a_person else known.kind})


def _named_skill(state: State, move: Read, catalog: Catalog) -> str | None:
    """The skill that the last turn names with a slash. One that was shown can be named even if it has since gone."""
    turn = state.turns[move.answers[-1]]
    if command(turn) is None:
        return None
    run = state.participant(move.person).run
    shown = [line.skill for line in run.round.lines if line.skill] if run else []
    return named_skill(turn, shown) or named_skill(turn, catalog.candidates)


def _is_the_opening(state: State, move: Read) -> bool:
    first = next(turn for turn in state.turns if turn.origin is Origin.PERSON)
    return first.turn in move.answers
