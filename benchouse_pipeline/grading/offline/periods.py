"""Dates in prose, to the month: enough to tell the period asked about from another."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
# "may" and "mar" are words too, so those and the short forms need their capital.
_MONTH = "|".join([*(f"(?i:{m})" for m in MONTHS if m != "May"), "Sept", *(m[:3] for m in MONTHS)])
_YEAR = r"20[0-4]\d(?![,.]?\d)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?: ?(?:[-–]|to|through|and) ?{_DAY})?"
_PERIOD = re.compile(
    rf"""(?<![\w$€£#])(?<!\d[,.])(?:
      (?P<iso_year>20[0-4]\d)[-/](?P<iso_month>0[1-9]|1[0-2])(?:[-/]\d\d(?:T[\d:]{{5,8}}Z?)?)?
    | (?P<slashed>\d\d?[/.]\d\d?[/.]20\d\d)
    | (?P<short_month>0[1-9]|1[0-2])/(?P<short_year>20[0-4]\d)
    | (?:{_DAYS.replace(" ", "[ ]")}(?:(?<=[a-z])[ ]of)?[ ])?(?P<month>{_MONTH})\b
      (?:[ ]{_DAYS.replace(" ", "[ ]")}\b(?![,.]\d|%|[ ](?:orders|customers)))?
      (?:(?:,?[ ]|[ ]of[ ]|-)(?P<month_year>{_YEAR})|[ ]?'(?P<clipped_year>\d\d))?
    | (?:(?P<year_first>{_YEAR})[- ]?)?
      (?P<part>[QH][1-4]|(?i:(?:first|second|third|fourth)[ -](?:quarter|half)))
      (?:[ ](?:of[ ])?(?P<part_year>{_YEAR}))?
    | (?<!ustomer[ ])(?<!icket[ ])(?:FY)?(?P<year>{_YEAR})
    )(?![\w%])""",
    re.X,
)
# What puts a bare 2026 in the place of a figure.
_STATED = re.compile(r"(?:\b(?:is|was|were|had|have)|[:=]) $")
_YEAR_LIKE_COUNT = re.compile(
    r"(?:^|(?<=[*:] )|(?<=\*\*)|(?<=\bwere )|(?<=\bhad )|(?<=\bfound )|(?<=\bof ))"
    r"20[0-4]\d(?=\**(?: [a-z]+)? [a-z]+s\b|\*\*)",
    re.M,
)
_JOINED = re.compile(r" ?(?:[-–—]|to|through|thru|until|,? and|,) ?")


@dataclass(frozen=True)
class Period:
    """The months `first` to `last` of a year, which is None where it goes unsaid."""

    year: int | None
    first: int
    last: int
    start: int = 0
    end: int = 0
    # Whether it was written to the day.
    has_day: bool = False

    def same_as(self, other: "Period") -> bool:
        same_year = self.year == other.year or None in (self.year, other.year)
        return same_year and (self.first, self.last) == (other.first, other.last)


@lru_cache(maxsize=1024)
def read_periods(text: str) -> tuple[Period, ...]:
    found = (
        _period(match)
        for match in _PERIOD.finditer(text)
        if not (match["year"] and (match[0] == text.strip(".") or _is_stated(text, match.start())))
    )
    return tuple(found)


def with_ranges(text: str) -> list[Period]:
    """The periods named, and for "January to March" or "April, May and June" the whole stretch as well."""
    runs: list[list[Period]] = []
    for period in read_periods(text):
        if runs and _JOINED.fullmatch(text, runs[-1][-1].end, period.start):
            runs[-1].append(period)
        else:
            runs.append([period])
    named = []
    for run in runs:
        # "January to March 2026" says the year once for both.
        year, end = run[-1].year or run[0].year, run[-1]
        named += [replace(each, year=year) if not each.year and each.first <= end.first else each for each in run]
        if len(run) > 1:
            named.append(Period(year, run[0].first, end.last, run[0].start, end.end, end.has_day))
    return named


def is_time_stamp(text: str, period: Period) -> bool:
    """Whether it only says when the answer was written."""
    return text[max(0, period.start - 9) : period.start].lower().endswith(("as of ", "today is "))


def without_periods(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return blanked(text, [(period.start, period.end) for period in with_ranges(text)])


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "§" * (end - start)
    return "".join(characters)


def with_counts_marked(text: str, question: str) -> str:
    """ "2031 customers" with a separator, so that it is not taken for a year that the question never names."""
    return _YEAR_LIKE_COUNT.sub(lambda found: found[0] if found[0] in question else f"2,{found[0][1:]}", text)


def _is_stated(text: str, start: int) -> bool:
    return bool(_STATED.search(text[max(0, start - 6) : start]))


def _period(match: re.Match[str]) -> Period:
    years = ("iso_year", "short_year", "month_year", "year_first", "part_year", "year")
    year = next((int(match[group]) for group in years if match[group]), None)
    if match["clipped_year"]:
        year = 2000 + int(match["clipped_year"])
    first, last = 1, 12
    if number := match["iso_month"] or match["short_month"]:
        first = last = int(number)
    elif name := match["month"]:
        first = last = [month[:3] for month in MONTHS].index(name[:3].title()) + 1
    elif part := (match["part"] or "").lower():
        length = 6 if part.startswith("h") or part.endswith("half") else 3
        last = length * (int(part[1]) if len(part) == 2 else _ORDINALS[re.split("[ -]", part)[0]])
        first = last - length + 1
    elif match["slashed"]:
        # Day first or month first: only the year is certain.
        year = int(match["slashed"][-4:])
    has_day = bool(re.search(r"(?<![\d'QH])\d\d?(?!\d)", match[0] if match["month"] else match[0][7:]))
    return Period(year, first, last, *match.span(), has_day)
