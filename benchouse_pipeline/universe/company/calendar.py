"""The season's days in the shop's time zone. The simulation counts days from 0 and time in Unix seconds."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array
from benchouse_pipeline.universe.draws import Ints

MINUTE, HOUR, DAY = 60, 3600, 86400
MONTHS = 24
# Web analytics began this many whole months before the as-of month.
WEB_MONTHS = 4
# Stands for a time that never comes. Like any time past the season's end, it is stored as NULL.
NEVER = 2**40


def months_before(day: date, months: int) -> date:
    """The first of the month that lies `months` before the month of `day`."""
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, 1)


@dataclass(frozen=True)
class Calendar:
    """24 whole months, and the days of the as-of month up to yesterday."""

    as_of: date
    time_zone: str

    @cached_property
    def first(self) -> date:
        return months_before(self.as_of, MONTHS)

    @cached_property
    def days(self) -> int:
        return self.day(self.as_of)

    @cached_property
    def web_start(self) -> int:
        return self.day(months_before(self.as_of, WEB_MONTHS))

    def day(self, on: date) -> int:
        return (on - self.first).days

    def date(self, day: int) -> date:
        return self.first + timedelta(days=day)

    @cached_property
    def dates(self) -> pl.Series:
        return pl.date_range(self.first, self.as_of, closed="left", eager=True)

    @cached_property
    def month(self) -> Ints:
        """Each day's month, counted from 0."""
        months = self.dates.to_numpy().astype("datetime64[M]").astype(np.int64)
        return np.asarray(months - months[0])

    @cached_property
    def midnight(self) -> Ints:
        """When each day starts, and after those, when the season ends."""
        zone = ZoneInfo(self.time_zone)
        starts = (datetime.combine(self.date(day), time(), zone) for day in range(self.days + 1))
        return np.array([int(start.timestamp()) for start in starts])

    @cached_property
    def end(self) -> int:
        return int(self.midnight[-1])

    @cached_property
    def _day_by_hour(self) -> Ints:
        return np.searchsorted(self.midnight, np.arange(self.midnight[0], self.end + 1, HOUR), "right") - 1

    def day_of(self, seconds: Array) -> Ints:
        """The local day of each time; `days` for any past the end."""
        return np.asarray(self._day_by_hour.take((seconds - self.midnight[0]) // HOUR, mode="clip"))

    def at(self, seconds: Array) -> pl.Series:
        """UTC timestamps, NULL for what has not happened by the season's end."""
        return timestamps(seconds).set(pl.Series(seconds >= self.end), None)

    def on(self, seconds: Array) -> pl.Series:
        """Local dates, NULL for what has not happened by the season's end."""
        return self.dates.extend_constant(None, 1).gather(self.day_of(seconds))

    def when(self, event: str, seconds: Array) -> dict[str, pl.Series]:
        """The two columns that date an event: `<event>_at` in UTC and `<event>_on` in shop time."""
        return {f"{event}_at": self.at(seconds), f"{event}_on": self.on(seconds)}


def timestamps(seconds: Array) -> pl.Series:
    return pl.Series(seconds.astype(np.int64) * 1_000_000).cast(pl.Datetime("us"))


def seconds_of(times: pl.Series) -> Ints:
    """The reverse of `Calendar.at`."""
    return times.dt.epoch("s").fill_null(NEVER).to_numpy()
