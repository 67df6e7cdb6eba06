"""Dates as charts print them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache

from babel import Locale
from babel.dates import get_date_format, get_month_names

from benchouse_pipeline.evals.drafting.chart import Skipped, words_in
from benchouse_pipeline.evals.drafting.periods import DAY, MONTH_NAMES, MONTHS_IN, Period, grain_by_spacing

ORDERS = ("dmy", "mdy", "ymd")
# Their months are known without --locale.
LANGUAGES = ("de", "fr", "es", "it", "nl", "pt", "sv", "pl")
_GRAIN_WORDS = {
    "day": "day daily date datum tag jour fecha",
    "week": "week weekly woche semaine semana",
    "month": "month monthly monat mois mes mese maand",
    "quarter": "quarter quarterly quartal trimestre",
    "year": "year yearly annual jahr année año anno jaar",
}
_ENGLISH = {name.lower()[:size]: n for n, name in enumerate(MONTH_NAMES, 1) for size in (3, 4, 9)}
_MIDNIGHT = re.compile(r"[T ]+(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)?\s*AM)\s*(?:Z|UTC|\+00(?::?00)?)?$", re.I)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
_YEAR = r"(?:19|20)\d\d"
_MAY_BE_A_DATE = re.compile(rf"\d[-/]\d|\d\. ?\d+\. ?\d|^\d\d\.{_YEAR}$|[^\W\d]\S*\s*\d|\d\W*[^\W\d]")
_MONTH = rf"(?:{'|'.join(sorted(_ENGLISH, key=len, reverse=True))})\.?"
_IN_A_TITLE = re.compile(
    rf"\b(?:{_YEAR}-\d\d(?:-\d\d)?|{_YEAR}[ -]Q[1-4]|(?:Q[1-4] |{_MONTH} \d\d?, |(?:\d\d? )?{_MONTH}[ -])?{_YEAR})\b",
    re.IGNORECASE,
)
_UNREAD_DATE = re.compile(
    rf"\b(?:{_MONTH}|Q[1-4]|H[12]|FY|fiscal|[YQM]TD|since|until|through|before|after|as of|to date|weeks?|half)\b"
    r"|(?:\d ?[-–/.] ?|\b(?:to|vs\.?|and|top) )@|@ ?[-–/.] ?\d",
    re.IGNORECASE,
)


@cache
def _foreign_months(locale: str | None) -> dict[str, int]:
    return {
        name.lower().rstrip("."): number
        for language in (*LANGUAGES, *filter(None, [locale]))
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()  # type: ignore[arg-type]
    } | {"mrz": 3, "mär": 3}


def month_number(word: str, locale: str | None = None) -> int | None:
    name = word.lower().rstrip(".")
    return _ENGLISH.get(name) or _foreign_months(locale).get(name)


def order_in(locale: str) -> str:
    pattern = get_date_format("short", Locale.parse(locale)).pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


def grain_named(name: str) -> str | None:
    """The word "date" counts last, since "Month of Order Date" is a month."""
    words = set(words_in(name))
    grains = ("week", "month", "quarter", "year", "day")
    return next((grain for grain in grains if words & set(_GRAIN_WORDS[grain].split())), None)


@lru_cache(maxsize=4096)
def readings(text: str, locale: str | None = None) -> dict[str, Period]:
    """What a text may mean, by the order of day, month and year. Empty if it is no date."""
    text = _WEEKDAY.sub("", _MIDNIGHT.sub("", text))
    found = {}
    if len(text) <= 40 and _MAY_BE_A_DATE.search(text):
        parts = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bde\b", "", text))
        for order in ORDERS:
            with suppress(ValueError):
                if period := _read(text, parts, order, locale):
                    found[order] = period
    return found


def _read(text: str, parts: list[str], order: str, locale: str | None) -> Period | None:
    if found := re.fullmatch(rf"Q([1-4])[ /-]*({_YEAR})|({_YEAR})[ /-]*Q([1-4])", text, re.IGNORECASE):
        return Period.around(date(int(found[2] or found[3]), 3 * int(found[1] or found[4]), 1), "quarter")
    if found := re.fullmatch(rf"({_YEAR})[-/](\d\d?)|(\d\d?)[-/.]({_YEAR})", text):
        return Period.around(date(int(found[1] or found[4]), int(found[2] or found[3]), 1), "month")
    if found := re.fullmatch(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", text):
        # Nobody writes the month first between dots.
        order = "ymd" if len(found[1]) == 4 else "dmy" if found[2] == "." and order == "mdy" else order
        part = dict(zip(order, found.group(1, 3, 4), strict=True))
        return Period.around(date(_year(part["y"]), int(part["m"]), int(part["d"])), "day")
    numbers, words = [part for part in parts if part.isdigit()], [part for part in parts if not part.isdigit()]
    if len(words) != 1 or len(numbers) not in (1, 2) or not (month := month_number(words[0], locale)):
        return None
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return Period.around(date(_year(year), month, int(day)), "day")
    return Period.around(date(_year(numbers[0]), month, 1), "month") if len(numbers[0]) == 4 else None


def _year(digits: str) -> int:
    if not re.fullmatch(rf"\d\d|{_YEAR}", digits):
        raise ValueError(digits)
    return int(digits) if len(digits) == 4 else int(digits) + (2000 if digits < "70" else 1900)


def _grain_of(name: str, days: Sequence[date]) -> str | None:
    named, spaced = grain_named(name), grain_by_spacing(days)
    if named not in (None, "day"):
        return named
    if spaced:
        # A date could be the first day of its week or the last.
        return None if spaced == "week" else spaced
    may_be_months = all(1 in (day.day, (day + DAY).day) for day in days)
    return None if may_be_months and "day" not in words_in(name) else named


def with_grain(name: str, periods: Sequence[Period | None], known: str | None = None) -> list[Period | None]:
    """Charts name a month or a week by its first day."""
    days = [period.first for period in periods if period and period.grain == "day"]
    if not days:
        return list(periods)
    grain = known or _grain_of(name, days)
    if grain not in _GRAIN_WORDS:
        raise Skipped(f"nothing says whether a date in {name!r} is a day, a week or a month; name the column so")
    if grain == "week" and {"end", "ending"} & set(words_in(name)):
        return [period and Period(period.last - 6 * DAY, period.last) for period in periods]
    wider = [period and Period.around(period.first, grain) for period in periods]
    pairs = [(period.first, wide) for period, wide in zip(periods, wider, strict=True) if period and wide]
    if grain in MONTHS_IN and any(day not in (wide.first, wide.last) for day, wide in pairs):
        raise Skipped(f"the dates in {name!r} are not the first days of calendar {grain}s")
    return wider


def period_from(text: str) -> Period:
    """One date, month, quarter or year, or two with "to" between them. Raises ValueError."""
    ends = []
    for end in re.split(r"\s+(?:to|-|–|—)\s+|\.\.", text.strip(), flags=re.IGNORECASE):
        meanings = set(readings(end).values())
        if re.fullmatch(_YEAR, end):
            meanings = {Period.around(date(int(end), 1, 1), "year")}
        ends.append(meanings.pop() if len(meanings) == 1 else None)
    if len(ends) > 2 or not ends[0] or not ends[-1] or ends[0].first > ends[-1].last:
        raise ValueError("write dates such as 2026-06, 'Q2 2026' or '2026-06-01 to 2026-06-15'")
    return Period(ends[0].first, ends[-1].last)


def period_in_title(title: str) -> Period | None:
    """Only where every word about dates is understood: "Jan to June 2026" is not June."""
    found = list(_IN_A_TITLE.finditer(title))
    if not found or len(found) > 2:
        return None
    start, end = found[0].start(), found[-1].end()
    before = title[:start].removesuffix("from ") if len(found) == 2 else title[:start]
    if before.endswith("from ") or _UNREAD_DATE.search(f"{before}@{title[end:]}"):
        return None
    try:
        return period_from(title[start:end])
    except ValueError:
        return None


def without_dates(title: str) -> str:
    return _IN_A_TITLE.sub("", title)
