"""Payments and refunds as Shopify records them, in the buyer's currency."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Rows
from benchouse_pipeline.sources.shopify.batches import Batch
from benchouse_pipeline.sources.shopify.money import presentment
from benchouse_pipeline.sources.stripe.ids import charge_ids
from benchouse_pipeline.sources.values import BASE62, synced, tokens
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.ledger.money import DECLINE_CODES, GATEWAYS

_KIND = pl.Enum(["sale", "authorization", "capture", "refund"])
_GATEWAY = pl.Enum([*GATEWAYS, "bogus"])
_SHARED = ("row", "id", "number", "currency", "usd_rate")
# Where each kind comes in an order's run of ids, after the attempts to pay.
_CAPTURE, _REFUND, _GIFT_CARD_REFUND = 5, 6, 7
_ERROR_CODES = [code if code != "insufficient_funds" else "card_declined" for code in DECLINE_CODES]


def _payments(batch: Batch) -> pl.DataFrame:
    """PayPal authorizes and then captures. The others settle at once."""
    paid = batch.of_order(batch.payments, "test", "ordered_at")
    paid = paid.select(
        *_SHARED,
        *("position", "payment_id", "succeeded", "decline_code", "amount_cents"),
        gateway=pl.when("test").then(pl.lit("bogus", dtype=_GATEWAY)).otherwise(pl.col("gateway").cast(_GATEWAY)),
        at=pl.col("attempted_at") + pl.col("shift"),
    )
    by_paypal = pl.col("gateway") == "paypal"
    first = paid.with_columns(
        kind=pl.when(by_paypal).then(pl.lit("authorization", dtype=_KIND)).otherwise(pl.lit("sale", dtype=_KIND))
    )
    captures = paid.filter(by_paypal).with_columns(
        kind=pl.lit("capture", dtype=_KIND),
        parent="position",
        position=pl.lit(_CAPTURE, dtype=pl.Int64),
        at=pl.col("at") + pl.duration(seconds=3),
    )
    return pl.concat([first, captures], how="diagonal")


def _refunds(batch: Batch, payments: pl.DataFrame) -> pl.DataFrame:
    made = batch.refunds.with_columns(refund_id=batch.ids("refund", batch.refunds), at="refunded_at")
    routes = (
        (pl.col("gateway").cast(_GATEWAY), pl.col("gateway_cents"), _REFUND),
        (pl.lit("gift_card", dtype=_GATEWAY), pl.col("total_cents") - pl.col("gateway_cents"), _GIFT_CARD_REFUND),
    )
    refunds = pl.concat(
        made.select(*_SHARED, "refund_id", "at", gateway=gateway, amount_cents=cents, position=position)
        for gateway, cents, position in routes
    ).filter(pl.col("amount_cents") > 0)
    settled = payments.filter("succeeded", pl.col("kind") != "authorization").select(
        "row", "gateway", "payment_id", parent="position"
    )
    return refunds.join(settled, on=["row", "gateway"]).with_columns(kind=pl.lit("refund", dtype=_KIND), succeeded=True)


def rows(batch: Batch) -> Iterator[Rows]:
    draws, payments = batch.landing.draws, _payments(batch)
    moves = pl.concat([payments, _refunds(batch, payments)], how="diagonal_relaxed").sort("row", "position")
    moves = batch.of_order(moves, "test", "customer_id", "source_name")
    by_card, customer = pl.col("gateway") == "stripe", moves["customer_id"]
    brand = draws.pick("card brand", customer, (55, 30, 11, 4))
    decline = moves["decline_code"].to_physical().cast(pl.Int8).fill_null(-1).to_numpy()
    paypal_code = tokens(draws, "paypal", moves["payment_id"], 17, BASE62[:36].upper())
    yield Rows(
        "transaction",
        moves.select(
            synced("at"),
            *("refund_id", "kind", "gateway", "currency", "test", "source_name"),
            id=batch.ids("transaction", moves, moves["position"]),
            order_id="id",
            parent_id=pl.when(pl.col("parent").is_not_null()).then(
                batch.ids("transaction", moves, moves["parent"].fill_null(0))
            ),
            amount=presentment(pl.col("amount_cents")),
            created_at="at",
            processed_at="at",
            status=labels(("failure", "success"), moves["succeeded"].cast(pl.Int8)),
            message=labels(("Your card was declined.", "Transaction approved"), moves["succeeded"].cast(pl.Int8)),
            error_code=labels([*_ERROR_CODES, None], decline),
            authorization=pl.when(by_card)
            .then(charge_ids(draws, moves["payment_id"]))
            .when(gateway="paypal")
            .then(paypal_code),
            payment_credit_card_company=pl.when(by_card).then(
                labels(("Visa", "Mastercard", "American Express", "Discover"), brand)
            ),
            payment_credit_card_bin=pl.when(by_card).then(labels(("424242", "555555", "378282", "601111"), brand)),
            payment_credit_card_number=pl.when(by_card).then(
                tokens(draws, "card", customer, 4, "0123456789", "XXXX XXXX XXXX ")
            ),
            payment_avs_result_code=pl.when(by_card).then(
                labels(("Y", "Z", "N"), draws.pick("address match", customer, (92, 6, 2)))
            ),
            payment_cvv_result_code=pl.when(by_card).then(
                labels(("M", "N"), (decline == DECLINE_CODES.index("incorrect_cvc")).astype(np.int8))
            ),
        ),
    )
