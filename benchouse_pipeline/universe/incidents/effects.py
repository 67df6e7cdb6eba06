"""Each incident's exact effect: the same draws, played with and without it."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.company.calendar import NEVER
from benchouse_pipeline.universe.draws import Ints
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.world import World


def daily_measures(world: World, trade: Trade) -> dict[str, Ints]:
    """Totals for each day. What follows an order counts on the order's day, and cancelled orders not at all."""
    sale = pl.col("ordered") & ~pl.col("cancelled")
    shipped = sale & (pl.col("shipped") < world.calendar.end)
    net = pl.col("gross_cents") - pl.col("discount_cents")
    by_visit = {
        "orders": sale,
        "units": sale * pl.col("units"),
        "gross_cents": sale * pl.col("gross_cents"),
        "discount_cents": sale * pl.col("discount_cents"),
        "net_cents": sale * net,
        "returned_cents": (sale & (pl.col("refunded") < world.calendar.end)) * pl.col("refund_cents"),
        "disputed_orders": pl.col("disputed") < world.calendar.end,
        "late_orders": pl.col("late") & (pl.col("delivered") < world.calendar.end),
        "handling_seconds": shipped * (pl.col("shipped") - pl.col("at")),
        "declined_payments": pl.col("declines"),
        "abandoned_checkouts": pl.col("checked_out") & ~pl.col("ordered"),
    }
    days, visits = world.calendar.days, trade.visits
    (day,) = arrays(visits, "day")
    measures = {name: totals(day, visits.select(value).to_series(), days) for name, value in by_visit.items()}

    visit, quantity, cost, returned = arrays(trade.lines, "visit", "quantity", "unit_cost_cents", "refund_units")
    kept = (visits["shipped"].to_numpy() < NEVER)[visit]
    is_refunded = (visits["refunded"].to_numpy() < world.calendar.end)[visit]
    created, replied = arrays(trade.tickets, "created", "replied")
    ticket_day = world.calendar.day_of(created)
    return measures | {
        "cost_cents": totals(day[visit], cost.astype(np.int64) * quantity * kept, days),
        "returned_units": totals(day[visit], returned * kept * is_refunded, days),
        "tickets": np.bincount(ticket_day, minlength=days),
        "reply_seconds": totals(ticket_day, replied - created, days),
        "ad_spend_cents": trade.traffic.spend_cents.sum(axis=1),
        "prospect_visits": (trade.traffic.lookers + trade.traffic.shoppers).sum(axis=(1, 2)),
    }


def effects_table(world: World, actual: dict[str, Ints], without: dict[str, dict[str, Ints]]) -> pl.DataFrame:
    """A row for each incident, measure and day: what it was, and what it would have been."""
    return pl.concat(
        pl.DataFrame({"day": world.calendar.dates, "actual": actual[measure], "without": values}).select(
            pl.lit(incident).alias("incident"), pl.lit(measure).alias("measure"), pl.all()
        )
        for incident, measures in without.items()
        for measure, values in measures.items()
    )
