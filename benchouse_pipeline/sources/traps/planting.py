"""What the Shopify and Stripe traps share: drawing a share and a start, and choosing rows by them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from benchouse_pipeline.sources.trap import Particulars
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import Story

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

Plan = Callable[[Company, Story, Draws], Particulars]


def spread(low: float, high: float, starts: tuple[int, int] = (20, 130), **pools: Sequence[str]) -> Plan:
    """A plan with a `share` of rows, a `start` day from which they are hit, and a pick from each pool."""

    def plan(company: Company, story: Story, draws: Draws) -> Particulars:
        drawn = {"share": round(draws.number("share", low, high), 4), "start": draws.integer("start", *starts)}
        return drawn | {name: draws.choice(name, pool) for name, pool in pools.items()}

    return plan


def joined(heads: str, tails: str) -> list[str]:
    """Every head with every tail. A pool this wide makes last season's value wrong this season."""
    return [head + tail for head in heads.split("|") for tail in tails.split("|")]


def hit(landing: "Landing", name: str, particulars: Particulars, keys: pl.Series, at: pl.Series) -> pl.Series:
    """Which rows the trap called `name` hits."""
    drawn = pl.Series(landing.draws.chance(name, np.asarray(keys), particulars["share"]))
    return drawn & (at >= landing.midnight(particulars["start"]))
