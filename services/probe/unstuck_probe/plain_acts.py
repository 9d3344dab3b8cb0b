"""The act of a turn that code can read whole. Such a turn costs no judge anything."""

from unstuck.contract.state import State
from unstuck.contract.values.acts import Act, ActKind
from unstuck.contract.values.judge_input import JudgeInput, RoundStanding
from unstuck.contract.values.plain import Plain, PlainAnswer
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.skills import Catalog, label_of
from unstuck.text.plain import is_plain_no, read_plain, repeats
from unstuck_probe.lines.description import Description
from unstuck_probe.message import written_text

_KINDS = {
    Plain.YES: ActKind.YES,
    Plain.OKAY: ActKind.YES,
    Plain.NO: ActKind.NO,
    Plain.NONE: ActKind.NONE,
    Plain.STOP: ActKind.STOP,
    Plain.NEVER_MIND: ActKind.STOP,
    Plain.UNSURE: ActKind.UNSURE,
}


def plain_answer(state: State, judge_input: JudgeInput) -> PlainAnswer | None:
    taps = {state.received[turn.turn].takes for turn in judge_input.latest}
    if None not in taps and len(taps) == 1 and not is_plain_no(judge_input.latest[-1].text):
        return PlainAnswer(kind=Plain.TAPPED, line=taps.pop())
    message = written_text(judge_input)
    if not message.whole:
        return None
    is_in_view = judge_input.round is not None and judge_input.standing is not RoundStanding.DORMANT
    lines = judge_input.round.lines if judge_input.round and is_in_view else ()
    line_words = [_words_of(line, judge_input.catalog) for line in lines]
    answer = read_plain(message.text, line_words, _repeatable(judge_input, line_words))
    if answer and answer.kind is Plain.YES and message.quoted_line is not None:
        return answer.model_copy(update={"kind": Plain.POSITION, "line": message.quoted_line})
    return answer


def act_of(plain: PlainAnswer | None, judge_input: JudgeInput) -> Act | None:
    """None where a judge has to read the turn all the same."""
    question = judge_input.question
    if question and question.asks is Asks.SKILL and _is_one_of_its_choices(judge_input, question.turn):
        return Act(kind=ActKind.YES)
    if plain is None or plain.kind is Plain.LINE_WORDS:
        return None
    if plain.kind is Plain.TAPPED:
        return Act(kind=ActKind.TAKE, line=plain.line, reopens=judge_input.standing is RoundStanding.DORMANT)
    if plain.kind is Plain.POSITION:
        kind = ActKind.UNSETTLED if plain.line is None else ActKind.TAKE
        return Act(kind=kind, line=plain.line, asks_to_run=plain.asks_to_run)
    if plain.kind is Plain.OKAY and question and question.asks is Asks.WHICH_LINE:
        return Act(kind=ActKind.LEAN)
    return Act(kind=_KINDS[plain.kind], asks_to_run=plain.asks_to_run)


def says_more_than_the_tap(judge_input: JudgeInput) -> bool:
    """A page sends a tapped line's own words as the text. Any others are the person's, and are screened."""
    shown = judge_input.turns[judge_input.round.turn].text if judge_input.round else ""
    return not all(read_plain(turn.text) or repeats(turn.text, shown) for turn in judge_input.latest)


def _is_one_of_its_choices(judge_input: JudgeInput, asked_at: int) -> bool:
    """After "Stop or restart?", the word "stop" is an answer for the skill."""
    return repeats(" ".join(turn.text for turn in judge_input.latest), judge_input.turns[asked_at].text)


def _words_of(line: Line, catalog: Catalog) -> str:
    """What the person was shown of a line, apart from their own words."""
    return f"{line.situation} {_words_of_skill(line.skill, catalog)}"


def _words_of_skill(name: str | None, catalog: Catalog) -> str:
    skill = catalog.by_name.get(name or "")
    if skill is None:
        return label_of(name or "")
    return f"{label_of(skill.name)} {skill.label} {Description.of(skill.description).summary}"


def _repeatable(judge_input: JudgeInput, line_words: list[str]) -> str:
    """The words that a yes may repeat: those of the one thing that it can be a yes to."""
    question = judge_input.question
    if question is None:
        return ""
    if question.asks is Asks.GO_ON and question.line is not None:
        return line_words[question.line]
    if question.asks is Asks.WHICH_LINE and len(line_words) == 1:
        return line_words[0]
    if question.asks in (Asks.OFFER, Asks.WITHHELD) and question.situation:
        return f"{question.situation} {_words_of_skill(question.skill, judge_input.catalog)}"
    return ""
