"""Customers, orders and what became of them. Amounts are dollar cents without tax, unless named for it."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, labels
from benchouse_pipeline.universe.company.calendar import NEVER
from benchouse_pipeline.universe.company.company import CARRIERS, WAREHOUSES
from benchouse_pipeline.universe.company.people import draw_people
from benchouse_pipeline.universe.ledger.numbering import looked_up, serial, visit_columns
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.trade.support import TICKET_CHANNELS, TOPICS
from benchouse_pipeline.universe.world import World

REFUND_REASONS = ("cancelled", "faulty", "return", "late delivery")
_AMOUNTS = (
    "units",
    "gross_cents",
    "discount_cents",
    "shipping_cents",
    "goods_tax_cents",
    "shipping_tax_cents",
    "gift_card_cents",
    "total_cents",
)


def customers(world: World, trade: Trade, unsubscribed: pl.Series) -> pl.DataFrame:
    """Everyone who reached the checkout, whether or not they ever ordered."""
    known = trade.shoppers.with_columns(unsubscribed=unsubscribed).drop_nulls("customer_id").sort("customer_id")
    key, at, place, left = arrays(known, "key", "at", "place", "unsubscribed")
    places = world.company.places
    return pl.concat(
        [
            known.select(
                "customer_id",
                "place",
                "subscribed",
                "is_fraud",
                **world.calendar.when("joined", at),
                **world.calendar.when("unsubscribed", left),
                **looked_up(places, place, "country", "region"),
            ),
            draw_people(world.draws, key, places["market"].to_numpy()[place]),
        ],
        how="horizontal",
    )


def _checkouts(world: World, visits: pl.DataFrame, event: str) -> pl.DataFrame:
    offers, (at, offer) = world.conditions.offers, arrays(visits, "at", "offer")
    return visits.select(
        "checkout_id",
        "customer_id",
        *_AMOUNTS,
        net_cents=pl.col("gross_cents") - pl.col("discount_cents"),
        tax_cents=pl.col("goods_tax_cents") + pl.col("shipping_tax_cents"),
        discount_code=labels([*(o.code for o in offers), None], offer),
        discount_percent=np.array([*(o.percent for o in offers), 0], dtype=np.int8)[offer],
        **world.calendar.when(event, at),
        **visit_columns(world, visits),
    )


def abandoned_checkouts(world: World, trade: Trade) -> pl.DataFrame:
    return _checkouts(world, trade.visits.filter("checked_out", ordered=False), "abandoned")


def orders(world: World, placed: pl.DataFrame) -> pl.DataFrame:
    cancelled, refunded, by_card = arrays(placed, "cancelled", "refunded", "by_card")
    cancelled_at = world.calendar.at(np.where(cancelled, refunded, NEVER))
    return _checkouts(world, placed, "ordered").with_columns(
        placed["order_id"],
        gateway=labels(("paypal", "stripe"), by_card.astype(np.int8)),
        cancelled_at=cancelled_at,
        is_cancelled=cancelled_at.is_not_null(),
    )


def order_lines(world: World, trade: Trade) -> pl.DataFrame:
    """The goods. A gift card is no line here, only an amount on its order."""
    lines = trade.lines
    order = trade.visits.select("order_id", is_refunded=pl.col("refunded") < world.calendar.end)[lines["visit"]]
    gross = pl.col("price_cents") * pl.col("quantity")
    return lines.hstack(order).select(
        serial("line_id"),
        "order_id",
        "quantity",
        "price_cents",
        "discount_cents",
        "tax_cents",
        "unit_cost_cents",
        variant_index="variant",
        gross_cents=gross,
        net_cents=gross - pl.col("discount_cents"),
        refunded_units=pl.col("refund_units") * pl.col("is_refunded"),
        refunded_cents=pl.col("refund_cents") * pl.col("is_refunded"),
        refunded_tax_cents=pl.col("refund_tax_cents") * pl.col("is_refunded"),
        **looked_up(world.company.catalogue.variants, lines["variant"], "sku", "product", "category", "vendor"),
    )


def refunds(world: World, placed: pl.DataFrame) -> pl.DataFrame:
    """At most one for an order."""
    made = placed.filter(pl.col("refunded") < world.calendar.end).sort("refunded", "key")
    refunded, cancelled, faulty, goods = arrays(made, "refunded", "cancelled", "faulty", "refund_cents")
    shipping = pl.col("refunds_shipping")
    return made.select(
        serial("refund_id"),
        "order_id",
        "goodwill_cents",
        goods_cents="refund_cents",
        goods_tax_cents="refund_tax_cents",
        shipping_cents=pl.col("shipping_cents") * shipping,
        shipping_tax_cents=pl.col("shipping_tax_cents") * shipping,
        reason=labels(REFUND_REASONS, np.select([cancelled, faulty, goods > 0], [0, 1, 2], 3)),
        **world.calendar.when("refunded", refunded),
    ).with_columns(total_cents=pl.sum_horizontal(pl.col("^.*_cents$")))


def shipments(world: World, placed: pl.DataFrame) -> pl.DataFrame:
    """One parcel for each order that has left. It is late if it arrived after its promised day."""
    calendar = world.calendar
    sent = placed.filter(pl.col("shipped") < calendar.end)
    shipped, delivered, carrier, place = arrays(sent, "shipped", "delivered", "carrier", "place")
    longitude = world.company.places["longitude"].to_numpy()[place]
    return sent.select(
        "order_id",
        carrier=labels(CARRIERS, carrier),
        warehouse=labels(WAREHOUSES, ((longitude > -100) & (longitude < 60)).astype(np.int8)),
        promised_on=(pl.lit(calendar.first) + pl.duration(days="promised_day")).cast(pl.Date),
        is_late=pl.when(pl.col("delivered") < calendar.end).then("late"),
        **calendar.when("shipped", shipped),
        **calendar.when("delivered", delivered),
    )


def tickets(world: World, trade: Trade) -> pl.DataFrame:
    """A survey goes out a day after a ticket is solved; `rating` is the customer's last word."""
    calendar, raised = world.calendar, trade.tickets
    created, replied, solved, rated, satisfied = arrays(raised, "created", "replied", "solved", "rated", "satisfied")
    return raised.select(
        serial("ticket_id"),
        *trade.visits.select("customer_id", "order_id")[raised["visit"]],
        topic=labels(TOPICS, raised["topic"]),
        channel=labels(TICKET_CHANNELS, raised["channel"]),
        product=labels([*world.company.catalogue.products["product"], None], raised["product"]),
        agent=labels(world.company.staff["name"], raised["agent"]),
        first_reply_at=calendar.at(replied),
        rated_at=calendar.at(rated),
        rating=labels(("bad", "good", None), np.where(rated < calendar.end, satisfied, 2)),
        **calendar.when("created", created),
        **calendar.when("solved", solved),
    )
