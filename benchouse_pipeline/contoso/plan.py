"""What a seed settles before any row is drawn: the calendar and the volumes."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from benchouse_pipeline.universe.draws import Draws, Ints

ORDERS_AT_SCALE_1 = 20_000
ORDERS_FOR_EACH_CUSTOMER = 3
FULL_YEARS = 3
LONGEST_DELIVERY_DAYS = 14
# The orders stop this many days before today, so that a window anchored on any clock gives a wrong answer.
_STALE_DAYS = (20, 46)
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Plan:
    draws: Draws
    today: date
    # The days of the first and the last order.
    first: date
    last: date
    scale: float

    @classmethod
    def draw(cls, seed: int, as_of: date, scale: float) -> "Plan":
        draws = Draws.from_seed(seed).child("contoso")
        last = as_of - timedelta(draws.integer("stale days", *_STALE_DAYS))
        return cls(draws, as_of, date(last.year - FULL_YEARS, 1, 1), last, scale)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def orders(self) -> int:
        return round(ORDERS_AT_SCALE_1 * self.scale)

    @property
    def customers(self) -> int:
        return self.orders // ORDERS_FOR_EACH_CUSTOMER

    def dates(self, days: Ints) -> pl.Series:
        """Days are counted from the first order's."""
        return pl.Series((days + (self.first - _EPOCH).days).astype(np.int32)).cast(pl.Date)

    def day_numbers(self, dates: pl.Series, missing: int = 0) -> Ints:
        return (dates.cast(pl.Int64) - (self.first - _EPOCH).days).fill_null(missing).to_numpy()
