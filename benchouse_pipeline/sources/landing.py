"""What a connector is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from benchouse_pipeline.sources import books
from benchouse_pipeline.sources.catalogue import TrapPlan, all_traps
from benchouse_pipeline.universe.company.calendar import Calendar, timestamps
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import Story
from benchouse_pipeline.universe.ledger.store import Ledger


class Rows(NamedTuple):
    """Some rows of one table. Columns go by name, and those left out are NULL.

    A table's rows must come in the same order wherever its chunks end, since the fingerprint reads them in order.
    """

    table: str
    frame: pl.DataFrame
    # For columns that SQL builds faster than Polars, such as nested ones: a select list over `frame`.
    select: str = "*"


@dataclass(frozen=True)
class Landing:
    company: Company
    story: Story
    ledger: Ledger
    traps: TrapPlan
    # For rows' details. Ids that the twin must share, of products or campaigns, come from `company.draws`.
    draws: Draws
    chunk_rows: int

    @property
    def calendar(self) -> Calendar:
        return self.company.calendar

    def midnight(self, day: int) -> datetime:
        """When a day of the season starts, in UTC. Days outside it are whole days from its nearest end."""
        inside = min(max(day, 0), self.calendar.days)
        start: datetime = timestamps(np.array([self.calendar.midnight[inside] + (day - inside) * 86400]))[0]
        return start

    @cached_property
    def end(self) -> datetime:
        """Nothing in a source is dated at or after this, except what is scheduled or promised."""
        return self.midnight(self.calendar.days)

    def distorted(self, hook: str, frame: pl.DataFrame) -> pl.DataFrame:
        """`frame` after the edits that the active traps make at this hook."""
        for name, particulars in self.traps.items():
            if edit := all_traps()[name].edits.get(hook):
                frame = edit(frame, self, particulars)
        return frame

    def chunks(self, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
        return frame.iter_slices(self.chunk_rows)

    @cached_property
    def customers(self) -> pl.DataFrame:
        return books.customers(self)

    @cached_property
    def orders(self) -> pl.DataFrame:
        return books.orders(self)

    @cached_property
    def shop_orders(self) -> pl.DataFrame:
        """Shopify's `id` and `name` of each real order. Row n is the ledger's order n + 1."""
        return self.orders.lazy().filter(role=books.REAL).select("order_id", "id", "name").sort("order_id").collect()

    @cached_property
    def campaigns(self) -> pl.DataFrame:
        return books.campaigns(self)

    @cached_property
    def variants(self) -> pl.DataFrame:
        return books.variants(self)


Connector = Callable[[Landing], Iterator[Rows]]
