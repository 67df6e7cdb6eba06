"""The items and amounts on shopping events. Amounts are dollars for goods, without tax, shipping or gift cards."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.ga4.nesting import lists, record
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import major_units, text
from benchouse_pipeline.universe.columns import arrays, totals
from benchouse_pipeline.universe.draws import expand
from benchouse_pipeline.universe.ledger.numbering import looked_up

_LOOKS = ("view_item", "add_to_wishlist")
_WITH_CART = ("begin_checkout", "add_shipping_info", "add_payment_info", "purchase")


def _dollars(name: str, amount: pl.Expr) -> dict[str, pl.Expr]:
    return {f"{name}_in_usd": amount, name: amount}


def commerce_columns(landing: Landing, sessions: pl.DataFrame, lines: pl.DataFrame, hits: pl.DataFrame) -> pl.DataFrame:
    """`items`, `ecommerce` and `event_value_in_usd`. Discounts show only on the purchase."""
    action, (session, repeat) = hits["action"], arrays(hits, "session", "repeat")
    first_line, line_count = (column[session] for column in arrays(sessions, "first_line", "line_count"))
    looks, adds, buys = (action.is_in(names).to_numpy() for names in (_LOOKS, ["add_to_cart"], ["purchase"]))
    counts = np.where(action.is_in(_WITH_CART), line_count, looks | adds)
    hit, position = expand(counts)
    variant, units, price, net = arrays(lines[(first_line + repeat * adds)[hit] + position], *lines.columns)
    units, bought = np.where(looks[hit], 1, units), buys[hit]
    cents = np.where(bought, net, price * units)
    named = looked_up(landing.variants, variant, "sku", "product", "vendor", "variant", "category")
    items = pl.DataFrame({"cents": cents, "quantity": units, "bought": bought}).select(
        "quantity",
        **dict(
            zip(("item_id", "item_name", "item_brand", "item_variant", "item_category"), named.values(), strict=True)
        ),
        **_dollars("price", (pl.col("cents") / (pl.col("quantity") * 100)).round(6)),
        **_dollars("item_revenue", pl.when("bought").then(major_units("cents"))),
        coupon=pl.when("bought").then(sessions["coupon"].gather(session[hit])),
        affiliation=text(landing.company.name),
    )
    amounts = sessions.select("shipping_cents", "tax_cents", "transaction_id")[session].with_columns(
        counts=counts, buys=buys, cents=totals(hit, cents, len(hits)), units=totals(hit, units, len(hits))
    )
    has_items, if_bought = pl.when(pl.col("counts") > 0), pl.when("buys")
    return amounts.select(
        items=lists(items, counts),
        event_value_in_usd=has_items.then(major_units("cents")),
        ecommerce=record(
            total_item_quantity=has_items.then("units"),
            unique_items=has_items.then("counts"),
            **_dollars("purchase_revenue", if_bought.then(major_units("cents"))),
            **_dollars("shipping_value", if_bought.then(major_units("shipping_cents"))),
            **_dollars("tax_value", if_bought.then(major_units("tax_cents"))),
            transaction_id=if_bought.then("transaction_id").cast(pl.String),
        ),
    )
