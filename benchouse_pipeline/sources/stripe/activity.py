"""All that passes through the Stripe account, traps included."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.stripe.ids import stripe_ids
from benchouse_pipeline.universe.columns import Array, arrays
from benchouse_pipeline.universe.company.geography import in_minor_units
from benchouse_pipeline.universe.ledger.money import ENTRY_KINDS, balance_entries

# The ledger's kinds of balance entry, and then the two that only Stripe has.
KINDS = (*ENTRY_KINDS, "refund_failure", "payout")


def descriptor(landing: Landing) -> str:
    return landing.company.name.upper()[:22]


def entry_ids(landing: Landing, kind: Array | int, source_id: pl.Series) -> pl.Series:
    return stripe_ids(landing.draws, "txn", source_id.to_numpy().astype(np.int64) * len(KINDS) + kind)


@dataclass(frozen=True)
class Activity:
    charges: pl.DataFrame
    # Each has its charge's `payment_id`, `checkout_id`, `currency` and `usd_rate`, and a `local_amount`.
    refunds: pl.DataFrame
    disputes: pl.DataFrame
    entries: pl.DataFrame


def _against_charges(frame: pl.DataFrame, settled: pl.DataFrame, cents: str) -> pl.DataFrame:
    joined = frame.join(settled, on="order_id", maintain_order="left")
    amount, rate = arrays(joined, cents, "usd_rate")
    return joined.with_columns(local_amount=in_minor_units(amount, rate, joined["currency"].to_physical().to_numpy()))


def read_activity(landing: Landing) -> Activity:
    ledger, calendar = landing.ledger, landing.calendar
    attempts = ledger.scan("payments").filter(gateway="stripe").drop("collected_cents").collect()
    day = (attempts["attempted_on"] - calendar.first).dt.total_days().to_numpy().clip(0)
    charges = landing.distorted(
        "stripe.attempts",
        attempts.with_columns(
            usd_rate=landing.company.usd_rates[calendar.month[day], attempts["currency"].to_physical().to_numpy()],
            livemode=True,
            descriptor=pl.lit(descriptor(landing), dtype=pl.Categorical),
            description=pl.lit(None, dtype=pl.String),
        ),
    ).sort("attempted_at", "payment_id")
    settled = (
        charges.lazy()
        .filter("succeeded")
        .select("order_id", "payment_id", "checkout_id", "currency", "usd_rate")
        .collect()
    )
    refunds = _against_charges(ledger.read("refunds").filter(gateway="stripe"), settled, "gateway_cents")
    refunds = landing.distorted("stripe.refunds", refunds.with_columns(failed_at=pl.lit(None, dtype=pl.Datetime("us"))))
    refunds = refunds.sort("refunded_at", "refund_id")
    disputes = _against_charges(ledger.read("disputes"), settled, "amount_cents")

    kind = pl.Enum(KINDS)
    given_back = refunds.drop_nulls("failed_at").select(
        kind=pl.lit("refund_failure", dtype=kind),
        source_id="refund_id",
        created_at="failed_at",
        amount_cents="gateway_cents",
        fee_cents=0,
        net_cents="gateway_cents",
    )
    entries = balance_entries(calendar, charges, refunds, disputes).with_columns(pl.col("kind").cast(kind))
    about_charge = (
        charges.lazy()
        .filter("succeeded")
        .select("livemode", "usd_rate", "description", kind=pl.lit("charge", dtype=kind), source_id="payment_id")
    )
    entries = (
        pl.concat([entries.select(given_back.columns), given_back], how="vertical_relaxed")
        .join(about_charge.collect(), on=["kind", "source_id"], how="left")
        .with_columns(pl.col("livemode").fill_null(True))
        .sort("created_at", "kind", "source_id")
    )
    return Activity(charges, refunds, disputes, entries)
