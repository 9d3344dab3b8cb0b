"""What a message comes to, if it is nothing but courtesy, a signature and one answer."""

from collections.abc import Collection, Sequence
from itertools import dropwhile, pairwise, takewhile

from unstuck.contract.values.plain import Plain, PlainAnswer
from unstuck.text.plain.phrases import Lexicon, Phrase, lexicons, phrases_of, vocabulary, words_of
from unstuck.text.plain.signature import never_a_signature, without_signature

MAX_CHARACTERS = 600
"""A longer message is never a plain answer."""

_QUOTATION_MARKS = set('"“”„«»')
_COURTESY = {"courtesy", "thanks", "sign_off"}
_EMPTY = {"filler", "joining"}
_AGREEING = {"yes", "okay", "run"}
_POSITIONS = ("first", "second", "third", "fourth", "beyond", "middle", "last")
_WITHOUT_AGREEING = (
    (Plain.NO, {"no"}),
    (Plain.NONE, {"no", "none"}),
    (Plain.NEVER_MIND, {"no", "okay", "never_mind"}),
    (Plain.STOP, {"no", "okay", "never_mind", "stop"}),
    (Plain.UNSURE, {"unsure"}),
)
"""Each answer with the lists that its phrases may come from. The first that fits is taken."""


def read_plain(text: str, lines: Sequence[str] = (), question: str = "") -> PlainAnswer | None:
    """The plain answer that the text is, if it is one.

    `lines` has the words of each line that the person was shown. `question` has those that a yes may repeat.
    A text that means one thing in one language and another in the next is no plain answer.
    """
    if len(text) > MAX_CHARACTERS:
        return None
    line_words = [_stems(words_of(line)) for line in lines]
    question_words = _stems(words_of(question))
    if not _stems(set(words_of(never_a_signature(text))) - vocabulary()) <= question_words.union(*line_words):
        return None  # Most messages end here, which spares a parse in each language.
    parses = [_with_the_questions_verb(_phrases(text, lexicon), question_words) for lexicon in lexicons()]
    fewest_unlisted = min(map(_unlisted, parses))
    answers: set[PlainAnswer | None] = set()
    # The languages that know most of its words are those that it may be written in.
    for phrases in (parse for parse in parses if _unlisted(parse) == fewest_unlisted):
        if not _is_in_order(phrases):
            answers.add(None)
        elif fewest_unlisted:
            answers.add(_with_borrowed_words(phrases, line_words, question_words))
        else:
            answers.add(_of_listed_phrases(phrases, len(lines)))
    return answers.pop() if len(answers) == 1 else None


def is_plain_yes(text: str, question: str = "", *, needs_a_word: bool = False) -> bool:
    """A yes to a yes-or-no question, which may repeat the words in `question`. With `needs_a_word`, no nod is one."""
    answer = read_plain(text, question=question)
    return answer is not None and answer.agrees and not (needs_a_word and answer.is_a_nod)


def is_plain_no(text: str) -> bool:
    answer = read_plain(text)
    return answer is not None and answer.kind in (Plain.NO, Plain.NONE)


def is_unsure(text: str) -> bool:
    return read_plain(text) == PlainAnswer(kind=Plain.UNSURE)


def is_never_mind(text: str) -> bool:
    return read_plain(text) == PlainAnswer(kind=Plain.NEVER_MIND)


def holds_back(text: str) -> bool:
    """It has a word of refusal or reserve, in any of the languages."""
    words = words_of(text[:MAX_CHARACTERS])
    return any(
        phrase.lists & {"no", "none", "holds_back"} for lexicon in lexicons() for phrase in phrases_of(words, lexicon)
    )


def repeats(text: str, question: str) -> bool:
    """Courtesy aside, the text is words that the question had, as "stop" is after "Stop or restart?"."""
    if len(text) > MAX_CHARACTERS:
        return False
    asked = set(words_of(question))
    for lexicon in lexicons():
        said = {word for phrase in _phrases(text, lexicon) if not phrase.lists & _EMPTY for word in phrase.words}
        if said and said <= asked:
            return True
    return False


def names(text: str, title: str) -> bool:
    """Courtesy aside, the text is a stretch of the title, as "late fee" is of "Paying a late fee"."""
    if len(text) > MAX_CHARACTERS or _QUOTATION_MARKS & set(text):
        return False
    if holds_back(title) and not holds_back(text):
        return False  # "Working" does not name "Printer not working".
    phrases = min((_phrases(text, lexicon) for lexicon in lexicons()), key=_unlisted)
    said = dropwhile(lambda phrase: "filler" in phrase.lists, phrases)
    words = [word for phrase in said for word in phrase.words]
    return _unlisted(phrases) > 0 and _as_one_text(words) in _as_one_text(words_of(title))


