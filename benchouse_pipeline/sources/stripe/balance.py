"""Refunds, disputes, the balance that all of them pass through, and its payouts."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.stripe.activity import KINDS, Activity, descriptor, entry_ids
from benchouse_pipeline.sources.stripe.charges import currency_codes
from benchouse_pipeline.sources.stripe.ids import charge_ids, stripe_ids
from benchouse_pipeline.sources.values import synced, text
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.ledger.money import SETTLEMENT_DAYS, payout_time

_REFUND_FAILURES = ("expired_or_canceled_card", "lost_or_stolen_card", "unknown")
# By kind of entry.
_TYPES = ("charge", "refund", "adjustment", "adjustment", "refund_failure", "payout")
_SOURCE_PREFIXES = ("ch", "re", "du", "du", "re", "po")
_DESCRIPTIONS = (
    None,
    "REFUND FOR CHARGE",
    "Chargeback withdrawal",
    "Chargeback reversal",
    "REFUND FAILURE",
    "STRIPE PAYOUT",
)


def refund_rows(landing: Landing, activity: Activity) -> Iterator[Rows]:
    draws, failed = landing.draws, pl.col("failed_at").is_not_null()
    for refunds in landing.chunks(activity.refunds):
        key = refunds["refund_id"]
        yield Rows(
            "refund",
            refunds.select(
                synced(pl.coalesce("failed_at", "refunded_at")),
                id=stripe_ids(draws, "re", key),
                charge_id=charge_ids(draws, refunds["payment_id"]),
                payment_intent_id=stripe_ids(draws, "pi", refunds["checkout_id"]),
                balance_transaction_id=entry_ids(landing, KINDS.index("refund"), key),
                amount="local_amount",
                currency=currency_codes(refunds),
                created="refunded_at",
                metadata=text("{}"),
                reason=text("requested_by_customer"),
                status=labels(("succeeded", "failed"), refunds["failed_at"].is_not_null().cast(pl.Int8)),
                failure_reason=pl.when(failed).then(
                    labels(_REFUND_FAILURES, draws.pick("refund failure", key, (60, 25, 15)))
                ),
                failure_balance_transaction_id=pl.when(failed).then(
                    entry_ids(landing, KINDS.index("refund_failure"), key)
                ),
            ),
        )


def dispute_rows(landing: Landing, activity: Activity) -> Iterator[Rows]:
    disputes, draws = activity.disputes, landing.draws
    contested = (pl.col("status") == "won") | pl.Series(draws.chance("contested", disputes["dispute_id"], 0.6))
    yield Rows(
        "dispute",
        disputes.select(
            synced(pl.coalesce("closed_at", "opened_at")),
            *("reason", "status"),
            id=stripe_ids(draws, "du", disputes["dispute_id"]),
            charge_id=charge_ids(draws, disputes["payment_id"]),
            balance_transaction=entry_ids(landing, KINDS.index("dispute"), disputes["dispute_id"]),
            amount="local_amount",
            currency=currency_codes(disputes),
            created="opened_at",
            evidence_details_due_by=pl.col("opened_at").dt.truncate("1d") + pl.duration(days=15, seconds=-1),
            evidence_details_has_evidence=contested,
            evidence_details_submission_count=contested.cast(pl.Int8),
            evidence_details_past_due=False,
            is_charge_refundable=False,
            livemode=True,
            metadata=text("{}"),
        ),
    )


def _payout_key(paid_at: pl.Expr) -> pl.Expr:
    return paid_at.dt.epoch("d").cast(pl.Int32)


def _sources(landing: Landing, kind: pl.Series, source_id: pl.Series) -> pl.Series:
    sources = charge_ids(landing.draws, source_id)
    for index, prefix in enumerate(_SOURCE_PREFIXES[1:], start=1):
        where = np.flatnonzero(kind == index)
        sources.scatter(where, stripe_ids(landing.draws, prefix, source_id.gather(where)))
    return sources


def balance_rows(landing: Landing, activity: Activity) -> Iterator[Rows]:
    draws, paid_at = landing.draws, payout_time(pl.col("created_at"))
    entries = activity.entries.with_columns(paid_at=pl.when(pl.col("livemode") & (paid_at < landing.end)).then(paid_at))
    payouts = (
        entries.drop_nulls("paid_at")
        .group_by("paid_at")
        .agg(amount=pl.col("net_cents").cast(pl.Int64).sum())
        .sort("paid_at")
    )
    payouts = payouts.with_columns(source_id=_payout_key(pl.col("paid_at")))
    arrival = pl.col("paid_at").dt.truncate("1d") + pl.duration(days=1)
    yield Rows(
        "payout",
        payouts.select(
            synced("paid_at"),
            "amount",
            id=stripe_ids(draws, "po", payouts["source_id"]),
            balance_transaction_id=entry_ids(landing, KINDS.index("payout"), payouts["source_id"]),
            created="paid_at",
            arrival_date=arrival,
            status=pl.when(arrival < landing.end).then(pl.lit("paid")).otherwise(pl.lit("in_transit")),
            destination_bank_account_id=pl.lit(stripe_ids(landing.company.draws, "ba", [0])[0]),
            statement_descriptor=pl.lit(descriptor(landing)),
            automatic=True,
            livemode=True,
            **{name: pl.lit(value) for name, value in _PAYOUT_CONSTANTS.items()},
        ),
    )
    withdrawals = payouts.select(
        *("source_id", "paid_at"),
        kind=pl.lit("payout", dtype=pl.Enum(KINDS)),
        created_at="paid_at",
        amount_cents=-pl.col("amount"),
        net_cents=-pl.col("amount"),
        fee_cents=0,
    )
    for chunk in landing.chunks(
        pl.concat([entries, withdrawals], how="diagonal_relaxed").sort("created_at", "kind", "source_id")
    ):
        kind = chunk["kind"].to_physical()
        available_on = pl.col("created_at").dt.truncate("1d") + pl.duration(
            days=SETTLEMENT_DAYS * (pl.col("kind") != "payout")
        )
        payout_key = chunk.select(_payout_key(pl.col("paid_at")).fill_null(0)).to_series()
        landed = chunk.select(
            synced(pl.coalesce("paid_at", "created_at")),
            id=entry_ids(landing, kind.to_numpy(), chunk["source_id"]),
            source=_sources(landing, kind, chunk["source_id"]),
            payout_id=pl.when(pl.col("paid_at").is_not_null()).then(stripe_ids(draws, "po", payout_key)),
            type=labels(_TYPES, kind),
            reporting_category="kind",
            description=pl.coalesce("description", labels(_DESCRIPTIONS, kind).cast(pl.String)),
            amount="amount_cents",
            fee="fee_cents",
            net="net_cents",
            currency=text("usd"),
            exchange_rate=pl.when(pl.col("usd_rate") != 1).then("usd_rate"),
            created="created_at",
            available_on=available_on,
            status=pl.when(available_on < landing.end).then(pl.lit("available")).otherwise(pl.lit("pending")),
        )
        yield Rows("balance_transaction", landed)
        paid_out = landed.drop_nulls("payout_id").select("_fivetran_synced", "payout_id", balance_transaction_id="id")
        yield Rows("payout_balance_transaction", paid_out)


_PAYOUT_CONSTANTS = {
    "currency": "usd",
    "description": "STRIPE PAYOUT",
    "metadata": "{}",
    "method": "standard",
    "source_type": "card",
    "type": "bank_account",
}
