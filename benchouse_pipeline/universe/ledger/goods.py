"""The catalogue as facts: products, their costs over time, and their stock."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.company.company import WAREHOUSES
from benchouse_pipeline.universe.draws import Ints, grid
from benchouse_pipeline.universe.ledger.numbering import looked_up
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.world import World


def variants(world: World) -> pl.DataFrame:
    """Everything ever sold, with its latest price and cost."""
    listed = world.company.catalogue.variants
    product, retire_day = arrays(listed, "product_index", "retire_day")
    return listed.select(
        "variant_index",
        "product_index",
        "sku",
        "variant",
        "product",
        "category",
        "vendor",
        price_cents=world.conditions.price_cents[retire_day - 1, product],
        unit_cost_cents=world.conditions.cost_cents[retire_day - 1, product],
        is_retired=retire_day < world.calendar.days,
    )


def unit_costs(world: World) -> pl.DataFrame:
    """A row for each variant and each day on which its cost changed."""
    listed = world.company.catalogue.variants
    cost = world.conditions.cost_cents[:, listed["product_index"].to_numpy()]
    variant, day = np.nonzero(np.diff(cost, axis=0, prepend=0).T)
    columns = {
        "variant_index": variant,
        "effective_on": world.calendar.dates.gather(day),
        "unit_cost_cents": cost[day, variant],
    }
    return pl.DataFrame(columns | looked_up(listed, variant, "sku"))


def _weekly(world: World, weeks: Ints, day: Ints, variant: Ints, units: Ints) -> Ints:
    shape = (int(weeks[-1]) + 1, len(world.company.catalogue.variants))
    happened = day < world.calendar.days
    return totals(weeks[day[happened]] * shape[1] + variant[happened], units[happened], shape[0] * shape[1]).reshape(
        shape
    )


def stock_weeks(world: World, trade: Trade) -> pl.DataFrame:
    """A row for each variant and week from Monday: units received, sold, put back, and left at its end.

    The buyer tops stock up each Monday to cover the week's sales and a margin. For a product that is about
    to sell out, or to be retired, deliveries stop in time for the shelf to be bare.
    """
    calendar, listed = world.calendar, world.company.catalogue.variants
    weeks = (np.arange(calendar.days) + calendar.first.weekday()) // 7
    visit, variant, quantity, returned, faulty = arrays(
        trade.lines, "visit", "variant", "quantity", "refund_units", "faulty"
    )
    day, refunded = (column[visit] for column in arrays(trade.visits, "day", "refunded"))
    sold = _weekly(world, weeks, day, variant, quantity)
    back = _weekly(world, weeks, calendar.day_of(refunded), variant, returned * ~faulty)

    starts = np.flatnonzero(np.diff(weeks, prepend=-1))
    product, launch_day, retire_day = arrays(listed, "product_index", "launch_day", "retire_day")
    week_end = np.append(starts[1:], calendar.days)[:, None]
    bare = world.conditions.sold_out[starts][:, product] > 0
    bare |= (
        np.roll(bare, -1, axis=0) | (week_end <= launch_day) | ((week_end >= retire_day) & (retire_day < calendar.days))
    )
    cover = world.rate("cover", 5, twin=1.7) * world.draws.lognormal("cover", grid(*sold.shape), 0.3)
    target = (np.rint(sold.mean(axis=0) * cover).astype(np.int64) + 2) * ~bare
    # Stock can only fall by what is sold, so work backwards from each bare shelf, and forwards from each glut.
    for week in range(len(starts) - 2, -1, -1):
        target[week] = np.minimum(target[week], target[week + 1] + sold[week + 1])
    # Returns that arrive while the shelf is bare wait there for the next delivery.
    waiting = np.zeros(len(listed), dtype=np.int64)
    for week in range(len(starts)):
        waiting += back[week]
        before = target[week - 1] if week else 0
        back[week] = np.minimum(waiting, target[week] + sold[week] - before)
        waiting -= back[week]
    received = np.diff(target, axis=0, prepend=0) + sold - back
    week_index, variant_index = np.unravel_index(np.arange(sold.size), sold.shape)
    return pl.DataFrame(
        {
            "week_on": calendar.dates.gather(starts[week_index]),
            "variant_index": variant_index,
            "received_units": received.ravel(),
            "sold_units": sold.ravel(),
            "restocked_units": back.ravel(),
            "closing_units": target.ravel(),
        }
    )


def stock(world: World, weeks: pl.DataFrame, trade: Trade) -> pl.DataFrame:
    """Each warehouse's stock at the season's end. Committed units are sold and still waiting to be shipped."""
    listed = world.company.catalogue.variants
    available = weeks["closing_units"].tail(len(listed)).to_numpy()
    visit, variant, quantity = arrays(trade.lines, "visit", "variant", "quantity")
    shipped, refunded = (column[visit] for column in arrays(trade.visits, "shipped", "refunded"))
    committed = totals(variant, quantity * (np.minimum(shipped, refunded) >= world.calendar.end), len(listed))
    ids = np.arange(len(listed))
    incoming = np.rint(available * world.draws.uniform("incoming", ids, -0.6, 1).clip(0)).astype(np.int64)
    share = world.draws.uniform("stock split", ids, 0.3, 0.6)
    units = {"available_units": available, "committed_units": committed, "incoming_units": incoming}
    first = {name: (count * share).astype(np.int64) for name, count in units.items()}
    second = {name: count - first[name] for name, count in units.items()}
    return pl.concat(
        listed.select("variant_index", "sku", "product", "category", warehouse=pl.lit(warehouse), **held)
        for warehouse, held in zip(WAREHOUSES, (first, second), strict=True)
    ).filter(pl.Series(np.tile(listed["retire_day"].to_numpy() == world.calendar.days, len(WAREHOUSES))))
