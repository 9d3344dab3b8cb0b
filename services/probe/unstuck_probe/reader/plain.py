"""What is exact in a reply, and so needs no model: a plain yes or no, and a position."""

import re
from collections.abc import Sequence

from unstuck_probe.reader.labels import Act

_YES = r"y|ye[sp]?|yess+|yeah?|yup|sure|correct|exactly|that'?s (?:it|right|the one)|(?:this|that) one|[👍✅✔👌💯]+"
_PLAIN = {
    Act.TAKE: _YES,
    Act.LEAN: r"ok|okay|k|right",
    Act.DENY: r"n|no|nope|nah|[👎❌✖🚫]+",
    Act.NONE: r"(?:(?:no|nope|nah),? )?(?:none|neither)(?: one| of (?:these|those|them|the above))?(?: fits?)?",
    Act.STOP: r"stop|cancel|never ?mind|nvm",
}
_POLITE = r"(?:,? (?:please|pls|thanks(?: anyway)?|thank you))?[.!]*"

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBER = rf"\d{{1,2}}|{'|'.join(_NUMBERS)}"
_ORDINAL = rf"{'|'.join(_ORDINALS)}|\d{{1,2}}(?:st|nd|rd|th)|top|middle|bottom|last|final"
_NOUN = r"one|option|line|reading"
_ALONE = r"(?=[,.!:;](?!\d)|$| (?:please|pls|thanks|is|for sure|-))"
_POSITION = re.compile(
    rf"\b({_ORDINAL}) (?:{_NOUN})\b|(?:\b(?:number|option|line) |#)({_NUMBER})\b(?![.,:]\d)"
    rf"|\bthe ({_ORDINAL}|former|latter){_ALONE}|(?:^|\b(?:it's|with|{_YES}),? )(\d){_ALONE}"
)
_ANY_POSITION = re.compile(rf"\b(?:{_ORDINAL}|former|latter|\d|two|three|four|(?<=number )one|(?<=option )one)\b")
_BARE_POSITION = re.compile(
    rf"(?:(?:{_YES}),? |(?:no|nope|nah), )?(?:it'?s )?(?:the )?"
    rf"(?:({_ORDINAL}|former|latter)(?: (?:{_NOUN}))?|(?:number |option |line |#)?({_NUMBER})){_POLITE}"
)


def plain_act(text: str) -> Act | None:
    return next((act for act, words in _PLAIN.items() if re.fullmatch(f"(?:{words}){_POLITE}", _tidy(text))), None)


def bare_position(text: str, count: int) -> int | None:
    """The position, from 0, that is the whole reply. It may lie outside a round of `count` lines."""
    found = _BARE_POSITION.fullmatch(_tidy(text))
    return _index(found[1] or found[2], count) if found else None


def repeated_line(text: str, situations: Sequence[str]) -> int | None:
    """The line that follows a yes word for word. Its "may" is ours, and no doubt of theirs."""
    found = re.fullmatch(rf"(?:{_YES})[,.!:]? (.+?)[.!]*", _tidy(text))
    lines = [" ".join(_tidy(each).split()).rstrip(".") for each in situations]
    return lines.index(found[1]) if found and found[1] in lines else None


def positions(text: str, count: int) -> set[int]:
    """Those that a reply names in words that can mean nothing else, as "second one" and "option 2" do."""
    return {_index("".join(found), count) for found in _POSITION.findall(_tidy(text))}


def possible_positions(text: str, count: int) -> set[int]:
    """Those that any number or ordinal in the reply would name, if it is meant as a position at all."""
    return {_index(word, count) for word in _ANY_POSITION.findall(_tidy(text))}


def has_yes(text: str) -> bool:
    return bool(re.search(rf"(?<![\w'])(?:{_YES}|ok|okay|k)(?![\w'])", _tidy(text)))


def holds_back(text: str) -> bool:
    """It breaks off, asks to be told that it is right, keeps the work for the person, or has a thumbs-down in it."""
    asks = r"(?<!'s)(?<!'re)(?<!\bis)(?<!sounds) right\W*$|\byou mean\b"
    return bool(re.search(rf"\bbut\W*$|{asks}|\b(?:myself|ourselves|(?:my|our) own)\b|[👎❌✖🚫]", _tidy(text)))


