"""Masking common secrets. Every repetition is bounded or possessive, so time is linear in the text."""

import re

MASK = "[masked]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:.*?-----END [A-Z ]{0,50}-----|.*)", re.DOTALL
)
_NAMED = (
    r"pass(?:word|wd|phrase)|\bpass|pwd|secret|token|credentials?|signature|\bsig|session[_-]?id"
    r"|(?:api|access|account|private|secret|signing|encryption|auth)[_ -]?key"
)
_IS = r"""\\?["']?[ \t]{0,8}+(?:=>|[:=])[ \t]{0,8}+"""
_STATE = r"(?:expired|invalid|missing|required|denied|incorrect|not|null|none|true|false)(?![\w!@#$%^&*-])"
_VALUE = r"""(?:\\?"[^"\n]{1,4096}+"|'[^'\n]{1,4096}+'|[^\s&]++)"""
_AFTER_A_LABEL = re.compile(
    "|".join(
        [
            rf"((?:authorization|cookie){_IS})[^\n]++",
            rf"((?:{_NAMED})(?:[_-](?:key|id|hash|value|base))?{_IS})(?!{_STATE}){_VALUE}",
            rf"(--(?:password|token|secret|api-key)[ \t]{{1,8}}){_VALUE}",
            r"(\bbearer[ \t]{1,8})[\w.~+/=-]{12,}+",
            r"(://[^\s:/@]{0,200}+:)[^\s/]{1,500}(?=@)",
            r"(hooks\.slack\.com/services/)\S++",
        ]
    ),
    re.IGNORECASE,
)
_BY_ITS_SHAPE = re.compile(
    r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+|xox[a-z]-[\w-]{8,}+"
    r"|(?:gh[pousr]_|github_pat_|glpat-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|AIza|npm_|hf_|pypi-|SG\.)[\w.+/=-]{16,}+)"
)


def without_private_keys(text: str) -> str:
    """These span lines, so they go before a text is cut. Line numbers stay as they were."""
    return _PRIVATE_KEY.sub(lambda found: MASK + "\n" * found[0].count("\n"), text)


def masked(text: str) -> str:
    labelled = _AFTER_A_LABEL.sub(lambda found: found[found.lastindex or 0] + MASK, without_private_keys(text))
    return _BY_ITS_SHAPE.sub(MASK, labelled)
