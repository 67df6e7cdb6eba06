"""Pricing each basket, and whether it becomes an order."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, arrays, portion, totals
from benchouse_pipeline.universe.company.geography import HOME
from benchouse_pipeline.universe.draws import Ints
from benchouse_pipeline.universe.world import World

GIFT_CARD_CENTS = np.array([2500, 5000, 10000])


def with_tax(cents: Array, tax_bp: Array) -> Ints:
    """An amount with its tax in it. Dividing by 1 + rate and rounding gives the amount back exactly."""
    return portion(cents, 10_000 + tax_bp, 10_000)


def _offers_used(world: World, visits: pl.DataFrame) -> Ints:
    """Each visit's index among the offers, or -1."""
    key, day, number = arrays(visits, "key", "day", "number")
    used = np.full(len(key), -1)
    audiences = {"all": True, "first": number == 0, "returning": number > 0}
    eagerness = world.rate("discount use", 1, twin=1.2)
    for index, offer in enumerate(world.conditions.offers):
        open_to = np.flatnonzero((used < 0) & (offer.start <= day) & (day < offer.end) & audiences[offer.audience])
        takes = world.draws.chance(f"uses {offer.code} from {offer.start}", key[open_to], offer.share * eagerness)
        used[open_to[takes]] = index
    return used


def price_baskets(world: World, visits: pl.DataFrame, wanted: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The visits with their totals, and the lines that are bought with theirs."""
    count = len(visits)
    day, place = arrays(visits, "day", "place")
    market, tax_bp, has_vat = (c[place] for c in arrays(world.company.places, "market", "tax_bp", "has_vat"))
    offer = _offers_used(world, visits)
    percent = np.array([*(o.percent for o in world.conditions.offers), 0])[offer]

    lines = wanted.filter(~pl.col("sold_out") & ~pl.col("put_off")).drop("sold_out", "put_off")
    visit, price, quantity = arrays(lines, "visit", "price_cents", "quantity")
    gross = price.astype(np.int64) * quantity
    discount = portion(gross, percent[visit], 100)
    net, rate = gross - discount, tax_bp[visit]
    # VAT is whatever is left of the shelf price, which is rounded for one unit.
    vat = with_tax(price, rate) * quantity - with_tax(discount, rate) - net
    tax = np.where(has_vat[visit], vat, portion(net, rate, 10_000))

    gross_total, discount_total = totals(visit, gross, count), totals(visit, discount, count)
    ships_free = (market == HOME) & (gross_total - discount_total >= world.company.free_shipping_cents)
    shipping = world.conditions.shipping_cents[day, market] * ~ships_free
    missed = np.full(count, -1, dtype=np.int16)
    missed_visit, missed_product = arrays(wanted.filter("sold_out").unique("visit", keep="first"), "visit", "product")
    missed[missed_visit] = missed_product
    priced = visits.with_columns(
        offer=offer.astype(np.int8),
        units=totals(visit, quantity, count).astype(np.int16),
        gross_cents=gross_total.astype(np.int32),
        discount_cents=discount_total.astype(np.int32),
        shipping_cents=shipping.astype(np.int32),
        goods_tax_cents=totals(visit, tax, count).astype(np.int32),
        shipping_tax_cents=portion(shipping, tax_bp, 10_000).astype(np.int32),
        missed_product=missed,
    )
    return priced, lines.with_columns(discount_cents=discount.astype(np.int32), tax_cents=tax.astype(np.int32))


def check_out(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Adds how far each visit got: whether it `checked_out`, its card `declines`, and whether it `ordered`."""
    draws, conditions = world.draws, world.conditions
    key, day, number, device, place, units, is_fraud = arrays(
        visits, "key", "day", "number", "device", "place", "units", "is_fraud"
    )
    market = world.company.places["market"].to_numpy()[place]
    checked_out = (units > 0) & ~draws.chance("deterred", key, conditions.deterred[day, market])
    doubt = world.rate("abandoning", 1, twin=0.8) * np.where(number == 0, 0.36, 0.16) * np.array([1.15, 0.8, 1])[device]
    willing = checked_out & (is_fraud | ~draws.chance("abandons", key, doubt))
    blocked = willing & draws.chance("blocked", key, conditions.checkout_broken[day, device])
    by_card = is_fraud | draws.chance("pays by card", key, world.rate("cards", 0.76, twin=0.88))

    risk = world.rate("declines", 0.06, twin=1.4) * np.where(market == HOME, 1, 1.7) + 0.55 * is_fraud
    outage = draws.chance("card outage", key, conditions.card_declined[day])
    declined = willing & ~blocked & by_card & (outage | draws.chance("declined", key, risk))
    gives_up = declined & draws.chance("gives up", key, np.where(outage, 0.8, 0.3 * ~is_fraud))
    ordered = willing & ~blocked & ~gives_up
    cancelled = ordered & ~is_fraud & draws.chance("cancels", key, world.rate("cancelling", 0.018, twin=1.4))
    buys_card = ordered & ~cancelled & draws.chance("buys gift card", key, world.rate("gift cards", 0.035, twin=1.3))
    gift_card = GIFT_CARD_CENTS[draws.pick("gift card", key, (3, 4, 3))] * buys_card
    return visits.with_columns(
        checked_out=checked_out,
        blocked=blocked,
        by_card=by_card,
        card_outage=declined & outage,
        declines=(declined * (1 + draws.chance("declined again", key, 0.3))).astype(np.int8),
        ordered=ordered,
        cancelled=cancelled,
        gift_card_cents=gift_card.astype(np.int32),
    ).with_columns(
        total_cents=pl.col("gross_cents")
        - pl.col("discount_cents")
        + pl.sum_horizontal("shipping_cents", "goods_tax_cents", "shipping_tax_cents", "gift_card_cents")
    )
