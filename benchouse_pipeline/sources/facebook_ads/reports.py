"""Meta's daily report for each ad, and the actions that it credits to the ad."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.facebook_ads.history import ADS_IN_CAMPAIGN
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import major_units, tokens
from benchouse_pipeline.universe.columns import Array, arrays, labels
from benchouse_pipeline.universe.company.calendar import timestamps

# Meta lists each purchase under all of these.
_PURCHASES = ("offsite_conversion.fb_pixel_purchase", "omni_purchase", "purchase")


def ad_days(landing: Landing, days: pl.DataFrame, ad_sets: pl.DataFrame, ad_versions: pl.DataFrame) -> pl.DataFrame:
    """A row for each ad and day, with the names that the ad and its set had at the day's end."""
    rows = ads.split(landing.draws, "number", days, ads.ad_weights(landing, days, ADS_IN_CAMPAIGN))
    ad_names = ad_versions.select("campaign_id", "number", "ad_id", "ad_set_id", at="updated_at", ad_name="name")
    set_names = ad_sets.select("ad_set_id", at="updated_at", adset_name="name")
    return (
        rows.with_columns(at=timestamps(landing.calendar.midnight[rows["day"] + 1]))
        .join_asof(ad_names, on="at", by=["campaign_id", "number"], check_sortedness=False)
        .join_asof(set_names, on="at", by="ad_set_id", check_sortedness=False)
    )


def basic_ad(landing: Landing, rows: pl.DataFrame) -> pl.DataFrame:
    repeats = 1 + 0.25 * landing.draws.lognormal("ad frequency", rows["key"], 0.4)
    reach = np.ceil(rows["impressions"].to_numpy() / repeats).astype(np.int64)
    return rows.select(
        "ad_id", "ad_name", "adset_name", "date", "account_id", "impressions", "_fivetran_synced",
        inline_link_clicks="clicks",
        spend=major_units("spend_cents"),
        reach=reach,
        frequency=(pl.col("impressions") / pl.Series(reach)).round(6),
    )  # fmt: skip


def _listed(landing: Landing, rows: pl.DataFrame, table: str, kinds: Mapping[str, tuple[Array, Array]]) -> pl.DataFrame:
    """A row for each kind of action that an ad had on a day, from each kind's (after a click, after a view)."""
    clicked, viewed = (np.column_stack(side) for side in zip(*kinds.values(), strict=True))
    happened = clicked + viewed > 0
    row, kind = np.nonzero(happened)
    key, account = arrays(rows, "key", "account_id")
    return rows.select("ad_id", "date", "_fivetran_synced")[row].with_columns(
        _fivetran_id=tokens(landing.draws, table, (key + account)[row] * len(kinds) + kind, 27) + "=",
        action_type=labels(kinds, kind),
        index=happened.cumsum(axis=1)[row, kind] - 1,
        value=(clicked + viewed)[row, kind],
        _7_d_click=pl.Series(clicked[row, kind]).replace(0, None),
        _1_d_view=pl.Series(viewed[row, kind]).replace(0, None),
    )


def actions(landing: Landing, rows: pl.DataFrame) -> pl.DataFrame:
    key, clicks, claimed, viewed = arrays(rows, "key", "clicks", "claimed_orders", "view_through_orders")
    draws, bought = landing.draws, (claimed - viewed, viewed)
    carted = (
        bought[0] + draws.poisson("ad carts", key, clicks * 0.04),
        viewed + draws.poisson("ad carts after views", key, viewed * 0.8),
    )
    looked = (carted[0] + (clicks * draws.uniform("ad looks", key, 0.3, 0.5)).astype(np.int64), carted[1] * 2)
    kinds = {"link_click": (clicks, np.zeros_like(clicks)), "view_content": looked, "add_to_cart": carted}
    listed = _listed(landing, rows, "ad actions", kinds | dict.fromkeys(_PURCHASES, bought))
    return listed.with_columns(inline=pl.when(action_type="link_click").then("value"))


def action_values(landing: Landing, rows: pl.DataFrame) -> pl.DataFrame:
    claimed, viewed = arrays(rows, "claimed_cents", "view_through_cents")
    listed = _listed(landing, rows, "ad action values", dict.fromkeys(_PURCHASES, (claimed - viewed, viewed)))
    return listed.drop("_1_d_view").with_columns(major_units("value"), major_units("_7_d_click"))
