"""The text of a skill's line: its own metadata, or else sentences derived from its description."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from unstuck.contract.values.skills import SkillEntry
from unstuck.text.wording import Wording
from unstuck_probe.drawer import english
from unstuck_probe.drawer.description import Description

_LONGEST = 130
_SHORTEST = 25

_PERSON = r"(?:the|a) (?:user|person|customer|caller|employee)"
_SELF = re.compile(
    r"^(?:(?:this|the|an?) (?:\w+ )?(?:skill|tool|plugin|app)(?: that| will| can)?"
    r"|it|use (?:it|this skill|this) to|use to)"
    r" (?=\w)",
    re.IGNORECASE,
)
_ENABLING = re.compile(
    rf"^(?:helps?|lets?|allows?|enables?) (?:(?:you|users|people|{_PERSON}) )?(?:to )?(?=(\w+))", re.IGNORECASE
)
_OBJECT = r" (?!(?:and|or|you|me|if|that|out|up|to)\b)(.+)"
_TOPIC = re.compile(f"(?:{'|'.join(english.TOPIC_OPENINGS)}){_OBJECT}")
_OFFER = re.compile(f"(?:{'|'.join(english.OFFER_OPENINGS)})(?: you(?: with)?)?{_OBJECT}")
_FINDING = re.compile(r"\w+ (?:wh\w+|how)\b|find .*\b(?:that|behind)\b")
_PERSON_DOES = re.compile(rf"\b(?:{_PERSON}|^users?|^someone)(?: ((?:\w+ly )?)(\w+))?(?![\w'’-])", re.IGNORECASE)
_QUOTING = re.compile(r"[\"“]|(?:^|\s)['‘]|^\(|^(?:you|they) (?:say|mention|invoke|type|ask|request)\b(?! to)")
_WANTING = re.compile(r"(?:you (?:want|need|ask)|(?:you are )?asked|needing) to (.+)")
_TAIL = re.compile(rf"(?<=.{{{_SHORTEST}}}) [-–—] [^—–]*$")
_ASIDE = re.compile(r" ?\([^()]*\)")
_REFERRAL = re.compile(r"(?: \(|[;,]? [-–—] |[;,:] )(?:use|see|that is|that's|for that|try)\b.*", re.IGNORECASE)
_BREAKS = (r" [-–—] |—|: |; ", r",? (?:including|such as|using|with|by|so that|while|which|based on) ", r", ")
_DANGLING = re.compile(r"(?:[ ,;:]+(?:and|or|the|an?|of|to|for|with|in|on|that|from|by)\b)*[ ,;:]*$")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "doesn't": "don't", "goes": "go"}


@dataclass(frozen=True)
class LineText:
    situation: str
    rules_out: str
    end: str | None


def line_texts(skills: Iterable[SkillEntry], wording: Wording) -> dict[str, LineText]:
    """By skill name. Skills that would read the same are told apart by their names."""
    texts = {skill.name: _line_text(skill, wording) for skill in skills}
    uses = Counter(tuple(english.words(text.situation)) for text in texts.values())
    for name, text in texts.items():
        if uses[tuple(english.words(text.situation))] > 1:
            situation = wording("derived.told_apart", situation=text.situation.rstrip("."), skill=name)
            texts[name] = replace(text, situation=situation)
    return texts


def _line_text(skill: SkillEntry, wording: Wording) -> LineText:
    description = Description.of(skill.description)
    # What a skill does names the situation, and the signs that call for it are what a person can check.
    readings = sorted(_readings(description), key=lambda reading: (reading[0] != "topic", reading[0] == "state"))
    if readings:
        (form, text), (other_form, other_text) = readings[0], readings[:2][-1]
        situation = wording(f"derived.situation.{form}", text=text)
        rules_out = wording(f"derived.rules_out.{other_form}", text=other_text)
    else:
        summary = _short(description.does)
        form = "named" if set(english.words(summary)) - set(english.words(skill.name)) else "bare"
        situation = wording(f"derived.situation.{form}", skill=skill.name, text=summary)
        rules_out = wording(f"derived.rules_out.{form}", skill=skill.name, text=summary)
    if description.not_for:
        rules_out = wording("derived.rules_out.not_for", text=_short(_to_you(_REFERRAL.sub("", description.not_for))))
    elif description.not_when:
        rules_out = _short(_to_you(re.sub(r"^(?=\w+ing )", "you are ", _REFERRAL.sub("", description.not_when))))
    return LineText(
        situation=(skill.situation or "").strip() or situation,
        rules_out=(skill.rules_out or "").strip() or rules_out,
        end=(skill.end or "").strip() or _to_you(re.sub(r"^they\b", "you", description.end)) or None,
    )


def _readings(description: Description) -> Iterator[tuple[str, str]]:
    """Each way to speak of the skill's situation: the name of a template, and the words that fill it."""
    when = _short(_to_you(description.when))
    if when and not _QUOTING.search(when):
        first, *rest = when.split()
        if wanted := _WANTING.match(when):
            yield "action", _infinitives(wanted[1])
        elif first.lower().endswith("ing") and not first.lower().endswith("thing") and not _finite(rest[:2]):
            yield "doing", _lowered(when)
        elif len(rest) > 1:
            yield "state", _lowered(when)
    does = _SELF.sub("", description.does)
    if helped := re.match(r"(?:Helps?|Assists?|Steps in) (?:when|if) (.+)", does):
        yield "state", _short(_to_you(helped[1]))
    elif action := _action(does):
        if topic := _TOPIC.match(action):
            yield "topic", _short(_without_second_verb(topic[1]))
        elif offer := _OFFER.match(action):
            yield "topic" if _FINDING.match(action) else "offer", _short(_without_second_verb(offer[1]))
        else:
            yield "action", _short(_infinitives(action))
    elif re.match(r"(?:An?) [^.]*? (?:for|that|to|of) ", does) and not _finite(does.split()[:6]):
        yield "thing", _short(_lowered(does))
    elif re.match(r"[A-Z][a-z]+[^su]s (?:an?|the|your) ", does):
        yield "thing_that", _short(_lowered(does))
    elif subject := re.match(r"(?:(?:use|tool|app|skill) )?for (?=an? |the |\w+(?:s|ing)\b)(.+)", does, re.IGNORECASE):
        yield "topic", _short(subject[1])


