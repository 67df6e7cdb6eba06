"""What the storefront tells the tag about products, carts and orders."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import rising_ids
from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.draws import Flags, Ints, expand
from benchouse_pipeline.universe.ledger.web import PURCHASED


@dataclass(frozen=True)
class Shop:
    # Row n is the ledger's order n + 1, whose `line_count` lines begin at `first_line`.
    orders: pl.DataFrame
    lines: pl.DataFrame
    # By day and product.
    price_cents: Ints
    # By checkout id.
    tried_to_pay: Flags

    @classmethod
    def read(cls, landing: Landing) -> "Shop":
        scan = landing.ledger.scan
        lines = scan("order_lines").select("order_id", "variant_index", "quantity", "price_cents", "net_cents")
        orders = scan("orders").select("net_cents", "shipping_cents", "tax_cents", "discount_code", "gateway").collect()
        sold = lines.collect().rechunk()
        count = np.bincount(sold["order_id"].to_numpy() - 1, minlength=len(orders))
        tried = np.zeros(len(orders) + landing.ledger.rows("abandoned_checkouts") + 1, dtype=bool)
        tried[scan("payments").select("checkout_id").collect().to_series().to_numpy()] = True
        return cls(
            orders.with_columns(
                landing.shop_orders["id"], line_count=count, first_line=count.cumsum() - count
            ).rechunk(),
            sold.drop("order_id"),
            landing.story.conditions(landing.company).price_cents,
            tried,
        )

    def with_carts(self, landing: Landing, sessions: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The sessions with their carts' totals, and the carts' lines.

        A cart is the order's lines or else one of the product that was viewed. Either way that product comes first.
        """
        order = self.orders[sessions["order_id"].fill_null(1) - 1]
        key, day, started = arrays(sessions, "session_id", "day", "started")
        has_order = sessions["order_id"].is_not_null()
        count = np.where(has_order, order["line_count"], sessions["product"].is_not_null())
        session, position = expand(count)
        product = sessions["product"].fill_null(0).to_numpy()[session]
        first, variants = (c[product] for c in arrays(landing.company.catalogue.products, "first_variant", "variants"))
        price = self.price_cents[day[session], product]
        wished = {
            "variant_index": first + landing.draws.integers("variant viewed", key[session], 0, variants),
            "quantity": 1,
            "price_cents": price,
            "net_cents": price,
        }
        sold, is_sold = self.lines[order["first_line"].to_numpy()[session] + position], has_order.to_numpy()[session]
        lines = pl.DataFrame({name: np.where(is_sold, sold[name], value) for name, value in wished.items()})
        # A purchase that made no order still gets an id, from whatever shop it was made in.
        other_id = rising_ids(landing.draws, "other order", started - landing.calendar.midnight[0], gap=64)
        return sessions.with_columns(
            (order[name] * has_order for name in ("shipping_cents", "tax_cents")),
            line_count=count,
            first_line=count.cumsum() - count,
            net_cents=totals(session, lines["net_cents"], len(sessions)),
            coupon=pl.when(has_order).then(order["discount_code"]),
            by_paypal=has_order & (order["gateway"] == "paypal"),
            tried_to_pay=self.tried_to_pay[sessions["checkout_id"].fill_null(0).to_numpy()],
            transaction_id=pl.when(step=PURCHASED).then(pl.Series(np.where(has_order, order["id"], other_id))),
        ), lines
