"""The date table and the daily exchange rates."""

from datetime import date

import numpy as np
import polars as pl

from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.universe.draws import grid

# What a US dollar buys at the start, in hundred-thousandths.
CURRENCIES = {"AUD": 148_000, "CAD": 134_000, "EUR": 92_000, "GBP": 79_000, "USD": 100_000}
_HOLIDAYS = ("01-01", "05-01", "12-25", "12-26")
_DAILY_SWING = 0.003


def draw_dates(plan: Plan) -> pl.DataFrame:
    """To the end of this year, as a calendar table runs, and so well past the last order."""
    day = pl.col("Date").dt
    working = ((day.weekday() <= 5) & ~day.strftime("%m-%d").is_in(_HOLIDAYS)).cast(pl.Int32)
    return pl.DataFrame({"Date": pl.date_range(plan.first, date(plan.today.year, 12, 31), eager=True)}).with_columns(
        DateKey=day.strftime("%Y%m%d"),
        Year=day.year(),
        YearQuarter=pl.format("Q{}-{}", day.quarter(), day.year()),
        YearQuarterNumber=4 * day.year() + day.quarter(),
        Quarter=pl.format("Q{}", day.quarter()),
        YearMonth=day.strftime("%B %Y"),
        YearMonthShort=day.strftime("%b %Y"),
        YearMonthNumber=12 * day.year() + day.month(),
        Month=day.strftime("%B"),
        MonthShort=day.strftime("%b"),
        MonthNumber=day.month(),
        DayofWeek=day.strftime("%A"),
        DayofWeekShort=day.strftime("%a"),
        # From Sunday.
        DayofWeekNumber=day.weekday() % 7 + 1,
        WorkingDay=working,
        WorkingDayNumber=working.cum_sum(),
    )


def draw_exchange_rates(plan: Plan) -> pl.DataFrame:
    """A random walk of each currency against the dollar, and every pair from those. It outlasts the orders a little."""
    draws, start = plan.draws.child("rates"), np.array(list(CURRENCIES.values()))
    days = plan.days + draws.integer("more days", 3, 10)
    steps = np.rint(draws.normal("step", grid(days, len(start))) * _DAILY_SWING * start).astype(np.int64)
    steps[:, list(CURRENCIES).index("USD")] = 0
    level = start + steps.cumsum(axis=0)
    day, source, target = np.indices((days, len(start), len(start))).reshape(3, -1)
    names = pl.Series(list(CURRENCIES))
    return pl.DataFrame(
        {
            "Date": plan.dates(day),
            "FromCurrency": names.gather(source),
            "ToCurrency": names.gather(target),
            "Exchange": 100_000 * level[day, target] // level[day, source] / 100_000,
        }
    )