def _action(sentence: str) -> str | None:
    """The sentence with its opening verb as an infinitive, if it opens with a verb."""
    sentence = re.sub(r"^[A-Z][a-z]+ly ", "", sentence)
    if (enabling := _ENABLING.match(sentence)) and enabling[1] in english.VERBS:
        sentence = sentence[enabling.end() :]
    found = re.match(r"([A-Za-z]+)([ ,/].+)", sentence)
    if not found or (
        re.match(r" (?:of|is|are|for|[-–—])\s", found[2]) and found[1].lower() not in ("search", "ask", "pay")
    ):
        return None
    first, rest = found[1].lower(), re.sub(r"\bour\b", "the", _to_you(found[2]))
    commands = (
        re.match(r" (?:an?|the|your) ", rest) and first not in english.LIGHT and not first.endswith(("s", "ing", "ed"))
    )
    verb = _infinitive(first) or (first if commands else None)
    return verb + rest if verb else None


def _infinitive(word: str) -> str | None:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub(r"ies$", "y", word))
    return next((form for form in forms if form in english.VERBS), None)


def _infinitives(action: str) -> str:
    """Brings later verbs into line with the first. A word counts as a verb by its place: "x and orders a new one"."""
    joined = r"(?:^\w+(?: up| out| down| with)?(?:, \w+)*,? (?:and|or) |^\w+, )(\w+s)\b"
    before_object = r"(?:,| and| or| then) (\w+s)(?= (?:an?|the|its?|them|your|what|how|why|up|out|you)\b)"
    for pattern in (joined, joined, before_object):
        action = re.sub(
            pattern, lambda found: found[0].removesuffix(found[1]) + (_infinitive(found[1]) or found[1]), action
        )
    return action


def _without_second_verb(topic: str) -> str:
    """Of "what fills a disk and frees space", the part that is the subject."""
    for found in re.finditer(r",? (?:and|then) (\w+s) (?!that\b|of\b|in\b|on\b|for\b)", topic):
        if _infinitive(found[1]) and not re.search(r"\b(?:that|which) \w+s\b", topic[: found.start()]):
            return topic[: found.start()]
    return topic


def _finite(words: Iterable[str]) -> bool:
    return any(word in ("is", "are", "was", "has", "fails", "takes", "keeps", "stops", "gets") for word in words)


def _to_you(text: str) -> str:
    """Speaks to the person where the description speaks of them."""

    def addressed(found: re.Match[str]) -> str:
        verb = found[2] or ""
        if verb in _IRREGULAR:
            verb = _IRREGULAR[verb]
        elif verb.endswith("s") and not verb.endswith("ss") and verb not in ("as", "this", "its"):
            verb = _infinitive(verb) or verb.removesuffix("s")
        return f"you {found[1] or ''}{verb}".rstrip()

    spoken = _PERSON_DOES.sub(addressed, re.sub(rf"\b{_PERSON}['’]s\b", "your", text, flags=re.IGNORECASE))
    if spoken == text:
        return text
    spoken = re.sub(r"\b(or|and) (want|need|ask|mention|say|request)s\b", r"\1 \2", spoken)
    return re.sub(r"\bthey\b", "you", re.sub(r"\btheir\b", "your", spoken))


def _lowered(text: str) -> str:
    """Lowers a capital that only opened a sentence, and leaves one that may belong to a name."""
    first = text.partition(" ")[0]
    ordinary = first.lower() in english.LIGHT or first.endswith(("ing", "s"))
    return text[0].lower() + text[1:] if ordinary and first.istitle() else text


def _short(text: str) -> str:
    """Cuts a long phrase at the last joint that leaves it whole."""
    text = _TAIL.sub("", text)
    if len(text) > _LONGEST:
        text = _ASIDE.sub("", text)
    if len(text) <= _LONGEST:
        return text
    for joint in (*_BREAKS, r" (?:and|or|for|to|that|in|across) ", " "):
        if cuts := [found.start() for found in re.finditer(joint, text[: _LONGEST + 12]) if found.start() >= _SHORTEST]:
            return _DANGLING.sub("", text[: cuts[-1]])
    return text[:_LONGEST]
