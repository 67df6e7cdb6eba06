"""Stripe's traps."""

from typing import TYPE_CHECKING

import polars as pl

from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.sources.traps.planting import hit, joined, spread
from benchouse_pipeline.sources.values import delays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

# Planted rows take ids from here up, clear of the ledger's.
_TESTS, _INVOICES, _FAILURES = 2**28, 2**29, 2**28


def _strangers(charges: pl.DataFrame, landing: "Landing", name: str, given: Particulars, first_id: int) -> pl.DataFrame:
    """Dollar charges that no order or customer of the shop is behind."""
    chosen = hit(landing, name, given, charges["payment_id"], charges["attempted_at"])
    copies = charges.filter(chosen, pl.col("customer_id").is_not_null(), currency="USD")
    earlier = delays(landing.draws, f"{name} shift", copies["payment_id"], HOUR, DAY)
    return copies.with_columns(
        payment_id=pl.col("payment_id") + first_id,
        checkout_id=pl.col("payment_id") + first_id,
        attempted_at=pl.col("attempted_at") - earlier,
        order_id=None,
        customer_id=None,
    )


def _add_test_charges(charges: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    tests = _strangers(charges, landing, "stripe_test_mode", given, _TESTS).with_columns(livemode=False)
    return pl.concat([charges, tests.cast(charges.schema)])


def _add_invoices(charges: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    invoices = _strangers(charges, landing, "shared_stripe_account", given, _INVOICES)
    amount = (pl.col("amount_cents") * 4 // 5000 + 1) * 5000
    invoices = invoices.with_columns(
        amount_cents=amount,
        local_amount=amount,
        fee_cents=((amount * 29 + 500) // 1000 + 30) * pl.col("succeeded"),
        descriptor=pl.lit(given["other_descriptor"]),
        description=pl.format("Invoice {}", pl.int_range(2041, pl.len() + 2041)),
    )
    return pl.concat([charges, invoices.cast(charges.schema)])


def _add_failed_refunds(refunds: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    retried = hit(landing, "failed_refunds", given, refunds["refund_id"], refunds["refunded_at"])
    first_tries = refunds.filter(retried, pl.col("reason") != "cancelled")
    tried, failed = (
        delays(landing.draws, f"refund {event}", first_tries["refund_id"], *before)
        for event, before in (("tried", (DAY, 3 * DAY)), ("failed", (HOUR, DAY)))
    )
    first_tries = first_tries.with_columns(
        refund_id=pl.col("refund_id") + _FAILURES,
        refunded_at=pl.col("refunded_at") - tried,
        failed_at=pl.col("refunded_at") - failed,
    )
    return pl.concat([refunds, first_tries])


STRIPE_MINOR_UNITS = Trap(
    "stripe_minor_units",
    "stripe",
    "Stripe stores whole cents, while Shopify stores dollars.",
    evidence="""
        select ratio from (
            select median(amount) / (select median(total_price) from shopify."order") as ratio from stripe.charge
        ) where ratio > 50""",
)
CHARGE_ATTEMPTS = Trap(
    "charge_attempts",
    "stripe",
    "Every declined attempt is a charge with its full amount.",
    evidence="select count(*) as charges from stripe.charge where status = 'failed' and amount > 0 having count(*) > 0",
)
CHARGE_CURRENCY = Trap(
    "charge_currency",
    "stripe",
    "A charge is in the buyer's currency, yen without cents, and only its balance entry is in dollars.",
    evidence="""
        select distinct c.currency
        from stripe.charge c join stripe.balance_transaction b on b.id = c.balance_transaction_id
        where c.currency <> b.currency""",
)
PAYOUTS_IN_BALANCE = Trap(
    "payouts_in_balance",
    "stripe",
    "Payouts to the bank share one signed table with sales, refunds and disputes.",
    evidence="select count(*) as payouts from stripe.balance_transaction where type = 'payout' having count(*) > 0",
)
STRIPE_TEST_MODE = Trap(
    "stripe_test_mode",
    "stripe",
    "Sandbox charges sit among the live ones, and their balance entries carry no flag.",
    evidence="select count(*) as charges from stripe.charge where not livemode having count(*) > 0",
    plan=spread(0.025, 0.06),
    edits={"stripe.attempts": _add_test_charges},
)
SHARED_STRIPE_ACCOUNT = Trap(
    "shared_stripe_account",
    "stripe",
    "A sister business collects its invoices through the same Stripe account.",
    evidence="""
        select calculated_statement_descriptor as other_descriptor
        from stripe.charge where livemode group by 1 having count(metadata ->> 'order_id') = 0""",
    plan=spread(
        0.015,
        0.03,
        other_descriptor=joined("KESWICK|MORROW|PELHAM|TALLIS|VERITY|ORMOND", " WHOLESALE| EVENTS| STUDIO| RENTALS"),
    ),
    parameters=("other_descriptor",),
    edits={"stripe.attempts": _add_invoices},
)
FAILED_REFUNDS = Trap(
    "failed_refunds",
    "stripe",
    "Some refunds fail, come back, and are sent again, so they leave the balance twice.",
    evidence="select count(*) as refunds from stripe.refund where status = 'failed' having count(*) > 0",
    plan=spread(0.08, 0.18),
    edits={"stripe.refunds": _add_failed_refunds},
)