def _as_one_text(words: Sequence[str]) -> str:
    stems = " ".join(word.replace("'", "").removesuffix("s") for word in words)
    return f" {stems} "


def _phrases(text: str, lexicon: Lexicon) -> list[Phrase]:
    phrases = phrases_of(words_of(without_signature(text, lexicon)), lexicon)
    said = [phrase for phrase in phrases if not phrase.lists & _COURTESY]
    thanks = any("thanks" in phrase.lists for phrase in phrases)
    if thanks and all("okay" in phrase.lists for phrase in said):
        return []  # "OK, thanks" is as often a goodbye.
    return said


def _with_the_questions_verb(phrases: list[Phrase], question: set[str]) -> list[Phrase]:
    """To an offer to cancel something, "yes, cancel it" borrows that word, and asks us to stop nothing."""
    if not phrases or "yes" not in phrases[0].lists:
        return phrases
    borrowed = [phrase for phrase in phrases if "stop" in phrase.lists and _stems(phrase.words) <= question]
    return [Phrase(phrase.words, frozenset()) if phrase in borrowed else phrase for phrase in phrases]


def _unlisted(phrases: Sequence[Phrase]) -> int:
    return sum(not phrase.lists for phrase in phrases)


def _is_in_order(phrases: Sequence[Phrase]) -> bool:
    """Neither "one second" nor "is it the second" is a position, and "sure sure" is no yes."""
    if len(phrases) == 1:
        return True
    if any(phrase == following and phrase.words[0].isalpha() for phrase, following in pairwise(phrases)):
        return False
    lead_in = takewhile(lambda phrase: phrase.lists and not _is_a_position(phrase), phrases)
    return not any("joining" in phrase.lists for phrase in lead_in)


def _is_a_position(phrase: Phrase) -> bool:
    return "joining" not in phrase.lists and bool(phrase.lists & set(_POSITIONS))


def _meanings(phrases: Sequence[Phrase]) -> set[str]:
    """The lists that the phrases are on. "One" is a position only by itself."""
    if len(phrases) == 1:
        return set(phrases[0].lists) - _EMPTY
    return {name for phrase in phrases if not phrase.lists & _EMPTY for name in phrase.lists}


def _of_listed_phrases(phrases: Sequence[Phrase], count: int) -> PlainAnswer | None:
    meanings = _meanings(phrases)
    if not meanings:
        return None
    asks_to_run = "run" in meanings
    if meanings <= _AGREEING:
        in_words = [phrase for phrase in phrases if phrase.words[0][0].isalpha()]
        is_a_nod = _meanings(in_words) <= {"okay"}
        if is_a_nod and any(phrase.lists & _EMPTY for phrase in phrases):
            return None  # "It's fine" is as often a polite no.
        kind = Plain.OKAY if meanings == {"okay"} else Plain.YES
        return PlainAnswer(kind=kind, asks_to_run=asks_to_run, is_a_nod=is_a_nod)
    positions = meanings - _AGREEING
    if len(positions) == 1 and positions <= set(_POSITIONS):
        return PlainAnswer(kind=Plain.POSITION, line=_position(positions.pop(), count), asks_to_run=asks_to_run)
    for kind, allowed in _WITHOUT_AGREEING:
        if meanings <= allowed and kind.value in meanings:
            return PlainAnswer(kind=kind)
    return None


def _with_borrowed_words(
    phrases: Sequence[Phrase], lines: Sequence[set[str]], question: set[str]
) -> PlainAnswer | None:
    """Words that no list has must all be the question's, after a yes, or else one line's and no other's."""
    meanings = _meanings(phrases)
    if not meanings <= _AGREEING:
        return None
    after_first_borrowed = dropwhile(lambda phrase: phrase.lists, phrases)
    if any(phrase.lists & {"yes", "okay"} for phrase in after_first_borrowed):
        return None  # "The disk is OK" agrees with nothing.
    borrowed = _stems([word for phrase in phrases if not phrase.lists for word in phrase.words])
    if not all(word.isalnum() for word in borrowed):
        return None
    asks_to_run = "run" in meanings
    if meanings and borrowed <= question:
        return PlainAnswer(kind=Plain.YES, asks_to_run=asks_to_run)
    fitting = [position for position, words in enumerate(lines) if borrowed <= words]
    if len(fitting) == 1:
        return PlainAnswer(kind=Plain.LINE_WORDS, line=fitting[0], asks_to_run=asks_to_run)
    return None


def _position(name: str, count: int) -> int | None:
    """None where the round has no such line."""
    if name == "middle":
        return 1 if count == 3 else None
    position = count - 1 if name == "last" else _POSITIONS.index(name)
    return position if position in range(count) else None


def _stems(words: Collection[str]) -> set[str]:
    return {word.removesuffix("'s").removesuffix("s") for word in words}
