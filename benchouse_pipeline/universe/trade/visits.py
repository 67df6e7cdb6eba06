"""Every visit made in order to buy: each shopper's first, and the returns that would follow if all went well.

A visit's key packs the cell of the shopper's first visit, their slot in it and the visit's number. So a
visit keeps its key, and with it all its draws, whatever an incident does to the others.
"""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, arrays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE
from benchouse_pipeline.universe.company.company import DEVICES
from benchouse_pipeline.universe.company.geography import HOME, MARKETS
from benchouse_pipeline.universe.company.marketing import DIRECT, EMAIL
from benchouse_pipeline.universe.conditions import PULL_DAYS
from benchouse_pipeline.universe.draws import Floats, Ints, expand, grid
from benchouse_pipeline.universe.trade.traffic import Traffic, seasonality
from benchouse_pipeline.universe.world import World

MAX_VISITS = 64
SLOTS = 2**22
_FRAUD_CELLS = 2**20
_HOURS = (22, 13, 8, 6, 6, 10, 19, 31, 43, 53, 59, 62, 65, 63, 60, 58, 58, 60, 65, 73, 80, 77, 60, 38)
# The chance that a subscriber's visit comes from the newsletter, by whole days since it was sent.
_NEWSLETTER_PULL = np.array([0.9, 0.6, 0.3, 0])


