"""The events that the shop sends to Klaviyo. Their values are in the shop's currency."""

from datetime import datetime

import polars as pl

from benchouse_pipeline.sources.klaviyo.happenings import Slot, event_key, happenings, row_of, second_of
from benchouse_pipeline.sources.klaviyo.ids import event_ids
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import HEX, tokens
from benchouse_pipeline.universe.company.calendar import MINUTE

_CHECKOUT = ("checkout_id", "customer_id", "total_cents")
# No checkout takes longer than this.
LONGEST_CHECKOUT = 4 * MINUTE


def checkout_seconds(landing: Landing, customer_id: pl.Series) -> pl.Series:
    """How long each customer takes over a checkout."""
    return pl.Series(landing.draws.integers("klaviyo checkout", customer_id, MINUTE, LONGEST_CHECKOUT))


def _between(rows: pl.DataFrame, time: str, start: datetime, stop: datetime) -> pl.DataFrame:
    first, last = rows[time].search_sorted(pl.Series([start, stop]))
    return rows[first:last]


class Shop:
    """Holds the few columns that events need, each table in order of time, and makes a period's events."""

    def __init__(self, landing: Landing, messages: pl.DataFrame) -> None:
        self.landing, self.messages, self.draws = landing, messages, landing.draws.child("klaviyo")
        scan = landing.ledger.scan
        orders = scan("orders").select(*_CHECKOUT, "order_id", "ordered_at", "is_cancelled").collect()
        self.orders = orders.with_columns(landing.shop_orders["id"])
        self.abandoned = scan("abandoned_checkouts").select(*_CHECKOUT, "abandoned_at").collect()
        self.lines = scan("order_lines").select("line_id", "order_id", "gross_cents", "variant_index").collect()
        self.credits = scan("email_orders").select("order_id", "email_id", "name", "touched_at", "by_click").collect()
        self.subscribers = landing.customers.select("customer_id", "joined_at", "subscribed").filter("subscribed")
        refunds = scan("refunds").select("order_id", "refunded_at", refund_cents="total_cents").collect()
        self.refunds = refunds.hstack(self.orders.drop("order_id")[refunds["order_id"] - 1])

    def _credited(self, orders: pl.DataFrame, first: int, last: int) -> pl.DataFrame:
        """`orders`, with the message and the open or click that Klaviyo credits each to."""
        credits = self.credits[slice(*self.credits["order_id"].search_sorted(pl.Series([first, last])))]
        slot = pl.when("by_click").then(Slot.CLICKED).otherwise(Slot.OPENED)
        touch = event_ids(self.draws, credits.select(event_key(pl.col("email_id"), slot)).to_series().to_numpy())
        message = row_of(credits["name"], self.messages)
        message_id = self.messages["message_id"].gather(message)
        attribution = pl.concat_str(
            pl.lit('{"attributed_event_id":"'), touch, pl.lit('","message":"'), message_id, pl.lit('"}')
        )
        credits = credits.select("order_id", "touched_at", message=message, property_attribution=attribution)
        return orders.join(credits, on="order_id", how="left", maintain_order="left")

    def _checkouts(self, rows: pl.DataFrame, ended: str) -> pl.DataFrame:
        started = second_of(ended) - checkout_seconds(self.landing, rows["customer_id"])
        token = tokens(self.draws, "checkout", rows["checkout_id"], 32, HEX)
        if "touched_at" in rows:
            credit = pl.col("message", "property_attribution")
            rows = rows.with_columns(pl.when(second_of("touched_at") < started).then(credit).name.keep())
        cents = pl.col("total_cents")
        return happenings(
            rows, "checkout_id", Slot.CHECKOUT, "Checkout Started", started, cents=cents, property_event_id=token
        )

    def _purchases(self, start: datetime, stop: datetime) -> list[pl.DataFrame]:
        first, last = self.orders["ordered_at"].search_sorted(pl.Series([start, stop])) + 1
        orders = self._credited(self.orders[first - 1 : last - 1], first, last)
        lines = self.lines[slice(*self.lines["order_id"].search_sorted(pl.Series([first, last])))]
        lines = lines.hstack(orders.drop("order_id")[lines["order_id"] - first])
        at, position = second_of("ordered_at"), pl.col("line_id") - pl.col("line_id").min().over("order_id")
        return [
            self._checkouts(orders, "ordered_at"),
            _order_events(orders, Slot.PLACED, "Placed Order", at),
            happenings(
                lines,
                "line_id",
                Slot.PRODUCT,
                "Ordered Product",
                at,
                cents=pl.col("gross_cents"),
                variant=pl.col("variant_index"),
                property_event_id=pl.format("{}:{}", "id", position),
            ),
        ]

    def events(self, start: datetime, stop: datetime) -> list[pl.DataFrame]:
        """Those of the checkouts, sign-ups and refunds that ended in the period. Only full refunds are sent."""
        refunds, refunded = _between(self.refunds, "refunded_at", start, stop), second_of("refunded_at")
        in_full = refunds.filter(pl.col("refund_cents") == pl.col("total_cents"))
        joined = _between(self.subscribers, "joined_at", start, stop)
        return [
            *self._purchases(start, stop),
            self._checkouts(_between(self.abandoned, "abandoned_at", start, stop), "abandoned_at"),
            _order_events(refunds.filter("is_cancelled"), Slot.CANCELLED, "Cancelled Order", refunded),
            _order_events(in_full, Slot.REFUNDED, "Refunded Order", refunded),
            happenings(joined, "customer_id", Slot.SUBSCRIBED, "Subscribed to List", second_of("joined_at")),
        ]


def _order_events(orders: pl.DataFrame, slot: Slot, metric: str, second: pl.Expr) -> pl.DataFrame:
    cents, shopify_id = pl.col("total_cents"), pl.col("id")
    return happenings(orders, "order_id", slot, metric, second, cents=cents, property_event_id=shopify_id)
