"""What makes an eval go stale, or hard to judge."""

import re

_SPAN = r"(?:day|week|weekend|fortnight|month|quarter|year|season|half)s?"
_COUNT = r"(?:\d+|a|an|one|two|three|four|five|six|seven|eight|nine|ten|twelve|thirty|ninety|few|couple of)"
_NAMED = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september"
    r"|october|november|december|spring|summer|autumn|fall|winter|q[1-4])"
)
_RELATIVE = re.compile(
    rf"\b(?:today|yesterday|tomorrow|tonight|right now|currently|recently|lately|so far|to[ -]date|[ymqw]td|ttm"
    rf"|(?:last|past|this|next|current|previous|prior|trailing|latest|most recent)\s+(?:{_COUNT}[\s-]+)?"
    rf"(?:(?:full|complete|calendar|fiscal|financial)\s+)?(?:{_SPAN}|hours?|{_NAMED})|{_COUNT}\s+{_SPAN}\s+ago)\b",
    re.IGNORECASE,
)
# "The last week of June 2026" is as fixed as any date.
_ANCHOR = re.compile(
    r"\s+(?:of|in|to|up to|ending|ended|before|through|as of)\s[^.?]{0,30}\b(?:19|20)\d\d\b", re.IGNORECASE
)
_CLOCK = re.compile(r"\b(?:current_(?:date|timestamp)\b|(?:now|today|getdate|sysdate)\s*\()|'now'", re.IGNORECASE)
_VERB = (
    r"(?:reports|states|says|gives|mentions|contains|includes|names|lists|shows|cites|links|refers|references"
    r"|explains|notes|uses|queries|identifies|recommends|provides|is|are|was|were|has|does)"
)
_SECOND_CLAIM = re.compile(
    rf"(?:\b(?:and|but|as well as|while)\s+(?:also\s+|that\s+|it\s+|the\s+(?:[\w-]+\s+){{1,2}})?{_VERB}\b"
    rf"|\band (?:also|that)\b|;\s+\w|[a-z]{{3}}\.\s+(?-i:[A-Z])"
    rf"|\d\S*,? and (?:[a-z]+ ){{1,4}}(?:as|of|at|is|was|were) (?:[a-z]{{3}} |\W)?\d)",
    re.IGNORECASE,
)


def relative_dates(text: str) -> list[str]:
    """The words whose meaning moves with the day on which they are read."""
    return [found[0] for found in _RELATIVE.finditer(text) if not _ANCHOR.match(text, found.end())]


def clock_readings(sql: str) -> list[str]:
    return [found[0].rstrip("( ") for found in _CLOCK.finditer(sql)]


def is_compound(criterion: str) -> bool:
    """Whether it makes two claims, so that a failure would not say which was missed."""
    return bool(_SECOND_CLAIM.search(re.sub(r'"[^"]*"|“[^”]*”', "it", criterion)))
