"""Stripe's ids. Each is a function of the ledger's id, so Shopify can quote it."""

import polars as pl
from numpy.typing import ArrayLike

from benchouse_pipeline.sources.values import tokens
from benchouse_pipeline.universe.draws import Draws


def stripe_ids(draws: Draws, prefix: str, keys: ArrayLike) -> pl.Series:
    return tokens(draws, f"stripe {prefix}", keys, 14 if prefix in ("cus", "acct") else 24, prefix=f"{prefix}_")


def charge_ids(draws: Draws, payment_ids: ArrayLike) -> pl.Series:
    return stripe_ids(draws, "ch", payment_ids)
