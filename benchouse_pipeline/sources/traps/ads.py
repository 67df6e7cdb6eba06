"""Traps in how the ad platforms report, and in their campaigns' names."""

import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import UNSETTLED_DAYS, Story

COST_IN_MICROS = Trap(
    "cost_in_micros",
    "google_ads",
    "Google Ads reports cost in millionths, but conversion value in whole units.",
    evidence="""
        select sum(cost_micros) / sum(clicks) as cost_per_click from google_ads.campaign_stats
        having cost_per_click > 10000
    """,
)
AD_HISTORY_VERSIONS = Trap(
    "ad_history_versions",
    "facebook_ads",
    "Campaigns and ads have a row for each edit, so a join by id repeats their spend.",
    evidence="""
        select id, count(*) as versions
        from (select id from google_ads.campaign_history union all select id from facebook_ads.campaign_history)
        group by id having versions > 1
    """,
)
CAMPAIGN_WITHOUT_ADS = Trap(
    "campaign_without_ads",
    "google_ads",
    "Performance Max has no rows in the report by ad, so totals built from that report fall short.",
    evidence="select distinct id from google_ads.campaign_stats anti join google_ads.ad_stats on id = campaign_id",
)
REPEATED_PURCHASE_ACTIONS = Trap(
    "repeated_purchase_actions",
    "facebook_ads",
    "Meta lists each purchase under three action types.",
    evidence="""
        select purchases, list(action_type) as action_types
        from (
            select action_type, sum(value) as purchases from facebook_ads.basic_ad_actions
            where action_type like '%purchase%' group by action_type
        )
        group by purchases having count(*) > 1
    """,
)

_FORMER_WORDS = ("Evergreen", "Always On", "Launch", "Core", "Scaling", "Growth", "Phase 1", "Pilot", "Q3 Push", "Main")
_FORMER_FORMS = ("{word} {kind}", "{kind} - {word}", "{word} - {kind} - v2", "{kind} {word} 01")


def _plan_renames(company: Company, story: Story, draws: Draws) -> Particulars:
    """Two or three on each platform, late enough that web analytics saw both names."""
    words, form = draws.shuffled("words", _FORMER_WORDS), draws.choice("form", _FORMER_FORMS)
    earliest, latest = company.calendar.web_start + 45, company.calendar.days - UNSETTLED_DAYS - 7
    renames = []
    for platform in ads.PLATFORMS:
        own = company.origins.filter(platform=platform).select("origin", "campaign_type").rows()
        for origin, kind in draws.shuffled(platform, own)[: draws.integer(f"count on {platform}", 2, 4)]:
            former = form.format(word=words.pop(), kind=kind.replace("_", " ").title())
            day = draws.integer(f"day on {platform}", earliest, latest)
            renames.append({"origin": origin, "former_name": former, "day": day})
    return {"renames": renames}


def _rename(campaigns: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    renames = pl.DataFrame(plan["renames"])
    at = ads.working_hours(landing, "rename", renames["origin"], renames["day"])
    return campaigns.update(renames.select("origin", "former_name", renamed_at=at), on="origin").sort("origin")


RENAMED_CAMPAIGNS = Trap(
    "renamed_campaigns",
    "facebook_ads",
    "Some campaigns were renamed, and earlier orders and sessions carry the former name.",
    evidence="""
        select id, list(distinct name) as names
        from (
            select id, name from google_ads.campaign_history
            union all select id, name from facebook_ads.campaign_history
        )
        group by id having len(names) > 1
    """,
    plan=_plan_renames,
    edits={"books.campaigns": _rename},
)


def _plan_stall(company: Company, story: Story, draws: Draws) -> Particulars:
    missing = draws.integer("days missing", 4, UNSETTLED_DAYS - 2)
    return {"subject": draws.choice("platform", ads.PLATFORMS), "start": company.calendar.days - missing}


def _lose_days(days: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    return days.remove(pl.col("day") >= plan["start"], platform=plan["subject"])


def _lose_edits(versions: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    return versions.remove(pl.col("updated_at") >= landing.midnight(plan["start"]), platform=plan["subject"])


STALLED_AD_CONNECTOR = Trap(
    "stalled_ad_connector",
    "google_ads",
    "One ad platform's connector stopped syncing some days ago, so its spend seems to have stopped.",
    evidence="""
        select platform, last_day
        from (
            select 'Google Ads' as platform, max(date) as last_day from google_ads.campaign_stats
            union all select 'Meta', max(date) from facebook_ads.basic_ad
        )
        qualify last_day < max(last_day) over ()
    """,
    plan=_plan_stall,
    # Edits apply in order of name, so this also cuts the rows that the other ad traps add.
    edits={"ads.days": _lose_days, "ads.versions": _lose_edits},
    has_rule=False,
)
