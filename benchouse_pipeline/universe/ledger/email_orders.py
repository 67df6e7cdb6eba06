"""The orders that an email platform credits to its emails, whatever really brought the buyer."""

from datetime import timedelta

import polars as pl

WINDOW = timedelta(days=5)


def candidates(orders: pl.DataFrame, emails: pl.DataFrame) -> pl.DataFrame:
    """Each of `orders`, which are in order of time, beside each open or click of `emails` in the window before it."""
    touches = pl.concat(
        emails.select("customer_id", "email_id", "kind", "name", touched_at=at, by_click=by_click)
        for at, by_click in (("opened_at", False), ("clicked_at", True))
    ).drop_nulls("touched_at")
    touched = touches["touched_at"]
    first, last = orders["ordered_at"].search_sorted(
        pl.Series([touched.min(), (touched + WINDOW).max()], dtype=touched.dtype)
    )
    wait = pl.col("ordered_at") - pl.col("touched_at")
    return orders[first:last].join(touches, on="customer_id").filter(wait > timedelta(0), wait < WINDOW)


def email_orders(found: pl.DataFrame) -> pl.DataFrame:
    """The latest open or click takes the credit."""
    return found.sort("order_id", "touched_at", "email_id").unique("order_id", keep="last", maintain_order=True)
