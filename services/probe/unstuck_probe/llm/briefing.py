"""What a model is shown of a conversation. Every part has a budget in characters, so no prompt grows with anything."""

from collections.abc import Iterable, Sequence

from unstuck.contract.values.judge_input import LOOK_BACK, JudgeInput
from unstuck.contract.values.questions import Asks
from unstuck.contract.values.rounds import Line
from unstuck.contract.values.skills import SkillEntry
from unstuck.contract.values.turns import Kind, Origin, Turn
from unstuck.llm.prompts import cut

SHORTLIST = 10
"""How many skills a model chooses among."""
LATEST = 4000
"""Characters for all the turns that are being answered."""
EARLIER_TURNS = 8
EARLIER = 4000
"""Characters for all the turns before those."""
_EACH_EARLIER = 3600
_SHORTEST_USEFUL = 100
FOLLOWED_UP = 8000
"""Characters for the text that a follow-up is about."""
_FIELD = 300
"""Characters for one situation, description or quote."""


def sees_latest_whole(judge_input: JudgeInput) -> bool:
    characters = sum(len(turn.text) for turn in judge_input.latest)
    return len(judge_input.latest) <= EARLIER_TURNS and characters <= LATEST


def for_reading(judge_input: JudgeInput) -> dict[str, object]:
    """Only the person's own words and the round. No evidence, peer or description is here to give orders."""
    own = [turn for turn in _before_latest(judge_input) if turn.origin is Origin.PERSON]
    return {
        "earlier": [cut(turn.text, _FIELD) for turn in reversed(own[:2])],
        "round": _round(judge_input),
        **_asked_besides(judge_input),
        "latest": list(_latest(judge_input).values()),
    }


def _round(judge_input: JudgeInput) -> dict[str, object] | None:
    shown = judge_input.round
    if shown is None:
        return None
    return {
        "lines": [_line(number, line, judge_input) for number, line in enumerate(shown.lines, 1)],
        "standing": judge_input.standing.value,
        "asked_to_confirm": _asked_to_confirm(judge_input),
        "objections_raised": [cut(objection, _FIELD) for objection in shown.dissent[-4:]],
        "offered_read": shown.offered_read and cut(shown.offered_read, _FIELD),
    }


def for_following_up(judge_input: JudgeInput, text: str) -> dict[str, object]:
    assert judge_input.help_given
    given = judge_input.help_given
    latest = list(_latest(judge_input).values())
    return {
        "title": cut(given.skill.label, _FIELD),
        "text": text,
        "earlier": cut(given.request, _FIELD),
        "latest": latest,
    }


def _asked_to_confirm(judge_input: JudgeInput) -> int | None:
    question = judge_input.question
    if question is None or question.asks is not Asks.GO_ON or question.line is None:
        return None
    return question.line + 1


def _asked_besides(judge_input: JudgeInput) -> dict[str, str]:
    """What the utterance may be an answer to, other than a round."""
    question = judge_input.question
    asked = {}
    if question and question.asks is Asks.SKILL:
        asked["asked_by_skill"] = question.skill or ""
    elif question and question.asks in (Asks.OFFER, Asks.WITHHELD):
        asked["offer"] = cut(question.situation or "Shall I pass you to a person?", _FIELD)
    elif question and question.asks is Asks.CHECK and judge_input.round and question.line is not None:
        condition = judge_input.round.lines[question.line].rules_out
        asked["offer"] = cut(f"Is this so: {condition}?", _FIELD)
    if judge_input.help_given:
        asked["just_helped_with"] = cut(judge_input.help_given.skill.label, _FIELD)
    return asked


def for_drawing(judge_input: JudgeInput, skills: Iterable[SkillEntry]) -> dict[str, object]:
    lines = judge_input.round.lines if judge_input.round else ()
    texts = _cited(lines) | _earlier(judge_input, lines) | _latest(judge_input)
    barred = {*judge_input.tried, *judge_input.withdrawn}
    return {
        "skills": _skills(skill for skill in skills if skill.name not in barred),
        "turns": [_turn(judge_input.turns[number], text) for number, text in sorted(texts.items())],
        "shown": [{"situation": cut(line.situation, _FIELD), "skill": line.skill} for line in lines],
        "set_aside": [
            {"situation": cut(aside.situation, _FIELD), "at_turn": aside.turn} for aside in judge_input.set_aside[-4:]
        ],
    }


