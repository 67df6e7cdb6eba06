"""Giving the simulation's rows the ledger's ids, which count up from 1 in order of time."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, arrays, labels
from benchouse_pipeline.universe.company.company import BROWSER_SHARES, BROWSERS, DEVICES, Company
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.world import World


def serial(name: str) -> pl.Expr:
    return pl.int_range(1, pl.len() + 1, dtype=pl.Int32).alias(name)


def _serial_where(flag: pl.Expr) -> pl.Expr:
    return pl.when(flag).then(flag.cum_sum().cast(pl.Int32))


def numbered(trade: Trade) -> Trade:
    """Visits in order of time, with `checkout_id`, `order_id` and `customer_id` where they have one."""
    visits = trade.visits.with_row_index("row").sort("at", "key")
    new_row = np.empty(len(visits), dtype=np.int32)
    new_row[visits["row"].to_numpy()] = np.arange(len(visits))
    joins = (pl.col("number") == 0) & pl.col("checked_out")
    customer_ids = np.zeros(len(trade.shoppers), dtype=np.int32)
    newcomers = visits.filter(joins)["shopper"].to_numpy()
    customer_ids[newcomers] = np.arange(1, len(newcomers) + 1)
    customer_id = pl.Series(customer_ids).replace(0, None)

    def repointed(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(visit=new_row[frame["visit"].to_numpy()])

    return replace(
        trade,
        shoppers=trade.shoppers.with_columns(customer_id=customer_id),
        visits=visits.drop("row").with_columns(
            checkout_id=_serial_where(pl.col("checked_out")),
            order_id=_serial_where(pl.col("ordered")),
            customer_id=customer_id.gather(visits["shopper"]),
        ),
        lines=repointed(trade.lines).sort("visit", "key"),
        tickets=repointed(trade.tickets).sort("created", "key"),
    )


def looked_up(table: pl.DataFrame, rows: Array | pl.Series, *columns: str) -> dict[str, pl.Series]:
    """Columns of one of the company's small tables, for each of `rows`. Text comes as Enums."""
    index = np.asarray(rows)
    return {
        name: labels(table[name], index) if table[name].dtype == pl.String else table[name].gather(index)
        for name in columns
    }


def visitor_key(shopper_key: Array, device: Array) -> Array:
    """A visitor is one browser on one device."""
    return shopper_key + device


def browser_of(world: World, visitor: Array, device: Array) -> pl.Series:
    return labels(BROWSERS, world.draws.pick("browser", visitor, BROWSER_SHARES, device))


def visit_columns(world: World, visits: pl.DataFrame) -> dict[str, pl.Series]:
    """Where each visit came from, on what, and the currency that it paid in."""
    company: Company = world.company
    key, number, day, origin, device, place = arrays(visits, "key", "number", "day", "origin", "device", "place")
    currency = company.places["currency_index"].to_numpy()[place]
    return {
        "origin": visits["origin"],
        **looked_up(company.origins, origin, "channel", "platform", "campaign"),
        "newsletter": labels([*company.newsletters["name"], None], visits["newsletter"].to_numpy()),
        "device": labels(DEVICES, device),
        "browser": browser_of(world, visitor_key(key - number, device), device),
        "place": visits["place"],
        **looked_up(company.places, place, "country", "region", "currency"),
        "usd_rate": pl.Series(company.usd_rates[company.calendar.month[day], currency]),
    }
