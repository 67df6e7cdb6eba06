"""Google Ads: accounts, campaigns, and each day's figures by device and network, for campaigns and for ads."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.values import major_units, synced, tokens
from benchouse_pipeline.universe.columns import arrays, labels
from benchouse_pipeline.universe.company.company import DEVICES
from benchouse_pipeline.universe.company.marketing import GOOGLE

_MICROS_PER_CENT = 10_000
_NETWORKS = ("SEARCH", "SEARCH_PARTNERS", "MIXED")
_SEARCH_NETWORKS, _PERFORMANCE_MAX_NETWORKS = (91, 9, 0), (0, 0, 1)
_USUAL_DEVICES = (52, 41, 7)
_AD_GROUPS, _ADS_IN_GROUP = 2, 2
_IS_PERFORMANCE_MAX = pl.col("campaign_type") == "PERFORMANCE_MAX"


def _account_history(landing: Landing) -> pl.DataFrame:
    return ads.accounts(landing, GOOGLE).select(
        synced("created_at"),
        id="account_id",
        descriptive_name="account",
        currency_code="currency",
        time_zone=pl.lit(landing.calendar.time_zone),
        auto_tagging_enabled=True,
        updated_at="created_at",
        _fivetran_active=True,
    )


def _campaign_history(versions: pl.DataFrame) -> pl.DataFrame:
    """The table has no budget, so a version that changed only that looks like the one before."""
    return versions.select(
        "name",
        "updated_at",
        id="campaign_id",
        customer_id="account_id",
        advertising_channel_type="campaign_type",
        advertising_channel_subtype=pl.lit("UNSPECIFIED"),
        start_date=pl.col("created_at").dt.date().cast(pl.String),
        end_date=pl.lit("2037-12-30"),
        serving_status=pl.lit("SERVING"),
        status=pl.when("is_paused").then(pl.lit("PAUSED")).otherwise(pl.lit("ENABLED")),
        tracking_url_template="https://go." + pl.col("domain") + "/click?url={lpurl}&campaign={campaignid}",
        _fivetran_active=pl.col("campaign_id").is_last_distinct(),
    )


def _by_device(landing: Landing, days: pl.DataFrame) -> pl.DataFrame:
    """Clicks on each device are the sessions that the campaign brought on it."""
    traffic = landing.ledger.read("traffic")
    day = (traffic["day"] - landing.calendar.first).dt.total_days().to_numpy()
    # The extra origin stands for campaigns that lead elsewhere.
    elsewhere = len(landing.company.origins)
    sessions = np.zeros((landing.calendar.days, elsewhere + 1, len(DEVICES)))
    sessions[day, traffic["origin"], traffic["device"].to_physical()] = traffic["sessions"]
    seen = sessions[days["day"], days["origin"].fill_null(elsewhere)]
    usual = _USUAL_DEVICES * landing.draws.lognormal("ad devices", ads.part_keys(days, len(DEVICES)), 0.15)
    return ads.split(landing.draws, "device", days, np.where(seen.any(axis=1, keepdims=True), seen, usual))


def _by_network(landing: Landing, rows: pl.DataFrame) -> pl.DataFrame:
    is_mixed = rows.select(_IS_PERFORMANCE_MAX).to_numpy()
    weights = np.where(is_mixed, _PERFORMANCE_MAX_NETWORKS, _SEARCH_NETWORKS)
    varied = weights * landing.draws.lognormal("ad networks", ads.part_keys(rows, len(_NETWORKS)), 0.2)
    return ads.split(landing.draws, "network", rows, varied)


def _figures(rows: pl.DataFrame) -> pl.DataFrame:
    """The columns that both reports have. `conversions` includes the view-through ones."""
    return rows.select(
        "date",
        "clicks",
        "impressions",
        customer_id="account_id",
        device=labels(map(str.upper, DEVICES), rows["device"]),
        ad_network_type=labels(_NETWORKS, rows["network"]),
        cost_micros=pl.col("spend_cents") * _MICROS_PER_CENT,
        conversions="claimed_orders",
        conversions_value=major_units("claimed_cents"),
        view_through_conversions="view_through_orders",
    )


def _campaign_stats(landing: Landing, rows: pl.DataFrame) -> pl.DataFrame:
    key, account = arrays(rows, "key", "account_id")
    return _figures(rows).with_columns(
        rows["_fivetran_synced"],
        id=rows["campaign_id"],
        _fivetran_id=tokens(landing.draws, "campaign stats", key + account, 27) + "=",
    )


def _ad_ids(landing: Landing, listed: pl.DataFrame) -> pl.DataFrame:
    """The ids and resource names of each `ad` of a campaign, as seen from an account."""
    draws = landing.company.draws
    ad, group = (ads.key_of(listed["campaign_id"], part) for part in (listed["ad"], listed["ad"] // _ADS_IN_GROUP))
    keyword = pl.lit(pl.Series(ads.scattered_ids(draws, "keyword", ad, 11)))
    named = listed.with_columns(
        ad_id=ads.scattered_ids(draws, "search ad", ad, 12),
        ad_group_id=pl.Series(ads.scattered_ids(draws, "ad group", group, 12)).cast(pl.String),
    ).with_columns(
        ad_group=pl.format("customers/{}/adGroups/{}", "account_id", "ad_group_id"),
        keyword_ad_group_criterion=pl.format(
            "customers/{}/adGroupCriteria/{}~{}", "account_id", "ad_group_id", keyword
        ),
    )
    return named.cast(
        {text.name: pl.Enum(text.unique(maintain_order=True)) for text in named.select(pl.col(pl.String))}
    )


def _ad_stats(landing: Landing, stats: pl.DataFrame) -> pl.DataFrame:
    """Performance Max has asset groups and no ads, so it is not in this report."""
    searches = stats.filter(~_IS_PERFORMANCE_MAX)
    rows = ads.split(landing.draws, "ad", searches, ads.ad_weights(landing, searches, _AD_GROUPS * _ADS_IN_GROUP))
    which = rows.select("account_id", "campaign_id", "ad")
    ids = which.join(_ad_ids(landing, which.unique(maintain_order=True)), on=which.columns, maintain_order="left")
    return _figures(rows).hstack(ids.drop("account_id", "ad"))


def land(landing: Landing) -> Iterator[Rows]:
    campaigns = ads.campaigns(landing, GOOGLE)
    days = ads.campaign_days(landing, campaigns)
    yield Rows("account_history", _account_history(landing))
    yield Rows("campaign_history", _campaign_history(ads.campaign_versions(landing, campaigns, days)))
    typed = days.join(campaigns.select("campaign_id", "campaign_type"), on="campaign_id", maintain_order="left")
    stats = _by_network(landing, _by_device(landing, typed))
    yield Rows("campaign_stats", _campaign_stats(landing, stats))
    yield Rows("ad_stats", _ad_stats(landing, stats))
