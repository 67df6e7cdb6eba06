"""Fixed stretches of days, and how a question says them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Self

DAY = timedelta(days=1)
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
# Not the calendar module's, which follow the machine's locale.
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def months_later(first: date, months: int) -> date:
    """The first day of the month that many on."""
    year, month = divmod(first.year * 12 + first.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _day(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


@dataclass(frozen=True, order=True)
class Period:
    first: date
    last: date

    @classmethod
    def around(cls, day: date, grain: str, shift: int = 0) -> Self:
        """The year, quarter, month or day that holds `day`, or the one `shift` later. A week starts on `day`."""
        if grain not in MONTHS_IN:
            days = 7 if grain == "week" else 1
            return cls(day + DAY * days * shift, day + DAY * (days * (shift + 1) - 1))
        months = MONTHS_IN[grain]
        first = months_later(day, months * shift - (day.month - 1) % months)
        return cls(first, months_later(first, months) - DAY)

    @property
    def grain(self) -> str | None:
        return next((grain for grain in ("day", *MONTHS_IN) if self == self.around(self.first, grain)), None)

    @property
    def name(self) -> str:
        match self.grain:
            case "day":
                return _day(self.first)
            case "month":
                return f"{MONTH_NAMES[self.first.month - 1]} {self.first.year}"
            case "quarter":
                return f"Q{(self.first.month + 2) // 3} {self.first.year}"
            case "year":
                return str(self.first.year)
        return self.span

    @property
    def span(self) -> str:
        return f"{_day(self.first)} to {_day(self.last)}"

    def words(self, *, spelt_out: bool = False) -> str:
        """A quarter or year is always spelt out, since a company's own may start in another month."""
        if self.grain == "day":
            return f"on {self.name}"
        return f"in {self.name}" if self.grain == "month" and not spelt_out else f"from {self.span}"

    def holds(self, other: "Period") -> bool:
        return self.first <= other.first and other.last <= self.last


def grain_by_spacing(days: Sequence[date]) -> str | None:
    """What the dates of a chart's rows stand for, if three or more of them show it."""
    ordered = sorted(set(days))
    gaps = {(later - earlier).days for earlier, later in pairwise(ordered)}
    if 1 in gaps:
        return "day"
    if len(ordered) < 3:
        return None
    for grain in MONTHS_IN:
        periods = [Period.around(day, grain) for day in ordered]
        if [period.first for period in periods] == ordered and any(
            a.last + DAY == b.first for a, b in pairwise(periods)
        ):
            return grain
    return "week" if 7 in gaps and all(gap % 7 == 0 for gap in gaps) else None
