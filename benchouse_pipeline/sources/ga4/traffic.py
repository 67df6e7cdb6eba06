"""Where a session came from, in the three places where the export says so."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.books import campaign_name_at
from benchouse_pipeline.sources.ga4.nesting import record
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import BASE62, tokens
from benchouse_pipeline.universe.columns import arrays, labels
from benchouse_pipeline.universe.company.calendar import timestamps
from benchouse_pipeline.universe.company.marketing import DIRECT, EMAIL, GOOGLE, META
from benchouse_pipeline.universe.ledger.numbering import looked_up

_UNNAMED = {"(none)": "(direct)", "organic": "(organic)", "referral": "(referral)", "email": "newsletter"}


def _campaign(landing: Landing, origin: pl.Series, seconds: pl.Series) -> pl.Series:
    """The name in the link, or what Analytics puts in its place."""
    paid = campaign_name_at(landing, origin, timestamps(seconds.to_numpy())).cast(pl.String)
    return paid.fill_null(pl.Series(map(_UNNAMED.get, landing.campaigns["medium"]), dtype=pl.String).gather(origin))


def _click_ids(landing: Landing, sessions: pl.DataFrame, platform: str, prefix: str) -> pl.Series:
    key, origin = arrays(sessions, "session_id", "origin")
    clicked = landing.campaigns["platform"].eq_missing(platform).to_numpy()[origin]
    made = tokens(landing.draws, f"{platform} click", key[clicked], 40, BASE62 + "-_", prefix)
    return made.extend_constant(None, 1).gather(np.where(clicked, clicked.cumsum() - 1, -1))


def with_traffic(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    """Adds what is reported of the session's origin, and the `query` of the link that it came by."""
    listed, origin, credited = landing.campaigns, sessions["origin"], sessions["credited"]
    ids, is_email = listed["campaign_id"].cast(pl.String), pl.col("origin") == EMAIL
    sites = listed["source"].str.replace(r"\..*", "")
    referrers = [
        None if index in (DIRECT, EMAIL) else f"https://www.{site}.example/" for index, site in enumerate(sites)
    ]
    sessions = sessions.with_columns(
        **looked_up(listed, credited, "source", "medium", "channel"),
        campaign=pl.when(is_email).then("email_name").otherwise(_campaign(landing, credited, sessions["started"])),
        campaign_id=labels(ids, credited),
        clicked_campaign=campaign_name_at(landing, origin, timestamps(sessions["started"].to_numpy())),
        clicked_campaign_id=labels(ids, origin),
        first_campaign=_campaign(landing, sessions["first_credited"], sessions["first_seen"]),
        gclid=_click_ids(landing, sessions, GOOGLE, "Cj0KCQjw"),
        fbclid=_click_ids(landing, sessions, META, "IwAR"),
        referrer=labels(referrers, origin),
    )
    spelled = pl.col("campaign").str.replace_many([" ", "&", "|"], ["+", "%26", "%7C"])
    tagged = pl.format("?utm_source={}&utm_medium={}&utm_campaign={}", "source", "medium", spelled)
    return sessions.with_columns(
        query=pl.coalesce(
            pl.format("?gad_source=1&gad_campaignid={}&gclid={}", "clicked_campaign_id", "gclid"),
            pl.format("{}&utm_id={}&fbclid={}", tagged, "campaign_id", "fbclid"),
            pl.when(is_email).then(tagged).otherwise(pl.lit("")),
        )
    )


def traffic_columns(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    first = looked_up(landing.campaigns, sessions["first_credited"], "medium", "source")
    session = {"campaign_id": "campaign_id", "campaign_name": "campaign", "source": "source", "medium": "medium"}
    advertised = ads.campaigns(landing, GOOGLE).join(ads.accounts(landing, GOOGLE), on="account_id")
    accounts = landing.campaigns.select("origin").join(advertised, on="origin", how="left", maintain_order="left")
    google_ads = record(
        customer_id=labels(accounts["account_id"].cast(pl.String), sessions["origin"]),
        account_name=labels(accounts["account"], sessions["origin"]),
        campaign_id="clicked_campaign_id",
        campaign_name="clicked_campaign",
    )
    return sessions.select(
        traffic_source=record(name="first_campaign", **first),
        collected_traffic_source=pl.when(pl.col("origin") != DIRECT).then(
            record(gclid="gclid", **{f"manual_{name}": column for name, column in session.items()})
        ),
        session_traffic_source_last_click=record(
            manual_campaign=record(**session),
            google_ads_campaign=pl.when(pl.col("gclid").is_not_null()).then(google_ads),
            cross_channel_campaign=record(**session, default_channel_group="channel", primary_channel_group="channel"),
        ),
    )
