"""The finance team's spreadsheet: exchange rates, and what each product cost over time."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.values import major_units, synced
from benchouse_pipeline.universe.company.geography import CURRENCIES
from benchouse_pipeline.universe.ledger.numbering import serial


def land(landing: Landing) -> Iterator[Rows]:
    stamps = (serial("_row"), synced(pl.lit(landing.end)))
    months = landing.calendar.dates.filter(landing.calendar.dates.dt.day() == 1)
    month, currency = np.divmod(np.arange(len(months) * len(CURRENCIES)), len(CURRENCIES))
    rates = {
        "month": months.gather(month),
        "currency": np.array(CURRENCIES)[currency],
        "usd_per_unit": landing.company.usd_rates[month, currency],
    }
    yield Rows("exchange_rates", pl.DataFrame(rates).with_columns(stamps))
    costs = landing.ledger.read("unit_costs")
    yield Rows(
        "product_costs",
        landing.variants[costs["variant_index"]].select(
            *stamps,
            "sku",
            "product",
            "category",
            effective_date=costs["effective_on"],
            unit_cost_usd=major_units(pl.lit(costs["unit_cost_cents"])),
        ),
    )
