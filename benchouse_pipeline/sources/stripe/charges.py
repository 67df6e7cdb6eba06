"""Customers, and their attempts to pay. Amounts are in the smallest coin of the buyer's currency."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.stripe.activity import KINDS, Activity, entry_ids
from benchouse_pipeline.sources.stripe.ids import charge_ids, stripe_ids
from benchouse_pipeline.sources.values import HEX, synced, text, tokens
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.company.geography import CURRENCIES
from benchouse_pipeline.universe.ledger.money import DECLINE_CODES
from benchouse_pipeline.universe.ledger.numbering import looked_up

# By decline code.
_FAILURE_CODES = ("card_declined", "card_declined", "expired_card", "incorrect_cvc", "processing_error")
_OUTCOME_REASONS = ("generic_decline", *DECLINE_CODES[1:])
_FAILURE_MESSAGES = (
    "Your card was declined.",
    "Your card has insufficient funds.",
    "Your card has expired.",
    "Your card's security code is incorrect.",
    "An error occurred while processing your card.",
)


def currency_codes(frame: pl.DataFrame) -> pl.Series:
    return labels(map(str.lower, CURRENCIES), frame["currency"].to_physical())


def _payers(landing: Landing, customer_id: pl.Series) -> dict[str, pl.Series]:
    """Each payer's details. A charge that is not from the shop has no customer, and gets NULLs."""
    people = landing.customers.select("email", "first_name", "last_name", "street", "place", "is_fraud")
    person = people[customer_id.fill_null(1) - 1]
    place = looked_up(landing.company.places, person["place"], "city", "country_code", "postcode", "region_code")
    details = person.select(
        "email",
        "is_fraud",
        id=stripe_ids(landing.draws, "cus", customer_id.fill_null(0)),
        name=pl.concat_str("first_name", "last_name", separator=" "),
        line_1="street",
        **dict(zip(("city", "country", "postal_code", "state"), place.values(), strict=True)),
    )
    if customer_id.has_nulls():
        details = details.select(pl.when(customer_id.is_not_null()).then(pl.all()).name.keep())
    return details.to_dict()


def _address(payer: dict[str, pl.Series], prefix: str, line: str = "line_1") -> dict[str, pl.Series]:
    parts = {f"{prefix}address_{part}": payer[part] for part in ("city", "country", "postal_code", "state")}
    return parts | {f"{prefix}address_{line}": payer["line_1"]}


def customer_rows(landing: Landing, activity: Activity) -> Iterator[Rows]:
    firsts = activity.charges.select("customer_id", "attempted_at", "currency").drop_nulls()
    for chunk in landing.chunks(firsts.filter(pl.col("customer_id").is_first_distinct())):
        payer = _payers(landing, chunk["customer_id"])
        yield Rows(
            "customer",
            chunk.select(
                synced("attempted_at"),
                *(payer[name] for name in ("id", "email", "name")),
                created="attempted_at",
                currency=currency_codes(chunk),
                balance=0,
                delinquent=False,
                is_deleted=False,
                livemode=True,
                tax_exempt=text("none"),
                invoice_prefix=tokens(landing.draws, "invoice prefix", chunk["customer_id"], 8, HEX.upper()),
                shipping_name=payer["name"],
                **_address(payer, ""),
                **_address(payer, "shipping_"),
            ),
        )


def _with_shared_columns(landing: Landing, charges: pl.DataFrame) -> pl.DataFrame:
    """What a charge and its payment intent have in common. The shop's checkout writes the order into both."""
    order = landing.shop_orders.select("id", "name")[charges["order_id"].fill_null(1) - 1]
    ordered, draws = pl.col("order_id").is_not_null(), landing.draws
    return charges.with_columns(
        description=pl.when(ordered).then("Order " + order["name"]).otherwise("description"),
        metadata=pl.when(ordered)
        .then(
            pl.concat_str(pl.lit('{"order_id":"'), order["id"], pl.lit('","order_name":"'), order["name"], pl.lit('"}'))
        )
        .otherwise(pl.lit("{}")),
        charge_id=charge_ids(draws, charges["payment_id"]),
        payment_intent_id=stripe_ids(draws, "pi", charges["checkout_id"]),
        payment_method_id=stripe_ids(draws, "pm", charges["payment_id"]),
        amount="local_amount",
        currency=currency_codes(charges),
        decline=pl.col("decline_code").to_physical().cast(pl.Int8).fill_null(-1),
    )


