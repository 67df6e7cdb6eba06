"""Stripe, which takes the card payments of the shop's custom checkout."""

from collections.abc import Iterator

import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.stripe import balance, charges
from benchouse_pipeline.sources.stripe.activity import read_activity
from benchouse_pipeline.sources.stripe.ids import stripe_ids
from benchouse_pipeline.sources.values import synced


def land(landing: Landing) -> Iterator[Rows]:
    company = landing.company
    account = {
        "id": stripe_ids(company.draws, "acct", [0])[0],
        "created": landing.midnight(-40),
        "type": "standard",
        "business_type": "company",
        "business_profile_name": company.name,
        "business_profile_mcc": company.catalogue.trade.merchant_code,
        "company_name": f"{company.name} Inc.",
        "email": f"finance@{company.domain}",
        "country": "US",
        "company_address_country": "US",
        "default_currency": "usd",
        "is_deleted": False,
    } | dict.fromkeys(("charges_enabled", "payouts_enabled", "details_submitted"), True)
    yield Rows("account", pl.DataFrame([account]).with_columns(synced(pl.lit(landing.end))))
    activity = read_activity(landing)
    yield from charges.customer_rows(landing, activity)
    yield from charges.rows(landing, activity)
    yield from balance.refund_rows(landing, activity)
    yield from balance.dispute_rows(landing, activity)
    yield from balance.balance_rows(landing, activity)