def for_answering(judge_input: JudgeInput) -> dict[str, object]:
    lines = judge_input.round.lines if judge_input.round else ()
    by_name = judge_input.catalog.by_name
    skills = [by_name[line.skill] for line in lines if line.skill and line.skill in by_name]
    return {
        "skills": _skills(skills),
        "lines": [_line(number, line, judge_input) for number, line in enumerate(lines, 1)],
        "latest": list(_latest(judge_input).values()),
    }


def _skills(skills: Iterable[SkillEntry]) -> list[dict[str, str]]:
    def described(skill: SkillEntry) -> dict[str, str]:
        optional = {"title": skill.title, "situation": skill.situation, "rules_out": skill.rules_out}
        hints = {name: cut(text, _FIELD // 2) for name, text in optional.items() if text}
        return {"name": skill.name, "description": cut(skill.description, _FIELD), **hints}

    return [described(skill) for skill in sorted(skills, key=lambda skill: skill.name)]


def _line(number: int, line: Line, judge_input: JudgeInput) -> dict[str, object]:
    own = (ground.quote for ground in line.grounds[:2] if judge_input.turns[ground.turn].origin is Origin.PERSON)
    return {
        "number": number,
        "situation": cut(line.situation, _FIELD),
        "rests_on": [cut(quote, _FIELD // 2) for quote in own],
        "not_it_if": cut(line.rules_out, _FIELD),
        "skill": line.skill,
    }


def _turn(turn: Turn, text: str) -> dict[str, object]:
    described: dict[str, object] = {"turn": turn.turn, "from": turn.origin.value}
    if turn.kind is Kind.EVIDENCE:
        described["source"] = cut(turn.author or "", 80)
    described["text"] = text
    return described


def _latest(judge_input: JudgeInput) -> dict[int, str]:
    """The turns that are being answered, by number. Where they do not all fit, they share the budget evenly."""
    turns = judge_input.latest[-EARLIER_TURNS:]
    limit = LATEST
    if not sees_latest_whole(judge_input):
        limit = LATEST // len(turns)
    return {turn.turn: cut(turn.text, limit) for turn in turns}


def _cited(lines: Sequence[Line]) -> dict[int, str]:
    """Turns that the latest round rests on are kept however old they are, at least as the words quoted."""
    quotes_by_turn: dict[int, list[str]] = {}
    for line in lines:
        for ground in line.grounds[:2]:
            quotes = quotes_by_turn.setdefault(ground.turn, [])
            quote = cut(ground.quote, _FIELD)
            if quote not in quotes:
                quotes.append(quote)
    return {turn: " […] ".join(quotes) for turn, quotes in quotes_by_turn.items()}


def _earlier(judge_input: JudgeInput, lines: Sequence[Line]) -> dict[int, str]:
    """The newest turns that may ground, until the budget is spent. A turn that is cut keeps the words cited from it."""
    cited = _cited(lines)
    budget = EARLIER
    texts = {}
    for turn in _before_latest(judge_input)[:EARLIER_TURNS]:
        if budget < _SHORTEST_USEFUL:
            break
        text = cut(turn.text, min(budget, _EACH_EARLIER))
        budget -= len(text)
        if text != turn.text and turn.turn in cited:
            text = f"{text} […] {cited[turn.turn]}"
        texts[turn.turn] = text
    return texts


def _before_latest(judge_input: JudgeInput) -> list[Turn]:
    """Newest first. Evidence that the latest turns brought is among them."""
    latest = {turn.turn for turn in judge_input.latest}
    turns = judge_input.turns
    if judge_input.only_since:
        turns = turns[judge_input.since :]
    recent = reversed(turns[-LOOK_BACK:])
    return [turn for turn in recent if turn.origin.may_ground and turn.turn not in latest]
