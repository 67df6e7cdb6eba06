"""Seasonality and marketing spend, and the visits that they bring."""

from dataclasses import dataclass

import numpy as np

from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.company import DEVICES
from benchouse_pipeline.universe.draws import Floats, Ints, grid
from benchouse_pipeline.universe.world import World

# Set so that scale 1 comes to about 50,000 orders.
PROSPECT_VISITS = 1_050_000
_WEEKDAYS = (1.08, 1.03, 1.0, 0.97, 0.9, 0.92, 1.1)
# Demand through the year, by day of the year: a quiet January, a summer bump, and Christmas.
_YEAR = (
    (1, 0.86),
    (40, 0.84),
    (110, 0.98),
    (175, 1.06),
    (250, 0.95),
    (305, 1.05),
    (345, 1.55),
    (353, 1.35),
    (358, 0.7),
    (366, 0.86),
)


@dataclass(frozen=True)
class Traffic:
    # By day and origin.
    spend_cents: Ints
    # By day, origin and device: prospects who only look, and those who mean to buy.
    lookers: Ints
    shoppers: Ints


def seasonality(world: World) -> Floats:
    """Each day's demand against an ordinary day's, without the company's growth."""
    calendar = world.calendar
    weekday = np.array(_WEEKDAYS)[calendar.dates.dt.weekday().to_numpy() - 1]
    demand: Floats = weekday * np.interp(calendar.dates.dt.ordinal_day().to_numpy(), *np.array(_YEAR).T)
    for offer in world.company.offers:
        demand[offer.start : offer.end] *= offer.lift
    return demand * world.draws.lognormal("daily mood", np.arange(calendar.days), 0.04)


def device_shares(world: World) -> Floats:
    """By origin and device. Social traffic leans to phones."""
    mobile = world.rate("mobile", 1.0, twin=0.75)
    social = world.company.origins["channel"].str.contains("Social").to_numpy()
    weights = np.where(social[:, None], (76 * mobile, 18, 6), (52 * mobile, 41, 7))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def draw_traffic(world: World) -> Traffic:
    days, conditions, draws = world.calendar.days, world.conditions, world.draws
    share, intent, click_cents = arrays(world.company.origins, "visits", "intent", "click_cents")
    age = np.arange(days)
    growth = (1 + world.rate("growth", 0.5, twin=1.5) * age / days) * np.minimum(1, 0.45 + age / 100)
    planned = (growth * seasonality(world))[:, None] * share * world.drift("origins", len(share), 0.16)
    planned *= world.scale * world.rate("visits", PROSPECT_VISITS, twin=0.72) / planned.sum()

    cells = grid(days, len(share))
    price = click_cents * world.rate("click cost", 1, twin=1.2) * draws.lognormal("auction", cells, 0.06)
    spend = np.rint(planned * conditions.budget * price)
    visits = np.where(click_cents > 0, spend / price.clip(1), planned) * conditions.reach

    readiness = intent * world.rate("intent", 0.041, twin=1.12) * conditions.intent
    visits_by_device = visits[:, :, None] * device_shares(world)
    meaning_to_buy = visits_by_device * readiness[:, :, None] * (0.85, 1.25, 1.0)
    device_cells = grid(days, len(share), len(DEVICES))
    return Traffic(
        spend_cents=spend.astype(np.int64),
        lookers=draws.poisson("lookers", device_cells, visits_by_device - meaning_to_buy),
        shoppers=draws.poisson("shoppers", device_cells, meaning_to_buy),
    )
