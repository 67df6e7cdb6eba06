"""What follows an order: delivery, returns, refunds, disputes, and whether the customer comes back."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE, NEVER
from benchouse_pipeline.universe.company.company import CARRIERS
from benchouse_pipeline.universe.company.geography import HOME
from benchouse_pipeline.universe.trade.visits import MAX_VISITS
from benchouse_pipeline.universe.world import World

GOODWILL_CENTS = 1000
# At home, then abroad.
_CARRIER_SHARES = np.array([(36, 36, 28, 0), (22, 0, 23, 55)])


def deliver(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Adds each parcel's carrier and times, which are NEVER where nothing is sent."""
    draws, conditions, calendar = world.draws, world.conditions, world.calendar
    key, day, at, place, ordered, cancelled = arrays(visits, "key", "day", "at", "place", "ordered", "cancelled")
    market, transit_days, promised_days = (
        column[place] for column in arrays(world.company.places, "market", "transit_days", "promised_days")
    )
    carriers = np.arange(len(CARRIERS))
    shares = _CARRIER_SHARES * world.company.draws.lognormal("carrier share", carriers, 0.2)
    carrier = draws.pick("carrier", key, shares, market != HOME)
    handling = world.rate("handling", 0.9, twin=1.25) * draws.lognormal("handling", key, 0.5)
    handling += conditions.handling_delay_days[day] * draws.uniform("backlog", key, 0.6, 1.4)
    pace = world.rate("transit", 1, twin=1.1) * world.company.draws.lognormal("carrier pace", carriers, 0.12)
    transit = transit_days * pace[carrier] * draws.lognormal("transit", key, 0.36)
    transit += conditions.transit_delay_days[day, carrier] * draws.uniform("held up", key, 0.6, 1.4)
    sent = ordered & ~cancelled
    shipped = np.where(sent, at + HOUR + (handling * DAY).astype(np.int64), NEVER)
    delivered = np.where(sent, shipped + (transit * DAY).astype(np.int64), NEVER)
    promised_day = day + promised_days
    return visits.with_columns(
        carrier=carrier.astype(np.int8),
        shipped=shipped,
        delivered=delivered,
        promised_day=promised_day.astype(np.int16),
        late=sent & (calendar.day_of(delivered) > promised_day),
    )


def send_back(world: World, visits: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Adds to each line the units refunded and their value. Cancelling refunds every line."""
    draws = world.draws
    key, visit, product, quantity, price, discount, tax = arrays(
        lines, "key", "visit", "product", "quantity", "price_cents", "discount_cents", "tax_cents"
    )
    day, delivered, cancelled, is_fraud = (
        c[visit] for c in arrays(visits, "day", "delivered", "cancelled", "is_fraud")
    )
    kept_honestly = (delivered < NEVER) & ~is_fraud
    faulty = kept_honestly & draws.chance("faulty", key, world.conditions.faulty[day, product])
    usual = world.company.catalogue.products["return_rate"].to_numpy() * world.rate("returns", 1, twin=1.3)
    returned = kept_honestly & draws.chance("returned", key, np.where(faulty, 0.85, usual[product]))
    units = np.where(cancelled | (returned & draws.chance("all units", key, 0.6)), quantity, returned)
    return lines.with_columns(
        faulty=faulty,
        refund_units=units.astype(np.int16),
        refund_cents=((price.astype(np.int64) * quantity - discount) * units // quantity).astype(np.int32),
        refund_tax_cents=(tax.astype(np.int64) * units // quantity).astype(np.int32),
    )


def settle(world: World, visits: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Adds each order's one refund and its dispute, dated NEVER where there is none."""
    draws, count = world.draws, len(visits)
    key, at, delivered, late, cancelled, by_card, is_fraud, gross, discount = arrays(
        visits,
        "key",
        "at",
        "delivered",
        "late",
        "cancelled",
        "by_card",
        "is_fraud",
        "gross_cents",
        "discount_cents",
    )
    touched = lines.filter((pl.col("refund_units") > 0) | pl.col("faulty"))
    visit, product, is_faulty, refund_cents, refund_tax = arrays(
        touched, "visit", "product", "faulty", "refund_cents", "refund_tax_cents"
    )
    goods, faulty = totals(visit, refund_cents, count), totals(visit, is_faulty, count) > 0
    about = np.full(count, -1, dtype=np.int16)
    np.maximum.at(about, visit, np.where(is_faulty == faulty[visit], product, -1))
    placated = late & ~is_fraud & (goods == 0) & draws.chance("placated", key, 0.5)
    refunded = (goods > 0) | placated
    waited = np.where(
        cancelled,
        at + draws.integers("cancel delay", key, 10 * MINUTE, 5 * HOUR),
        delivered + draws.integers("refund delay", key, 3 * DAY, int(world.rate("return time", 21, twin=0.75) * DAY)),
    )
    risk = np.where(is_fraud, 0.85, world.rate("disputes", 0.004, twin=1.5) + 0.02 * late)
    disputed = by_card & ~refunded & (delivered < NEVER) & draws.chance("disputed", key, risk)
    return visits.with_columns(
        faulty=faulty,
        returned_product=about,
        refunded=np.where(refunded, waited, NEVER),
        refund_cents=goods.astype(np.int32),
        refund_tax_cents=totals(visit, refund_tax, count).astype(np.int32),
        refunds_shipping=refunded & (cancelled | faulty | late),
        goodwill_cents=(np.minimum(GOODWILL_CENTS, gross - discount) * placated).astype(np.int32),
        disputed=np.where(disputed, at + draws.integers("dispute delay", key, 9 * DAY, 30 * DAY), NEVER),
    )


def still_coming(world: World, visits: pl.DataFrame) -> pl.Series:
    """Which visits do happen. A late or faulty order can end a customer's visits, as does a first that fails."""
    key, shopper, number, checked_out, late, faulty = arrays(
        visits, "key", "shopper", "number", "checked_out", "late", "faulty"
    )
    leaves = ((late | faulty) & world.draws.chance("churns", key, 0.5)) | ((number == 0) & ~checked_out)
    last = np.full(len(visits), MAX_VISITS, dtype=np.int8)
    np.minimum.at(last, shopper[leaves], number[leaves])
    return pl.Series(number <= last[shopper])
