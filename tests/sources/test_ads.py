"""Google and Meta ads, landed once with every trap, in a season that has a paused campaign and an ad refresh."""

from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.company.marketing import GOOGLE, META
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.kind import Incident, Target
from benchouse_pipeline.universe.incidents.marketing import PAUSED_CAMPAIGN
from benchouse_pipeline.universe.incidents.story import InnocentEvent
from tests.support.sources import AS_OF, land

PAUSE_DAY, REFRESH_DAY = 200, 300
PAUSED = {"Brand Terms": 6, "Broad Prospecting": 11}


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    pause = Incident(PAUSED_CAMPAIGN, PAUSE_DAY, Target("both", tuple(PAUSED.values())), 0)
    story = SeasonPlan.draw(1, AS_OF, 0.1).story
    story = replace(story, incidents=(pause,), innocent_events=(InnocentEvent("ad_refresh", REFRESH_DAY),))
    return land(tmp_path_factory.mktemp("ads"), traps="all", sources=("facebook_ads", "google_ads"), story=story)


@pytest.fixture(scope="module")
def query(landed):
    with duckdb.connect(landed.warehouse, read_only=True) as database:
        yield lambda sql, *values: database.execute(sql, values).fetchall()


@pytest.fixture(scope="module")
def landing(landed):
    return landed.plan.landing(landed.ledger)


def test_a_campaign_claims_its_own_orders_and_view_through_ones(landed):
    orders, days = landed.ledger.read("orders"), landed.ledger.read("ad_days")
    real = orders.drop_nulls("campaign").group_by("ordered_on", "origin").agg(pl.len(), pl.col("net_cents").sum())
    after_clicks = days.select(
        "day",
        "origin",
        orders=pl.col("claimed_orders") - pl.col("view_through_orders"),
        cents=pl.col("claimed_cents") - pl.col("view_through_cents"),
    )
    assert sorted(after_clicks.filter(pl.col("orders") > 0).rows()) == sorted(real.rows())
    assert days["claimed_orders"].sum() > len(orders)
    for platform in (GOOGLE, META):
        assert days.filter(platform=platform)["claimed_orders"].sum() < len(orders)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    counts=st.lists(st.integers(0, 3) | st.integers(0, 10**10), min_size=7, max_size=7),
    weights=st.lists(st.just(0.0) | st.floats(0.001, 1000), min_size=1, max_size=6).filter(any),
    key=st.integers(0, 10**12),
)
def test_the_parts_of_a_split_add_up_exactly(counts, weights, key):
    clicks, unclicked, spend, clicked, viewed, clicked_cents, viewed_cents = counts
    whole = {
        "clicks": clicks,
        "impressions": clicks + unclicked + 1,
        "spend_cents": spend,
        "claimed_orders": clicked + viewed,
        "claimed_cents": clicked_cents + viewed_cents,
        "view_through_orders": viewed,
        "view_through_cents": viewed_cents,
    }
    parts = ads.split(Draws.from_seed(1), "part", pl.DataFrame([whole | {"key": key}]), np.array([weights]))
    assert parts.select(*whole).sum().row(0, named=True) == whole
    assert parts.select(*whole).to_numpy().min() >= 0
    assert (parts["clicks"] <= parts["impressions"]).all()
    assert all(weights[part] > 0 for part in parts["part"])


def test_google_ads_add_up_to_their_campaigns_except_performance_max(query):
    figures = """
        customer_id, date, device, ad_network_type, sum(cost_micros), sum(clicks), sum(impressions),
        sum(conversions), sum(round(conversions_value * 100)), sum(view_through_conversions)
    """
    by_ad = query(f"select campaign_id, {figures} from google_ads.ad_stats group by all order by all")
    searches = "select id from google_ads.campaign_history where advertising_channel_type = 'SEARCH'"
    assert by_ad == query(
        f"select id, {figures} from google_ads.campaign_stats where id in ({searches}) group by all order by all"
    )
    assert query(f"select distinct ad_network_type from google_ads.campaign_stats where id not in ({searches})") == [
        ("MIXED",)
    ]


def test_google_clicks_on_each_device_are_its_sessions(query, landed, landing):
    campaign = landing.campaigns.row(PAUSED["Brand Terms"], named=True)
    clicks = query(
        """
        select date, lower(device), sum(clicks) as total from google_ads.campaign_stats
        where id = ? and customer_id = ? group by all having total > 0
        """,
        campaign["campaign_id"],
        ads.own_account_id(landing, GOOGLE, abroad=False),
    )
    sessions = landed.ledger.read("traffic").filter(pl.col("day") <= max(clicks)[0], origin=campaign["origin"])
    assert sorted(clicks) == sorted(sessions.select("day", "device", "sessions").rows())


