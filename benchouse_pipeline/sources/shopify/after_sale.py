"""Refunds and fulfilments."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.books import REAL
from benchouse_pipeline.sources.landing import Rows
from benchouse_pipeline.sources.shopify.batches import Batch
from benchouse_pipeline.sources.shopify.money import amounts, plus_included
from benchouse_pipeline.sources.shopify.shop import location_ids, shop_id
from benchouse_pipeline.sources.values import synced, text, tokens
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.ledger.numbering import looked_up

# By refund reason, as the ledger orders them.
_NOTES = ("Order cancelled", "Item arrived damaged or faulty", "Customer return", "Apology for late delivery")
_RESTOCK_TYPES = ("cancel", "no_restock", "return", "no_restock")
# By carrier.
_TRACKING_PREFIXES = ("1Z", "94", "77", "JD")
_EVENTS = ("confirmed", "in_transit", "out_for_delivery", "delivered")
_MESSAGES = ("Shipping label created", "Departed facility", "Out for delivery", "Delivered")


def refund_rows(batch: Batch) -> Iterator[Rows]:
    refunds = batch.refunds.with_columns(
        synced("refunded_at"), refund_id=batch.ids("refund", batch.refunds), why=pl.col("reason").to_physical()
    )
    yield Rows(
        "refund",
        refunds.select(
            "_fivetran_synced",
            id="refund_id",
            order_id="id",
            created_at="refunded_at",
            processed_at="refunded_at",
            note=labels(_NOTES, refunds["why"]),
            restock=pl.col("reason").is_in(["cancelled", "return"]),
        ),
    )
    lines = batch.lines.filter(pl.col("refunded_units") > 0, role=REAL).join(
        refunds.select("row", "refund_id", "why", "_fivetran_synced"), on="row", maintain_order="left"
    )
    yield Rows(
        "order_line_refund",
        lines.select(
            *("_fivetran_synced", "refund_id"),
            id=batch.ids("line refund", lines, lines["position"]),
            order_line_id=batch.ids("line", lines, lines["position"]),
            quantity="refunded_units",
            restock_type=labels(_RESTOCK_TYPES, lines["why"]),
            **amounts(
                subtotal=plus_included("refunded_cents", "refunded_tax_cents"), total_tax=pl.col("refunded_tax_cents")
            ),
        ),
    )
    # Money out is negative here.
    parts = (("shipping_cents", pl.col("shipping_tax_cents")), ("goodwill_cents", pl.lit(0, dtype=pl.Int32)))
    adjusted = pl.concat(
        refunds.with_columns(kind=kind, cents=-pl.col(cents), tax=-tax).filter(pl.col("cents") < 0)
        for kind, (cents, tax) in enumerate(parts)
    ).sort("row", "kind")
    yield Rows(
        "order_adjustment",
        adjusted.select(
            *("_fivetran_synced", "refund_id"),
            id=batch.ids("adjustment", adjusted, adjusted["kind"]),
            order_id="id",
            kind=labels(("shipping_refund", "refund_discrepancy"), adjusted["kind"]),
            reason=labels(("Shipping refund", "Refund discrepancy"), adjusted["kind"]),
            **amounts(amount=pl.col("cents"), tax_amount=pl.col("tax")),
        ),
    )


def _events(batch: Batch, parcels: pl.DataFrame) -> pl.DataFrame:
    """A parcel's scans so far. Each repeats the delivery date that the customer was promised."""
    shipped, delivered = pl.col("shipped_at"), pl.col("delivered_at")
    minutes = pl.lit(batch.landing.draws.integers("scan", parcels["id"], 70, 200))
    steps = (shipped, shipped + pl.duration(minutes=minutes), delivered - pl.duration(minutes=2 * minutes), delivered)
    promised = (pl.col("promised_on").cast(pl.Datetime("us")) + pl.duration(hours=18)).dt.replace_time_zone(
        batch.landing.calendar.time_zone
    )
    kept = ("id", "number", "fulfillment_id", "place", "estimated_delivery_at")
    parcels = parcels.with_columns(
        estimated_delivery_at=promised.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    )
    events = pl.concat(parcels.select(*kept, step=step, position=step, happened_at=at) for step, at in enumerate(steps))
    events = batch.landing.distorted("shopify.scans", events)
    return events.filter(pl.col("happened_at") < batch.landing.end).sort("number", "position")


def fulfilment_rows(batch: Batch) -> Iterator[Rows]:
    landing = batch.landing
    parcels = batch.of_order(batch.parcels, "name").with_columns(fulfillment_id=batch.ids("fulfillment", batch.parcels))
    prefix = labels(_TRACKING_PREFIXES, parcels["carrier"].to_physical()).cast(pl.String)
    tracking = prefix + tokens(
        landing.draws, "tracking", parcels["order_id"] + parcels["shift"].dt.total_days() * 2**32, 16, "0123456789"
    )
    updated_at = pl.coalesce("delivered_at", "shipped_at")
    yield Rows(
        "fulfillment",
        parcels.select(
            synced(updated_at),
            id="fulfillment_id",
            order_id="id",
            name=pl.col("name") + ".1",
            created_at="shipped_at",
            updated_at=updated_at,
            location_id=location_ids(landing, parcels["warehouse"]),
            service=text("manual"),
            status=text("success"),
            shipment_status=labels(("in_transit", "delivered"), parcels["delivered_at"].is_not_null().cast(pl.Int8)),
            tracking_company="carrier",
            tracking_number=tracking,
            tracking_numbers='["' + tracking + '"]',
            tracking_urls='["https://tracking.example/' + tracking + '"]',
        ),
    )
    events = _events(batch, parcels)
    arrived = pl.col("step") >= _EVENTS.index("out_for_delivery")
    place = looked_up(landing.company.places, events["place"], "city", "region_code", "country_code", "postcode")
    where = dict(zip(("city", "province", "country", "zip"), place.values(), strict=True))
    yield Rows(
        "fulfillment_event",
        events.select(
            synced("happened_at"),
            *("fulfillment_id", "happened_at", "estimated_delivery_at"),
            _fivetran_deleted=False,
            id=batch.ids("fulfillment event", events, events["position"]),
            order_id="id",
            shop_id=pl.lit(np.int64(shop_id(landing))),
            created_at="happened_at",
            updated_at="happened_at",
            status=labels(_EVENTS, events["step"]),
            message=labels(_MESSAGES, events["step"]),
            **{name: pl.when(arrived).then(value) for name, value in where.items()},
        ),
    )
