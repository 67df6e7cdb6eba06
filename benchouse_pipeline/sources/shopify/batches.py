"""A run of orders together with their lines, payments, refunds and parcels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchouse_pipeline.sources.books import REAL
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.shopify.money import as_shown
from benchouse_pipeline.sources.values import rising_ids
from benchouse_pipeline.universe.columns import totals
from benchouse_pipeline.universe.draws import expand
from benchouse_pipeline.universe.ledger.numbering import looked_up

# Room in an order's run of ids for its lines, transactions or events.
PER_ORDER = 16
_INHERITED = (
    "id",
    "number",
    "role",
    "shift",
    "currency",
    "usd_rate",
    "taxes_included",
    "tax_bp",
    "place",
    "updated_at",
)
_FULFILMENT = pl.Enum(["fulfilled", "restocked"])


@dataclass(frozen=True)
class Batch:
    """Each child frame has `row`, its order's row in `orders`, and `position` among that order's children."""

    landing: Landing
    orders: pl.DataFrame
    lines: pl.DataFrame
    payments: pl.DataFrame
    refunds: pl.DataFrame
    parcels: pl.DataFrame

    def ids(self, name: str, frame: pl.DataFrame, position: pl.Series | int = 0) -> pl.Series:
        """Ids for children of one kind, rising with their order's number."""
        return pl.Series(rising_ids(self.landing.draws, name, frame["number"] * PER_ORDER + position, 14))

    def of_order(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return frame.hstack(self.orders.select(columns)[frame["row"]])


def _children(table: pl.DataFrame, orders: pl.DataFrame, has: pl.Series | bool = True) -> pl.DataFrame:
    """The rows of `table`, which is sorted by order, for each order that `has` them."""
    owners, wanted = table["order_id"].to_numpy(), orders["order_id"].to_numpy()
    first = np.searchsorted(owners, wanted)
    row, position = expand((np.searchsorted(owners, wanted, "right") - first) * np.asarray(has))
    return table[first[row] + position].with_columns(row=row, position=position)


def _spread(children: pl.DataFrame, column: str, size: int) -> pl.Series:
    """A column of children that are at most one to an order, with a row for each order."""
    index = np.full(size, len(children))
    index[children["row"].to_numpy()] = np.arange(len(children))
    return children[column].extend_constant(None, 1).gather(index)


def _parcels(landing: Landing, shipments: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    parcels = _children(shipments, orders, orders["has_parcel"])
    shift = pl.lit(orders["shift"].gather(parcels["row"]))
    delivered = pl.col("delivered_at") + shift
    return parcels.with_columns(
        shipped_at=pl.col("shipped_at") + shift,
        delivered_at=pl.when(delivered < landing.end).then(delivered),
        promised_on=pl.col("promised_on") + pl.duration(days=shift.dt.total_days()),
    ).filter(pl.col("shipped_at") < landing.end)


def _batch(landing: Landing, orders: pl.DataFrame, tables: dict[str, pl.DataFrame]) -> Batch:
    size, is_real = len(orders), orders["role"] == REAL
    refunds = _children(tables["refunds"], orders, is_real)
    parcels = _parcels(landing, tables["shipments"], orders)
    shipped, delivered = (_spread(parcels, column, size) for column in ("shipped_at", "delivered_at"))
    refunded = _spread(refunds, "refunded_at", size)
    orders = orders.with_columns(
        shipped,
        delivered,
        **looked_up(landing.company.places, orders["place"], "tax_bp"),
        refunded_cents=_spread(refunds, "total_cents", size).fill_null(0),
        updated_at=pl.max_horizontal("created_at", "cancelled_at", shipped, delivered, refunded),
        fulfillment_status=pl.when(shipped.is_not_null()).then(pl.lit("fulfilled", dtype=_FULFILMENT))
        .when("is_cancelled").then(pl.lit("restocked", dtype=_FULFILMENT)),
    )  # fmt: skip

    def inheriting(children: pl.DataFrame) -> pl.DataFrame:
        return children.hstack(orders.select(_INHERITED)[children["row"]])

    lines = landing.distorted("shopify.lines", inheriting(_children(tables["order_lines"], orders)))
    lines = lines.with_columns(shown_price=as_shown("price_cents"), shown_discount=as_shown("discount_cents"))
    row, quantity = lines["row"].to_numpy(), lines["quantity"].to_numpy().astype(np.int64)
    orders = orders.with_columns(
        shown_gross=totals(row, lines["shown_price"] * quantity, size),
        shown_discount=totals(row, lines["shown_discount"], size),
        grams=totals(row, landing.variants["grams"].gather(lines["variant_index"]) * quantity, size),
        line_count=np.bincount(row, minlength=size),
    )
    payments = _children(tables["payments"], orders, orders["total_cents"] > 0)
    return Batch(landing, orders, lines, inheriting(payments), inheriting(refunds), inheriting(parcels))


def batches(landing: Landing) -> Iterator[Batch]:
    ledger = landing.ledger
    plans = {
        "order_lines": ledger.scan("order_lines").drop("sku", "product", "category", "vendor", "unit_cost_cents"),
        "payments": ledger.scan("payments")
        .drop_nulls("order_id")
        .select("payment_id", "order_id", "gateway", "succeeded", "decline_code", "amount_cents", "attempted_at"),
        "refunds": ledger.scan("refunds").sort("order_id"),
        "shipments": ledger.scan("shipments"),
    }
    tables = {name: plan.collect().rechunk() for name, plan in plans.items()}
    # Orders are the widest rows of all.
    return (_batch(landing, orders, tables) for orders in landing.orders.iter_slices(max(landing.chunk_rows // 2, 1)))