def assents(text: str) -> bool:
    """It is a few words, has a word of agreement, or has a clause that opens with a yes or points at what was said."""
    opens = rf"(?:^|[,.!;:-] ?)(?:(?:oh|ah|well|um+|hm+|lol)\W+)?(?:{_YES}|ok|okay|that'?s?|this|it|please)(?!\w)"
    agrees = r"\b(?:ye[sp]|yeah|right|correct|agreed?|accurate|affirm\w*|indeed|\w+ely|sounds|let'?s)\b"
    agrees += r"|(?:\bis|'s) (?:\w+ )?true\b"
    return len(text.split()) <= 3 or bool(re.search(f"{opens}|{agrees}", _tidy(text)))


def objects(text: str) -> bool:
    """It has a word that sets one thing against another, or that tells of an earlier attempt."""
    words = r"but|(?:al)?though|tho|however|yet|except|even|already|tried|again|twice|(?:did|done) (?:that|it|this)"
    return bool(re.search(rf"\b(?:{words}|no (?:luck|joy|change)|didn'?t (?:help|work|fix))\b", _tidy(text)))


def opens_with_a_negation(text: str) -> bool:
    first = re.split(r"[,.!;:]| - | (?:but|because|cos|since|as|and|so|where|that|with) ", _tidy(text))[0]
    return bool(re.search(r"\b(?:it|that|this)(?:'?s| is| was)(?: not\b|n'?t\b)", first))


def doubts(text: str) -> bool:
    """Its one verdict is doubted, as in "not sure it's the boiler"."""
    doubt = r"(?:not(?: so| really)? (?:sure|convinced|certain)|\bi doubt)(?: that| if)? (?:it|that|this)\b"
    return bool(re.search(rf"{doubt}(?:(?! but )[^,.;])*\W*$", _tidy(text)))


def means_the_other(text: str) -> bool:
    return bool(re.search(r"\bthe other\b(?: one| option|\W*$)", _tidy(text)))


def means_all(text: str) -> bool:
    return bool(re.search(r"\b(?:all|both|every\w*|each)\b|(?:\band|\bplus|[&+]) the\b", _tidy(text)))


def means_several(text: str) -> bool:
    return means_all(text) or bool(re.search(r"\b(?:and|plus)\b|[&+]", _tidy(text)))


def opens_with_yes(text: str) -> bool:
    return bool(re.match(rf"(?:{_YES})(?![\w'])", _tidy(text)))


def opens_with_no(text: str) -> bool:
    return bool(re.match(r"(?:(?:actually|oh|hmm+|um+|wait|sorry)\W+)*(?:no|nope|nah)\s*[,.!;:-]", _tidy(text)))


def after_withdrawal(text: str, *, from_one_line: bool) -> str:
    """What follows "never mind" or the like. Where one line was put to them, "actually no" withdraws it too."""
    dropping = r"never ?mind(?: that)?|nvm|(?:forget|scratch|scrap|cancel|ignore|leave)(?: about)? (?:it|that|this)"
    dropping += r"|(?:actually|wait|sorry),? no|no,? (?:wait|actually|sorry)" if from_one_line else ""
    found = re.match(rf"(?:(?:actually|oh|ok|no|wait|sorry)\W+)*(?:{dropping})(?: for now)?\W+(.*)", _tidy(text))
    return found[1] if found else ""


def without_thanks(quote: str) -> str:
    return re.sub(r"(?i),\s+(?:please|pls|thanks|thank you)\W*$", "", quote)


def _index(word: str, count: int) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh")) - 1
    named = {"top": 0, "former": 0, "middle": 1 if count == 3 else -1}
    named |= {name: at for names in (_NUMBERS, _ORDINALS) for at, name in enumerate(names)}
    return named.get(word, count - 1)


def _tidy(text: str) -> str:
    return text.casefold().replace("’", "'")
