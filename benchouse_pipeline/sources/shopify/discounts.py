"""Discount codes, and their use on orders and lines."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.shopify.batches import Batch
from benchouse_pipeline.sources.shopify.money import presentment
from benchouse_pipeline.sources.values import major_units, rising_ids, synced, text
from benchouse_pipeline.universe.company.marketing import Offer

_UNUSED_WORDS = ("PARTNER", "REFER", "EVENT", "SAMPLE", "TRADE", "LOCAL", "POPUP", "BUNDLE", "FRIEND", "TEAM", "VIP")


def _offers(landing: Landing) -> pl.DataFrame:
    """Each code once, from its first day to its last, with those that were set up and never used."""
    words = landing.company.draws.shuffled("unused codes", _UNUSED_WORDS)
    idle = zip(words, landing.story.innocent_days("new_code"), strict=False)
    offers = landing.story.conditions(landing.company).offers
    offers += [Offer(f"{word}5", 5, 0, day, landing.calendar.days) for word, day in idle]
    listed = pl.DataFrame(offers, strict=False).select("code", "start", "end", once=pl.col("audience") == "first")
    listed = landing.distorted("shopify.offers", listed)
    return listed.group_by("code").agg(pl.min("start"), pl.max("end"), pl.col("once").any()).sort("start", "code")


def code_rows(landing: Landing) -> Iterator[Rows]:
    used = (
        landing.orders.lazy()
        .group_by("discount_code")
        .agg(uses=pl.len(), sales=pl.col("total_cents").cast(pl.Int64).sum())
    )
    used = used.with_columns(code=pl.col("discount_code").cast(pl.String))
    codes = _offers(landing).join(used.collect(), on="code", how="left", maintain_order="left")
    rank, days = np.arange(len(codes)), landing.calendar.days
    codes = codes.with_columns(
        synced(pl.lit(landing.end)),
        id=rising_ids(landing.company.draws, "discount", rank, gap=10**6),
        starts_at=pl.Series([landing.midnight(day) for day in codes["start"]]),
        ends_at=pl.when(pl.col("end") < days).then(pl.Series([landing.midnight(day) for day in codes["end"]])),
        async_usage_count=pl.col("uses").fill_null(0),
    )
    yield Rows(
        "discount_code_basic",
        codes.select(
            *("_fivetran_synced", "id", "starts_at", "ends_at", "async_usage_count"),
            title="code",
            status=pl.when(pl.col("end") < days).then(pl.lit("EXPIRED")).otherwise(pl.lit("ACTIVE")),
            created_at=pl.col("starts_at") - pl.duration(hours=9),
            updated_at=pl.coalesce("ends_at", "starts_at"),
            applies_once_per_customer="once",
            codes_count=1,
            codes_precision=pl.lit("EXACT"),
            customer_selection_all_customers=True,
            total_sales_amount=major_units("sales"),
            total_sales_currency_code=pl.lit("USD"),
            **{f"combines_with_{kind}_discounts": kind == "shipping" for kind in ("order", "product", "shipping")},
        ),
    )
    yield Rows(
        "discount_redeem_code",
        codes.select(
            *("_fivetran_synced", "code", "async_usage_count"),
            id=rising_ids(landing.company.draws, "redeem code", rank, 14, 10**6),
            discount_id="id",
            discount_type=pl.lit("DiscountCodeBasic"),
        ),
    )


def rows(batch: Batch) -> Iterator[Rows]:
    orders = batch.orders.drop_nulls("discount_code")
    used = orders.select(synced("updated_at"), order_id="id", index=1, code="discount_code")
    yield Rows(
        "order_discount_code",
        used.with_columns(amount=major_units(pl.lit(orders["shown_discount"])), type=text("percentage")),
    )
    yield Rows(
        "discount_application",
        used.with_columns(
            type=text("discount_code"),
            value=orders["discount_percent"],
            value_type=text("percentage"),
            allocation_method=text("across"),
            target_selection=text("all"),
            target_type=text("line_item"),
        ),
    )
    lines = batch.lines.filter(pl.col("shown_discount") > 0)
    yield Rows(
        "discount_allocation",
        lines.select(
            synced("updated_at"),
            order_line_id=batch.ids("line", lines, lines["position"]),
            index=1,
            discount_application_index=0,
            amount=major_units("shown_discount"),
            amount_set_shop_money_amount=major_units("shown_discount"),
            amount_set_shop_money_currency_code=text("USD"),
            amount_set_presentment_money_amount=presentment(pl.col("shown_discount")),
            amount_set_presentment_money_currency_code="currency",
        ),
    )