def _charges(landing: Landing, charges: pl.DataFrame, payer: dict[str, pl.Series]) -> pl.DataFrame:
    succeeded, decline = charges["succeeded"].cast(pl.Int8), charges["decline"]
    risk = (
        landing.draws.integers("risk", charges["payment_id"], 0, 45)
        + 32 * payer["is_fraud"].fill_null(False).to_numpy()
    )
    return charges.select(
        synced(pl.coalesce("refunded_at", "attempted_at")),
        *("amount", "currency", "description", "metadata", "livemode", "payment_intent_id", "payment_method_id"),
        id="charge_id",
        created="attempted_at",
        status=labels(("failed", "succeeded"), succeeded),
        paid="succeeded",
        captured="succeeded",
        amount_refunded=pl.col("amount_refunded").fill_null(0),
        refunded=pl.col("amount_refunded").eq_missing(pl.col("amount")),
        balance_transaction_id=pl.when("succeeded").then(
            entry_ids(landing, KINDS.index("charge"), charges["payment_id"])
        ),
        calculated_statement_descriptor="descriptor",
        failure_code=labels([*_FAILURE_CODES, None], decline),
        failure_message=labels([*_FAILURE_MESSAGES, None], decline),
        outcome_reason=labels([*_OUTCOME_REASONS, None], decline),
        outcome_type=labels(("issuer_declined", "authorized"), succeeded),
        outcome_network_status=labels(("declined_by_network", "approved_by_network"), succeeded),
        outcome_seller_message=labels(("The bank declined the payment.", "Payment complete."), succeeded),
        outcome_risk_score=risk,
        outcome_risk_level=labels(("normal", "elevated"), (risk >= 65).astype(np.int8)),
        customer_id=payer["id"],
        receipt_email=payer["email"],
        receipt_url=pl.when("succeeded").then("https://receipts.example/" + pl.col("charge_id")),
        billing_detail_email=payer["email"],
        billing_detail_name=payer["name"],
        shipping_name=payer["name"],
        **_address(payer, "billing_detail_", "line1"),
        **_address(payer, "shipping_"),
    )


def _intents(charges: pl.DataFrame, payer: dict[str, pl.Series]) -> pl.DataFrame:
    """One for each checkout, in the state that its last attempt left it."""
    decline = charges["decline"]
    intents = charges.select(
        synced("attempted_at"),
        *("amount", "currency", "description", "metadata", "livemode"),
        id="payment_intent_id",
        created="first_attempted_at",
        status=labels(("requires_payment_method", "succeeded"), charges["succeeded"].cast(pl.Int8)),
        amount_received=pl.col("amount") * pl.col("succeeded"),
        amount_capturable=0,
        capture_method=text("automatic"),
        confirmation_method=text("automatic"),
        customer_id=payer["id"],
        receipt_email=payer["email"],
        payment_method_id=pl.when("succeeded").then("payment_method_id"),
        last_payment_error_charge_id=pl.when(~pl.col("succeeded")).then("charge_id"),
        last_payment_error_type=pl.when(~pl.col("succeeded")).then(text("card_error")),
        last_payment_error_code=labels([*_FAILURE_CODES, None], decline),
        last_payment_error_decline_code=labels([*_OUTCOME_REASONS, None], decline),
        last_payment_error_message=labels([*_FAILURE_MESSAGES, None], decline),
    )
    return intents.filter(charges["is_last"])


def rows(landing: Landing, activity: Activity) -> Iterator[Rows]:
    refunded = activity.refunds.filter(pl.col("failed_at").is_null()).select(
        "payment_id", "refunded_at", amount_refunded="local_amount"
    )
    charges = activity.charges.join(refunded, on="payment_id", how="left", maintain_order="left").with_columns(
        is_last=pl.col("checkout_id").is_last_distinct(),
        first_attempted_at=pl.col("attempted_at").min().over("checkout_id"),
    )
    for chunk in landing.chunks(charges):
        chunk, payer = _with_shared_columns(landing, chunk), _payers(landing, chunk["customer_id"])
        yield Rows("charge", _charges(landing, chunk, payer))
        yield Rows("payment_intent", _intents(chunk, payer))
