"""The records that several sources share, with the ids that those sources know them by.

Traps add their rows before ids are handed out, so no id or ordering tells a real row from a planted one.
"""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from benchouse_pipeline.sources.values import rising_ids
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.company.marketing import META

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

# The `role` of an order that is in the ledger. A planted one has its trap's name.
REAL = "real"


def customers(landing: "Landing") -> pl.DataFrame:
    """The ledger's customers and then the staff, who have accounts too. Row n is `customer_id` n + 1."""
    people, staff = landing.ledger.read("customers"), landing.company.staff
    accounts = staff.select(
        "email",
        customer_id=pl.int_range(pl.len()) + len(people) + 1,
        first_name=pl.col("name").str.split(" ").list.first(),
        last_name=pl.col("name").str.split(" ").list.last(),
        joined_at=landing.midnight(-3) + pl.duration(minutes=pl.int_range(pl.len()) * 47 + 600),
        subscribed=False,
        place=0,
        street=pl.lit(people["street"].dtype.categories[0]),  # type: ignore[attr-defined]
    )
    accounts = accounts.cast({name: people.schema[name] for name in accounts.columns})
    return pl.concat([people, accounts], how="diagonal", rechunk=True).with_columns(
        is_staff=pl.col("customer_id") > len(people)
    )


def orders(landing: "Landing") -> pl.DataFrame:
    """Every order that the shop shows, in order of `number`.

    A planted order is a copy of a real one, `shift` later, and keeps its `order_id`. `account` is which of
    its customer's records it hangs on: 0 for the first, or NULL for none.
    """
    no_text = pl.lit(None, dtype=pl.String)
    real = landing.ledger.read("orders").drop("country", "region", "channel", "platform", "campaign", "units")
    in_app = landing.draws.chance("in app", real["order_id"], 0.12) & (real["device"] == "mobile").to_numpy()
    shown = landing.distorted(
        "books.orders",
        real.with_columns(
            pl.col("gateway", "discount_code").cast(pl.Categorical),
            role=pl.lit(REAL, dtype=pl.Categorical),
            shift=pl.duration(seconds=0),
            has_parcel=True,
            account=pl.lit(0, dtype=pl.Int8),
            test=False,
            deleted=False,
            taxes_included=False,
            source_name=labels(("web", "shop_app"), in_app.astype(np.int8)).cast(pl.Categorical),
            tag=no_text.cast(pl.Categorical),
        ),
    )
    shown = shown.sort("ordered_at", "order_id", pl.col("role").cast(pl.String))
    rank = np.arange(len(shown))
    shown = shown.with_columns(
        id=rising_ids(landing.draws, "order", rank, gap=32768),
        number=rank + 1,
        name="#" + pl.int_range(1001, pl.len() + 1001).cast(pl.String),
        created_at="ordered_at",
        note=no_text,
        source_identifier=no_text,
    )
    return landing.distorted("books.numbered_orders", shown)


def campaigns(landing: "Landing") -> pl.DataFrame:
    """The company's origins, with each paid one's `campaign_id`. Before `renamed_at` it went by `former_name`."""
    origins, draws = landing.company.origins, landing.company.draws
    google, meta = (rising_ids(draws, "campaign", origins["origin"], digits, 10**6) for digits in (11, 17))
    ids = pl.Series(np.where(origins["platform"].eq_missing(META), meta, google))
    listed = origins.with_columns(
        campaign_id=pl.when(pl.col("campaign").is_not_null()).then(ids),
        former_name="campaign",
        renamed_at=landing.midnight(-30),
    )
    return landing.distorted("books.campaigns", listed)


def campaign_name_at(landing: "Landing", origin: pl.Series, at: pl.Series) -> pl.Series:
    """The name that each visit's campaign went by at the time, which is what links and tags record."""
    listed = landing.campaigns
    names = pl.concat([listed["campaign"], listed["former_name"]])
    was_former = (at < listed["renamed_at"].gather(origin)).cast(pl.Int32)
    return names.cast(pl.Enum(names.drop_nulls().unique(maintain_order=True))).gather(was_former * len(listed) + origin)


def variants(landing: "Landing") -> pl.DataFrame:
    """The catalogue with Shopify's ids and the latest prices and costs. Row n is `variant_index` n."""
    listed, draws = landing.company.catalogue.variants, landing.company.draws
    latest = landing.ledger.read("variants").select("price_cents", "unit_cost_cents", "is_retired")
    return listed.with_columns(
        *latest,
        product_id=rising_ids(draws, "product", listed["product_index"], gap=10**6),
        variant_id=rising_ids(draws, "variant", listed["variant_index"], 14, 10**5),
        inventory_item_id=rising_ids(draws, "inventory item", listed["variant_index"], 14, 10**5),
    )