@pytest.mark.parametrize(
    ("child", "key", "parent", "parent_key"),
    [
        ("google_ads.campaign_stats", "id", "google_ads.campaign_history", "id"),
        ("google_ads.campaign_stats", "customer_id", "google_ads.account_history", "id"),
        ("google_ads.campaign_history", "customer_id", "google_ads.account_history", "id"),
        ("facebook_ads.campaign_history", "account_id", "facebook_ads.account_history", "id"),
        ("facebook_ads.ad_set_history", "campaign_id, account_id", "facebook_ads.campaign_history", "id, account_id"),
        ("facebook_ads.ad_history", "ad_set_id, campaign_id", "facebook_ads.ad_set_history", "id, campaign_id"),
        ("facebook_ads.basic_ad", "ad_id, ad_name", "facebook_ads.ad_history", "id::varchar, name"),
        ("facebook_ads.basic_ad", "account_id", "facebook_ads.account_history", "id"),
        ("facebook_ads.basic_ad_actions", "ad_id, date", "facebook_ads.basic_ad", "ad_id, date"),
        ("facebook_ads.basic_ad_action_values", "ad_id, date", "facebook_ads.basic_ad_actions", "ad_id, date"),
    ],
)
def test_keys_join(query, child, key, parent, parent_key):
    keys = set(query(f"select distinct {key} from {child}"))
    assert keys
    assert keys <= set(query(f"select distinct {parent_key} from {parent}"))


def test_meta_actions_agree_with_the_report(query):
    totals = dict(query("select action_type, sum(value) from facebook_ads.basic_ad_actions group by all"))
    assert [(totals["link_click"],)] == query("select sum(inline_link_clicks) from facebook_ads.basic_ad")
    assert totals["view_content"] > totals["add_to_cart"] > totals["purchase"] == totals["omni_purchase"]
    assert not query("from facebook_ads.basic_ad_actions where value <> ifnull(_7_d_click, 0) + ifnull(_1_d_view, 0)")
    assert not query("from facebook_ads.basic_ad where reach not between 1 and impressions")


@pytest.mark.parametrize(
    ("campaign", "schema", "updated", "running"),
    [
        ("Brand Terms", "google_ads", "updated_at", "ENABLED"),
        ("Broad Prospecting", "facebook_ads", "updated_time", "ACTIVE"),
    ],
)
def test_history_shows_a_pause_and_its_end(query, landing, campaign, schema, updated, running):
    changes = query(
        f"""
        select status, {updated} from {schema}.campaign_history where id = ?
        qualify status <> lag(status) over (order by {updated}) order by {updated}
        """,
        landing.campaigns.filter(campaign=campaign)["campaign_id"].item(),
    )
    assert [status for status, _ in changes] == ["PAUSED", running]
    for (_, at), day in zip(changes, (PAUSE_DAY, PAUSE_DAY + 14), strict=True):
        assert landing.midnight(day) <= at < landing.midnight(day + 1)


def test_a_refresh_gives_each_of_the_companys_ads_a_new_creative(query, landing):
    own = "select distinct id from facebook_ads.ad_history where conversion_domain = ?"
    day = landing.midnight(REFRESH_DAY), landing.midnight(REFRESH_DAY + 1)
    refreshed = query(f"{own} and updated_time between ? and ? order by id", landing.company.domain, *day)
    assert len(refreshed) == 24
    assert refreshed == query(f"{own} order by id", landing.company.domain)
    assert not query("select creative_id from facebook_ads.ad_history group by all having count(*) > 1")


def test_history_gives_a_campaign_the_name_that_links_record(query, landing):
    versions = query(
        """
        select id, updated_at, name from google_ads.campaign_history
        union all select id, updated_time, name from facebook_ads.campaign_history
        """
    )
    known = {row["campaign_id"]: row for row in landing.campaigns.drop_nulls("campaign").iter_rows(named=True)}
    own = [(known[campaign_id], at, name) for campaign_id, at, name in versions if campaign_id in known]
    assert len({name for _, _, name in own}) == len(known) + len(landing.traps["renamed_campaigns"]["renames"])
    for campaign, at, name in own:
        assert name == campaign["former_name" if at < campaign["renamed_at"] else "campaign"]


def test_a_stalled_connector_has_nothing_from_its_last_days(query, landing):
    stall = landing.traps["stalled_ad_connector"]
    tables = {
        GOOGLE: ("google_ads.campaign_stats", "google_ads.campaign_history", "updated_at"),
        META: ("facebook_ads.basic_ad", "facebook_ads.ad_history", "updated_time"),
    }
    for platform, (report, history, updated) in tables.items():
        end = stall["start"] if platform == stall["subject"] else landing.calendar.days
        [(reported, edited)] = query(f"select max(date), (select max({updated}) from {history}) from {report}")
        assert reported == landing.calendar.date(end - 1)
        assert edited < landing.midnight(end)
