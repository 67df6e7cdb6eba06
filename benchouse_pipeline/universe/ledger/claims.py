"""The orders that the ad platforms take credit for. Together they claim more than the shop sold."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.company.marketing import GOOGLE, META
from benchouse_pipeline.universe.draws import Ints
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.world import World

# The share of the orders from elsewhere whose buyer had seen one of the platform's ads.
_SAW_AN_AD = {GOOGLE: 0.36, META: 0.54}


def claims(world: World, trade: Trade) -> dict[str, Ints]:
    """By day and origin. A campaign claims its own orders, and as view-through some that came by other ways.

    A platform sees an order as it is placed, so it counts net sales, and those later cancelled too.
    """
    placed = trade.visits.select("key", "day", "origin", "gross_cents", "discount_cents").filter(
        trade.visits["ordered"]
    )
    key, day, origin, gross, discount = arrays(placed, *placed.columns)
    spend, net = trade.traffic.spend_cents, gross - discount

    def counted(day: Ints, origin: Ints, cents: Ints) -> Ints:
        cell = np.ravel_multi_index((day, origin), spend.shape)
        both = [totals(cell, values, spend.size) for values in (np.ones(len(cell)), cents)]
        return np.reshape(both, (2, *spend.shape))

    viewed = np.zeros((2, *spend.shape), dtype=np.int64)
    for platform, share in _SAW_AN_AD.items():
        is_its = world.company.origins.select(pl.col("platform").eq_missing(platform)).to_series().to_numpy()
        chance = world.rate(f"views on {platform}", share, twin=1.25)
        saw = world.draws.chance(f"saw {platform}", key, chance) & ~is_its[origin]
        credited = world.draws.pick(f"credit on {platform}", key[saw], spend * is_its, day[saw])
        viewed += counted(day[saw], credited, net[saw])
    claimed = counted(day, origin, net) + viewed
    return {
        "claimed_orders": claimed[0],
        "claimed_cents": claimed[1],
        "view_through_orders": viewed[0],
        "view_through_cents": viewed[1],
    }