def time_of_day(world: World, key: Array, day: Array) -> Ints:
    """A time on each day, clear of its first minutes so that the session leading to it fits the day too."""
    second = world.draws.pick("hour", key, _HOURS) * HOUR + world.draws.integers("second", key, 0, HOUR)
    start, length = (
        world.calendar.midnight[day] + 2 * MINUTE,
        np.diff(world.calendar.midnight)[day] - 3 * MINUTE,
    )
    return np.asarray(start + second * length // DAY)


def draw_place(world: World, key: Array, origin: Array) -> Ints:
    """Campaigns aim either at home or abroad; unpaid visits come from anywhere."""
    weight, market = arrays(world.company.places, "weight", "market")
    weight = weight * np.where(market == HOME, world.rate("home market", 1, twin=0.75), 1)
    abroad, click_cents = arrays(world.company.origins, "abroad", "click_cents")
    aim = np.where(abroad, 2, click_cents > 0)
    weights = (
        weight * np.where(market == HOME, 1, 1.5),
        weight * (market == HOME),
        weight * (market != HOME),
    )
    return world.draws.pick("place", key, np.array(weights), aim[origin])


def _prospects(world: World, traffic: Traffic) -> pl.DataFrame:
    cell, slot = expand(traffic.shoppers.ravel())
    day, origin, device = np.unravel_index(cell, traffic.shoppers.shape)
    key = (cell * SLOTS + slot) * MAX_VISITS
    place = draw_place(world, key, origin)
    return pl.DataFrame({"key": key, "day": day, "origin": origin, "device": device, "place": place})


def _fraudsters(world: World) -> pl.DataFrame:
    expected = world.conditions.fraud_orders * world.scale
    cell, slot = expand(world.draws.poisson("fraud", grid(*expected.shape), expected).ravel())
    day, market = np.unravel_index(cell, expected.shape)
    key = ((cell + _FRAUD_CELLS) * SLOTS + slot) * MAX_VISITS
    weight, markets = arrays(world.company.places, "weight", "market")
    place = world.draws.pick("place", key, weight * (markets == np.arange(len(MARKETS))[:, None]), market)
    device = world.draws.integers("fraud device", key, 0, 2)
    return pl.DataFrame({"key": key, "day": day, "origin": np.full(len(key), DIRECT), "device": device, "place": place})


def _pulled_forward(world: World, key: Array, day: Array, not_before: Array | int) -> Ints:
    pulled = world.draws.chance("pulled forward", key, world.conditions.pulled_forward[day])
    return np.asarray(day - PULL_DAYS * (pulled & (day - PULL_DAYS >= not_before)))


def draw_shoppers(world: World, traffic: Traffic) -> pl.DataFrame:
    """Everyone who ever means to buy, with their first visit and their lasting traits."""
    draws = world.draws
    shoppers = pl.concat([_prospects(world, traffic), _fraudsters(world)])
    key, planned_day = arrays(shoppers, "key", "day")
    is_fraud = key >= _FRAUD_CELLS * SLOTS * MAX_VISITS
    day = _pulled_forward(world, key, planned_day, 0)
    at = time_of_day(world, key, day)
    # Most buy once or twice, and a few keep coming back.
    keenness = draws.uniform("loyalty", key) ** 3
    loyalty = (world.rate("loyalty", 0.24, twin=1.3) + 0.66 * keenness).clip(max=0.93) * ~is_fraud
    subscribed = draws.chance("subscribes", key, world.rate("subscribing", 0.27, twin=1.2) + 0.4 * keenness)
    first_newsletter = np.searchsorted(world.company.newsletters["sent"].to_numpy(), at, side="right")
    patience = world.rate("patience", 55, twin=0.8) * draws.lognormal("patience", key, 1.1)
    return shoppers.with_columns(
        planned_day=planned_day,
        day=day,
        at=at,
        is_fraud=is_fraud,
        loyalty=loyalty,
        subscribed=subscribed & ~is_fraud,
        first_newsletter=first_newsletter,
        # They unsubscribe from this one.
        last_newsletter=first_newsletter + patience.astype(np.int64),
    )


def _return_days(world: World, shoppers: pl.DataFrame) -> tuple[Ints, Ints, Ints]:
    """The shopper, number and day of every later visit.

    Gaps are measured in ordinary days' worth of demand, so returns bunch in busy seasons as first visits do.
    """
    key, planned_day, day, loyalty = arrays(shoppers, "key", "planned_day", "day", "loyalty")
    elapsed = seasonality(world).cumsum()
    usual_gap = world.rate("gap", 95, twin=0.8)
    shopper, clock = np.arange(len(key)), elapsed[planned_day]
    rounds = []
    for number in range(1, MAX_VISITS):
        returns = world.draws.chance("returns", key[shopper] + number, loyalty[shopper])
        shopper, clock, day = shopper[returns], clock[returns], day[returns]
        visit = key[shopper] + number
        gap: Floats = usual_gap * (1.1 - loyalty[shopper]) * world.draws.lognormal("gap", visit, 0.8)
        clock = clock + gap + 4
        due = np.maximum(np.searchsorted(elapsed, clock), day + 1)
        in_season = due < world.calendar.days
        shopper, clock = shopper[in_season], clock[in_season]
        day = _pulled_forward(world, visit[in_season], due[in_season], day[in_season] + 1)
        rounds.append((shopper, np.full(len(shopper), number), day))
        if not len(shopper):
            break
    shoppers_, numbers, days = (np.concatenate(column) for column in zip(*rounds, strict=True))
    return shoppers_, numbers, days


def _returns(world: World, shoppers: pl.DataFrame) -> pl.DataFrame:
    draws = world.draws
    shopper, number, day = _return_days(world, shoppers)
    first_key, device, subscribed, first, last = (
        column[shopper]
        for column in arrays(shoppers, "key", "device", "subscribed", "first_newsletter", "last_newsletter")
    )
    key = first_key + number
    at = time_of_day(world, key, day)
    origin = draws.pick("return origin", key, world.company.origins["returning"].to_numpy())
    origin[world.conditions.budget[day, origin] == 0] = DIRECT

    sent, sent_day = arrays(world.company.newsletters, "sent", "day")
    newsletter = np.searchsorted(sent, at - 45 * MINUTE) - 1
    pull = _NEWSLETTER_PULL.take((at - sent[newsletter]) // DAY, mode="clip")
    mailed = subscribed & (first <= newsletter) & (newsletter < last) & draws.chance("from email", key, pull)
    unseen = mailed & in_spam(world, first_key, newsletter, sent_day[newsletter])
    other_device = draws.pick("other device", key, (5, 4, 1)[: len(DEVICES)])
    return pl.DataFrame(
        {
            "key": key,
            "shopper": shopper,
            "number": number,
            "day": day,
            "at": at,
            "origin": np.where(mailed, EMAIL, origin),
            "device": np.where(draws.chance("switches device", key, 0.2), other_device, device),
            "newsletter": np.where(mailed, newsletter, -1),
        }
    ).filter(~unseen)


def in_spam(world: World, shopper_key: Array, newsletter: Array, day: Array) -> Array:
    return world.draws.chance("in spam", shopper_key * 256 + newsletter, world.conditions.mail_in_spam[day])


def draw_visits(world: World, shoppers: pl.DataFrame) -> pl.DataFrame:
    """key, shopper (a row of `shoppers`), number, day, at, origin, device, newsletter, place and is_fraud."""
    returns = _returns(world, shoppers)
    firsts = shoppers.with_columns(shopper=pl.int_range(pl.len()), number=0, newsletter=-1).select(returns.columns)
    small = {
        "shopper": pl.Int32,
        "number": pl.Int8,
        "day": pl.Int16,
        "origin": pl.Int8,
        "device": pl.Int8,
        "newsletter": pl.Int16,
    }
    visits = pl.concat([part.cast(pl.Schema(small)) for part in (firsts, returns)], rechunk=True)
    return visits.hstack(shoppers.select(pl.col("place").cast(pl.Int8), "is_fraud")[visits["shopper"]])
