"""Meta's accounts, campaigns, ad sets and ads, with a row for each edit."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import synced
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.company.calendar import DAY, HOUR
from benchouse_pipeline.universe.company.marketing import META
from benchouse_pipeline.universe.draws import expand

_AD_SETS, _ADS_IN_SET = 2, 3
ADS_IN_CAMPAIGN = _AD_SETS * _ADS_IN_SET
_ID_DIGITS = 16
_ROUTINE_CREATIVES = 2
_AUDIENCES = ("Adults 25-44", "Adults 45+", "Viewed Product 30d", "Added to Cart 14d")
_FORMATS = ("Video", "Carousel", "Static")
_ANGLES = ("Bestsellers", "Reviews", "Unboxing", "Founder Story", "Free Shipping", "How It's Made", "Lifestyle")
# Retargeting sets a budget for each ad set. Other campaigns have one budget, which Meta shares out.
_IS_RETARGETING = pl.col("campaign_type") == "RETARGETING"


def account_history(landing: Landing) -> pl.DataFrame:
    listed = ads.accounts(landing, META)
    return listed.select(
        synced("created_at"),
        "currency",
        id="account_id",
        name="account",
        account_status=pl.lit("ACTIVE"),
        business_country_code=pl.lit("US"),
        business_state=pl.lit("DE"),
        created_time="created_at",
        timezone_name=pl.lit(landing.calendar.time_zone),
        timezone_offset_hours_utc=-(landing.calendar.end % DAY) / HOUR,
        min_daily_budget=100,
    )


def campaign_history(versions: pl.DataFrame) -> pl.DataFrame:
    budget = pl.when(~_IS_RETARGETING).then("budget_cents")
    return versions.select(
        synced("updated_at"),
        "account_id",
        "name",
        id="campaign_id",
        updated_time="updated_at",
        created_time="created_at",
        start_time="created_at",
        status=pl.when("is_paused").then(pl.lit("PAUSED")).otherwise(pl.lit("ACTIVE")),
        daily_budget=budget,
        budget_remaining=budget.fill_null(0),
    )


def _children(landing: Landing, campaigns: pl.DataFrame, count: int) -> pl.DataFrame:
    """`count` rows for each campaign, spread evenly over its ad sets."""
    parent, number = expand(np.full(len(campaigns), count))
    rows, ad_set = campaigns[parent], number * _AD_SETS // count
    ad_set_key = ads.key_of(rows["campaign_id"], ad_set)
    return rows.select(
        "origin", "campaign_id", "account_id", "campaign_type", "domain", "created_at",
        number=number,
        ad_set_id=ads.scattered_ids(landing.company.draws, "ad set", ad_set_key, _ID_DIGITS),
        updated_at="created_at",
    )  # fmt: skip


def ad_set_versions(landing: Landing, campaigns: pl.DataFrame, campaign_versions: pl.DataFrame) -> pl.DataFrame:
    """Each is renamed once, when its placements change."""
    made = _children(landing, campaigns, _AD_SETS)
    audience = made.select(pl.col("number") + _AD_SETS * _IS_RETARGETING).to_series()
    made = made.with_columns(name=labels(_AUDIENCES, audience).cast(pl.String))
    ids = made["ad_set_id"]
    day = landing.company.draws.integers("ad set renamed", ids, 30, landing.calendar.days)
    renames = made.select(
        "ad_set_id",
        updated_at=ads.working_hours(landing, "ad set", ids, day),
        name=pl.col("name") + " - All Placements",
    )
    budgets = made.filter(_IS_RETARGETING).select("campaign_id", "ad_set_id").join(campaign_versions, on="campaign_id")
    shares = budgets.select("ad_set_id", "updated_at", budget_cents=pl.col("budget_cents") // _AD_SETS)
    return ads.versions(landing, META, "ad_set_id", made, renames, shares)


def ad_set_history(versions: pl.DataFrame) -> pl.DataFrame:
    return versions.select(
        synced("updated_at"),
        "name",
        "account_id",
        "campaign_id",
        id="ad_set_id",
        updated_time="updated_at",
        start_time="created_at",
        bid_strategy=pl.when(_IS_RETARGETING).then(pl.lit("LOWEST_COST_WITHOUT_CAP")),
        daily_budget="budget_cents",
        budget_remaining=pl.col("budget_cents").fill_null(0),
        status=pl.lit("ACTIVE"),
        optimization_goal=pl.lit("OFFSITE_CONVERSIONS"),
    )


def ad_versions(landing: Landing, campaigns: pl.DataFrame) -> pl.DataFrame:
    """An ad gets a new creative now and then, and all the company's ads get one on the day of a refresh."""
    draws, made = landing.company.draws, _children(landing, campaigns, ADS_IN_CAMPAIGN)
    ids = ads.scattered_ids(draws, "ad", ads.key_of(made["campaign_id"], made["number"]), _ID_DIGITS)
    made = made.with_columns(ad_id=ids)

    def creatives(name: str, day: int | np.ndarray) -> pl.DataFrame:
        return made.with_columns(updated_at=ads.working_hours(landing, name, ids, np.broadcast_to(day, len(ids))))

    routine = (
        creatives(f"creative {turn}", draws.integers(f"creative day {turn}", ids, 30, landing.calendar.days))
        for turn in range(_ROUTINE_CREATIVES)
    )
    refreshes = (creatives("refresh", day).drop_nulls("origin") for day in landing.story.innocent_days("ad_refresh"))
    every = ads.versions(landing, META, "ad_id", made, *routine, *refreshes)
    every = every.with_columns(version=pl.int_range(1, pl.len() + 1).over("ad_id"))
    key = ads.key_of(every["ad_id"], every["version"])
    shape = labels(_FORMATS, every["number"] % _ADS_IN_SET)
    angle = labels(_ANGLES, draws.integers("ad angle", key, 0, len(_ANGLES)))
    return every.with_columns(
        name=pl.format("{} - {} v{}", pl.lit(shape), pl.lit(angle), "version"),
        creative_id=ads.scattered_ids(draws, "creative", key, _ID_DIGITS),
    )


def ad_history(versions: pl.DataFrame) -> pl.DataFrame:
    return versions.select(
        synced("updated_at"), "name", "account_id", "ad_set_id", "campaign_id", "creative_id",
        id="ad_id", updated_time="updated_at", conversion_domain="domain",
    )  # fmt: skip
