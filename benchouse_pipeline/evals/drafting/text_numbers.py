"""Numbers as charts print them."""

import re
from decimal import Decimal
from functools import lru_cache

from benchouse_pipeline.evals.drafting.chart import PERCENT, Figure

# A dollar sign does not say whose dollars, so it stays a sign.
SIGNS = {"US$": "USD", "$": "$", "€": "EUR", "£": "GBP", "%": PERCENT}
CURRENCIES = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "BRL")
_SCALES = {"": 0, "k": 3, "K": 3, "M": 6, "Mio.": 6, "Mio": 6, "B": 9, "bn": 9, "Mrd.": 9, "Mrd": 9}
_UNIT = "|".join(map(re.escape, (*SIGNS, *CURRENCIES)))
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_UNIT})? ?(?P<inner>[-(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    r"(?:[eE](?P<power>[-+]?\d\d?))?"
    rf" ?(?P<scale>{'|'.join(map(re.escape, _SCALES))})(?P<close>\)?) ?(?P<after>{_UNIT})?(?P<trailing>-?)"
)
_PLAINER = str.maketrans("−–’", "--'")


def _digits(mark: str, group: str) -> re.Pattern[str]:
    """The second way of grouping is India's."""
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(rf"(?:\d*|{grouped})(?:[{mark}]\d+)?")


_DIGITS = {".": _digits(".", "[,' ]"), ",": _digits(",", "[.' ]")}


@lru_cache(maxsize=4096)
def readings(text: str) -> dict[str, Figure]:
    """What a text may mean, by its decimal mark. Empty if it is no number."""
    text = text.translate(_PLAINER)
    in_brackets = text[:1] + text[-1:] == "()"
    found = _NUMBER.fullmatch(text[1:-1].strip() if in_brackets else text) if len(text) <= 40 else None
    if not found or (found["inner"] == "(") != bool(found["close"]):
        return {}
    sign = -1 if in_brackets or found["sign"] == "-" or found["inner"] or found["trailing"] else 1
    unit, power = found["after"] or found["before"] or "", _SCALES[found["scale"]] + int(found["power"] or 0)
    figures = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(found["digits"]):
            whole, _, decimals = found["digits"].partition(mark)
            step = Decimal(1).scaleb(power - len(decimals))
            figures[mark] = Figure(sign * int(re.sub(r"\D", "", whole) + decimals) * step, SIGNS.get(unit, unit), step)
    return figures


def unit_named(name: str) -> str:
    """Of a column called "Revenue (EUR)", revenue_usd or "Margin %"."""
    words = re.findall(r"[A-Z]+|[$€£%]", name.upper())
    units = [PERCENT if word in ("PCT", "PERCENT") else SIGNS.get(word, word) for word in words]
    return next((unit for unit in units if unit in (*CURRENCIES, *SIGNS.values())), "")
