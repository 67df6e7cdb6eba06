"""Money as Shopify shows it. Expressions here read a row's `currency`, `usd_rate` and `taxes_included`."""

import polars as pl

from benchouse_pipeline.sources.values import major_units

_YEN = pl.col("currency") == "JPY"


def presentment_hundredths(cents: pl.Expr) -> pl.Expr:
    """Hundredths of the buyer's currency, rounded to its smallest coin."""
    coins = (cents / pl.col("usd_rate") * pl.when(_YEN).then(1).otherwise(100) / 100).round().cast(pl.Int64)
    return coins * pl.when(_YEN).then(100).otherwise(1)


def presentment(cents: pl.Expr) -> pl.Expr:
    return major_units(presentment_hundredths(cents))


def _decimal_text(hundredths: pl.Expr) -> pl.Expr:
    return major_units(hundredths).cast(pl.Decimal(18, 2)).cast(pl.String)


def money_set(cents: pl.Expr) -> pl.Expr:
    return pl.concat_str(
        pl.lit('{"shop_money":{"amount":"'),
        _decimal_text(cents),
        pl.lit('","currency_code":"USD"},"presentment_money":{"amount":"'),
        _decimal_text(presentment_hundredths(cents)),
        pl.lit('","currency_code":"'),
        pl.col("currency"),
        pl.lit('"}}'),
    )


def amounts(**cents: pl.Expr) -> dict[str, pl.Expr]:
    """Each amount in dollars, with its `_set` column beside it."""
    plain = {name: major_units(value) for name, value in cents.items()}
    return plain | {f"{name}_set": money_set(value) for name, value in cents.items()}


def as_shown(cents: str) -> pl.Expr:
    """An amount without tax, as an order that includes taxes shows it."""
    with_tax = (2 * pl.col(cents).cast(pl.Int64) * (10_000 + pl.col("tax_bp")) + 10_000) // 20_000
    return pl.when("taxes_included").then(with_tax).otherwise(pl.col(cents))


def plus_included(cents: str, tax_cents: str) -> pl.Expr:
    return pl.col(cents) + pl.col(tax_cents) * pl.col("taxes_included")
