"""Units and signs, as both judges read them."""

import re

from benchouse_pipeline.bank.goldens import Unit

# By the unit asked for: the units that convert to it, and by what factor. None is a bare number.
CONVERSIONS: dict[Unit, dict[str | None, float]] = {
    "usd": {"usd": 1, None: 1},
    "count": {None: 1, "ratio": 1},
    "percent": {"percent": 1, "points": 1, "share": 100, None: 1},
    "days": {"days": 1, "hours": 1 / 24, None: 1},
    "hours": {"hours": 1, "days": 24, None: 1},
    "ratio": {"ratio": 1, None: 1, "percent": 0.01, "share": 1, "usd": 1},
}
# Not as part of a name, such as "Fall Sale" or "Down Jacket".
_UNNAMED = r"(?!(?-i:[A-Z][a-z]+ [A-Z][a-z]))"
DOWN = (
    rf"(?:{_UNNAMED}(?:f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?|declin\w+|decreas\w+|down(?! jacket| vest)|lower|less"
    r"|fewer|shr[aiu]nk\w*|los[st]|lose|reduc\w+|below|slip\w*|dip(?:ped)?|contract\w+|short(?:fall|er)?"
    r"|smaller|deficit|slid|negative|narrow(?:ed|ing)|cut|plung\w+|tumbled|eased|sank|slump\w*|[▼↓]))"
)
UP = (
    rf"(?:{_UNNAMED}(?:r[io]se[ns]?|gr[eo]w(?:th|n)?|increas\w+"
    r"|(?<!signed )(?<!sign )(?<!made )(?<!make )(?<!added )(?<!adds )up"
    r"|(?:up)?lift(?:ed)?|higher|more|gain\w*|above|climb\w*|jump\w*|larger|longer|greater|exceed\w*"
    r"|expand\w+|widen\w+|surg\w+|raised|[▲↑]))"
)
_ASKS_CHANGE = re.compile(
    r"\b(?:changed?|differ(?:ence)?|gap between|compared?|swing|moved?|growth|increase|decrease|uplift|shortfall)\b"
    r"|\bthe (?:\w+ )?(?:drop|rise|fall|decline) (?:in|from|between)\b"
    rf"|\bhow (?:much|many|far)(?: \w+)? (?:{DOWN}|{UP})\b(?! than (?:[$\d]|on[ce]|tw))"
    rf"|\b(?:by (?:how|what)|how (?:much|far) did)\b.{{0,200}}\b(?:{DOWN}|{UP})\b",
    re.I,
)
_ASKS_DOWN = re.compile(rf"\b{DOWN}\b", re.I)
_ASKS_EITHER_WAY = re.compile(rf"\b(?:{UP}|chang\w+)\b", re.I)


def asks_for_change(question: str) -> bool:
    """What follows the question mark only defines terms."""
    return bool(_ASKS_CHANGE.search(question.partition("?")[0]))


def fall_sign(question: str, *, is_negative: bool) -> int:
    """The sign that a fall has in this question's golden, or 0 where the golden is a level and has no direction.

    "By how much did it fall?" may be stored as 4 or as -4, and "it fell by 4" is right for both.
    """
    if is_negative:
        return -1
    if not asks_for_change(question):
        return 0
    return 1 if _ASKS_DOWN.search(question) and not _ASKS_EITHER_WAY.search(question) else -1
