"""Meta ads: the history of accounts, campaigns, ad sets and ads, and each ad's daily figures and actions."""

from collections.abc import Iterator

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.facebook_ads import history, reports
from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.universe.company.marketing import META


def land(landing: Landing) -> Iterator[Rows]:
    campaigns = ads.campaigns(landing, META)
    days = ads.campaign_days(landing, campaigns)
    campaign_versions = ads.campaign_versions(landing, campaigns, days)
    ad_set_versions = history.ad_set_versions(landing, campaigns, campaign_versions)
    ad_versions = history.ad_versions(landing, campaigns)
    yield Rows("account_history", history.account_history(landing))
    yield Rows("campaign_history", history.campaign_history(campaign_versions))
    yield Rows("ad_set_history", history.ad_set_history(ad_set_versions))
    yield Rows("ad_history", history.ad_history(ad_versions))
    rows = reports.ad_days(landing, days, ad_set_versions, ad_versions)
    yield Rows("basic_ad", reports.basic_ad(landing, rows))
    yield Rows("basic_ad_actions", reports.actions(landing, rows))
    yield Rows("basic_ad_action_values", reports.action_values(landing, rows))
