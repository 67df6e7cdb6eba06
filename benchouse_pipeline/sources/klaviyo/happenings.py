"""The narrow form that events take until they are written."""

from enum import IntEnum

import polars as pl

from benchouse_pipeline.sources.klaviyo.account import METRICS


class Slot(IntEnum):
    """Tells apart the events that come of one email, order, line or customer."""

    RECEIVED, OPENED, OPENED_AGAIN, OPENED_ONCE_MORE, CLICKED, CLICKED_AGAIN, UNSUBSCRIBED = range(7)
    SUBSCRIBED, CHECKOUT, PLACED, PRODUCT, CANCELLED, REFUNDED, PREFETCHED, SCANNED = range(7, 15)


COLUMNS = pl.Schema(
    {
        "key": pl.Int64(),
        "second": pl.Int64(),
        "type": METRICS,
        "customer_id": pl.Int32(),
        "message": pl.Int16(),
        "property_event_id": pl.String(),
        "client": pl.Categorical(),
        "property_machine_open": pl.Boolean(),
        "cents": pl.Int32(),
        "variant": pl.Int16(),
        "property_attribution": pl.String(),
        # When it was loaded for a second time. NULL on its first load.
        "reloaded_at": pl.Datetime("us"),
    }
)


def event_key(source_id: pl.Expr, slot: Slot | pl.Expr) -> pl.Expr:
    return source_id.cast(pl.Int64) * len(Slot) + slot


def happenings(
    rows: pl.DataFrame, source_id: str, slot: Slot, metric: str, second: pl.Expr, **details: pl.Expr | pl.Series
) -> pl.DataFrame:
    """An event for each row whose `second` is not NULL. Columns not in `details` come from `rows`, or are NULL."""
    given = rows.with_columns(
        key=event_key(pl.col(source_id), slot), second=second, type=pl.lit(metric, dtype=METRICS), **details
    )
    given = given.select(name for name in COLUMNS if name in given).drop_nulls("second")
    return given.select(
        (pl.col(name) if name in given else pl.lit(None)).cast(kind).alias(name) for name, kind in COLUMNS.items()
    )


def second_of(time: str) -> pl.Expr:
    return pl.col(time).dt.epoch("s")


def row_of(name: pl.Series, listed: pl.DataFrame) -> pl.Series:
    """Each email's `message`, by its name."""
    return name.cast(pl.Enum(listed["name"])).to_physical()
