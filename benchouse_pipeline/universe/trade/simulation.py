"""The causal chain, from marketing spend to support tickets."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchouse_pipeline.universe.trade.aftermath import deliver, send_back, settle, still_coming
from benchouse_pipeline.universe.trade.baskets import draw_baskets
from benchouse_pipeline.universe.trade.checkout import check_out, price_baskets
from benchouse_pipeline.universe.trade.support import draw_tickets
from benchouse_pipeline.universe.trade.traffic import Traffic, draw_traffic
from benchouse_pipeline.universe.trade.visits import draw_shoppers, draw_visits
from benchouse_pipeline.universe.world import World


@dataclass(frozen=True)
class Trade:
    """What happened, in the simulation's own codes. Lines and tickets point to a row of `visits`."""

    traffic: Traffic
    shoppers: pl.DataFrame
    visits: pl.DataFrame
    lines: pl.DataFrame
    tickets: pl.DataFrame


def simulate(world: World) -> Trade:
    """Plays every possible visit out at once, then drops those of customers who had left by then."""
    traffic = draw_traffic(world)
    shoppers = draw_shoppers(world, traffic)
    visits = draw_visits(world, shoppers)
    visits, lines = price_baskets(world, visits, draw_baskets(world, visits))
    visits = deliver(world, check_out(world, visits))
    lines = send_back(world, visits, lines)
    visits = settle(world, visits, lines)

    happens = still_coming(world, visits)
    new_row, visit = happens.to_numpy().cumsum(dtype=np.int32) - 1, lines["visit"].to_numpy()
    lines = lines.with_columns(visit=new_row[visit]).filter((happens & visits["ordered"]).gather(visit))
    visits = visits.filter(happens)
    return Trade(traffic, shoppers, visits, lines, draw_tickets(world, visits))
