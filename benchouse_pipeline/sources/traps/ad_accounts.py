"""Traps in which ad accounts the connectors load, and what those bill in."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources import ads
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.calendar import MONTHS
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.company.geography import CURRENCIES
from benchouse_pipeline.universe.company.marketing import GOOGLE, META
from benchouse_pipeline.universe.draws import Draws, expand
from benchouse_pipeline.universe.incidents.story import Story


def _plan_currency(company: Company, story: Story, draws: Draws) -> Particulars:
    """Only a cent that is always worth less than the dollar's converts back to the same whole cents."""
    finer = [code for code in ("CAD", "AUD") if company.usd_rates[:, CURRENCIES.index(code)].max() < 1]
    return {"platform": draws.choice("platform", ads.PLATFORMS), "currency": draws.choice("currency", finer)}


def _is_second_account(landing: Landing, plan: Particulars) -> pl.Expr:
    return pl.col("account_id") == ads.own_account_id(landing, plan["platform"], abroad=True)


def _set_currency(accounts: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    foreign = pl.when(_is_second_account(landing, plan)).then(pl.lit(plan["currency"]))
    return accounts.with_columns(currency=foreign.otherwise("currency"))


def _convert(days: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    rates = landing.company.usd_rates[landing.calendar.month[days["day"]], CURRENCIES.index(plan["currency"])]
    rate = pl.when(_is_second_account(landing, plan)).then(pl.Series(rates)).otherwise(1)
    return days.with_columns((pl.col(ads.MONEY) / rate).round().cast(pl.Int64))


FOREIGN_AD_CURRENCY = Trap(
    "foreign_ad_currency",
    "google_ads",
    "One ad account reports its spend and conversion value in a foreign currency.",
    evidence="""
        select id, currency_code as currency from google_ads.account_history where currency_code <> 'USD'
        union all select id, currency from facebook_ads.account_history where currency <> 'USD'
    """,
    plan=_plan_currency,
    edits={"ads.accounts": _set_currency, "ads.days": _convert},
)


def _with_account(accounts: pl.DataFrame, plan: Particulars, account_id: int) -> pl.DataFrame:
    added = {key: plan[key] for key in ("platform", "account", "opened_day")}
    return pl.concat([accounts, pl.DataFrame([added | {"account_id": account_id, "currency": "USD"}])], how="diagonal")


def _plan_duplicate(company: Company, story: Story, draws: Draws) -> Particulars:
    platform = draws.choice("platform", ads.PLATFORMS)
    months = draws.integer("first month", 1, 8), draws.integer("end month", MONTHS - 3, MONTHS + 1)
    start, end = np.searchsorted(company.calendar.month, months).tolist()
    label = draws.choice("label", ("Agency", "Reporting", "Managed", "Partner Access", "Media Team", "2"))
    return {
        "platform": platform,
        "duplicate_ad_account_id": ads.account_id(draws, platform, "duplicate"),
        "account": f"{company.name} ({label})",
        "opened_day": start,
        "end": end,
    }


def _load_again(days: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    again = days.filter(
        pl.col("day").is_between(plan["opened_day"], plan["end"], closed="left"),
        account_id=ads.own_account_id(landing, plan["platform"], abroad=False),
    )
    return pl.concat([days, again.with_columns(account_id=pl.lit(plan["duplicate_ad_account_id"], pl.Int64))])


DUPLICATE_AD_CONNECTION = Trap(
    "duplicate_ad_connection",
    "google_ads",
    "For many months, a second connection loaded the main ad account's figures again under another account id.",
    evidence="""
        select distinct stats.customer_id as duplicate_ad_account_id
        from google_ads.campaign_stats as stats anti join google_ads.campaign_history using (id, customer_id)
        union all
        select distinct report.account_id
        from facebook_ads.basic_ad as report
        anti join facebook_ads.ad_history as ads on ads.id = report.ad_id::bigint and ads.account_id = report.account_id
    """,
    plan=_plan_duplicate,
    parameters=("duplicate_ad_account_id",),
    edits={
        "ads.accounts": lambda accounts, _, plan: _with_account(accounts, plan, plan["duplicate_ad_account_id"]),
        "ads.days": _load_again,
    },
)

_SISTER_NAMES = (
    "Marlow Bay",
    "Quillon",
    "Juniper Row",
    "Oakhollow",
    "Bramblewick",
    "Saltmarsh",
    "Pennywell",
    "Verdane",
)
_SISTER_TRADES = ("Coffee", "Pet Supply", "Skincare", "Stationery", "Tea", "Candles", "Toys", "Eyewear")
_SISTER_CAMPAIGNS = {
    GOOGLE: (("Brand Exact", "SEARCH"), ("Generic Search", "SEARCH"), ("Subscription Keywords", "SEARCH")),
    META: (("Cold Audiences", "PROSPECTING"), ("Gift Sets", "PROSPECTING"), ("Site Visitors", "RETARGETING")),
}


def _plan_sister(company: Company, story: Story, draws: Draws) -> Particulars:
    platform = draws.choice("platform", ads.PLATFORMS)
    return {
        "platform": platform,
        "sister_ad_account_id": ads.account_id(draws, platform, "sister"),
        "account": f"{draws.choice('name', _SISTER_NAMES)} {draws.choice('trade', _SISTER_TRADES)}",
        "opened_day": draws.integer("opened", -120, -60),
        # Of the company's own spend on that platform.
        "share": round(draws.number("share", 0.15, 0.35), 3),
    }


def _sister_campaigns(landing: Landing, plan: Particulars) -> pl.DataFrame:
    platform = plan["platform"]
    listed = pl.DataFrame(_SISTER_CAMPAIGNS[platform], schema=["campaign", "campaign_type"], orient="row")
    gaps = landing.company.draws.integers("sister campaign id", np.arange(len(listed)), 10**5, 2 * 10**6)
    return listed.with_columns(
        platform=pl.lit(platform),
        campaign_id=landing.campaigns.filter(platform=platform)["campaign_id"][-1] + gaps.cumsum(),
        account_id=pl.lit(plan["sister_ad_account_id"], pl.Int64),
        former_name="campaign",
        domain=pl.lit(f"{plan['account'].lower().replace(' ', '')}.example"),
    )


def _add_sister_campaigns(campaigns: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    return pl.concat([campaigns, _sister_campaigns(landing, plan)], how="diagonal")


def _add_sister_days(days: pl.DataFrame, landing: Landing, plan: Particulars) -> pl.DataFrame:
    """Sized by the company's totals for the season, so that none of its incidents shows in them."""
    own = landing.ledger.read("ad_days").filter(platform=plan["platform"])
    usual = own.select("spend_cents", "clicks", "impressions", "claimed_orders").sum().row(0, named=True)
    listed, draws = _sister_campaigns(landing, plan), landing.draws.child("sister brand")
    campaign, day = expand(np.full(len(listed), landing.calendar.days))
    rows = listed.select("platform", "campaign_id", "account_id")[campaign].with_columns(day=day)
    key, ids = ads.key_of(rows["campaign_id"], day), arrays(rows, "campaign_id")[0]
    size = draws.lognormal("size", ids, 0.3) * draws.lognormal("month", ids + landing.calendar.month[day], 0.15)
    size *= draws.lognormal("day", key, 0.12) * (1 + day / landing.calendar.days)
    size *= plan["share"] / size.sum()
    clicks = draws.poisson("clicks", key, size * usual["clicks"] * draws.lognormal("click cost", ids, 0.2))
    clicked, viewed = (draws.poisson(way, key, size * usual["claimed_orders"] / 2) for way in ("clicked", "viewed"))
    basket = (draws.number("basket", 3500, 7000) * draws.lognormal("basket", key, 0.2)).astype(np.int64)
    added = rows.with_columns(
        spend_cents=np.ceil(size * usual["spend_cents"]).astype(np.int64),
        clicks=clicks,
        impressions=clicks + np.ceil(size * usual["impressions"]).astype(np.int64),
        claimed_orders=clicked + viewed,
        claimed_cents=(clicked + viewed) * basket,
        view_through_orders=viewed,
        view_through_cents=viewed * basket,
    )
    return pl.concat([days, added], how="diagonal")


SISTER_BRAND_ADS = Trap(
    "sister_brand_ads",
    "facebook_ads",
    "A connector also loads the ad account of a sister brand, whose ads lead to another shop.",
    evidence=r"""
        select account_id as sister_ad_account_id, domain
        from (
            select customer_id as account_id, regexp_extract(tracking_url_template, '//go\.([^/]+)', 1) as domain
            from google_ads.campaign_history
            union select account_id, conversion_domain from facebook_ads.ad_history
        )
        qualify domain <> mode(domain) over ()
    """,
    plan=_plan_sister,
    parameters=("sister_ad_account_id",),
    edits={
        "ads.accounts": lambda accounts, _, plan: _with_account(accounts, plan, plan["sister_ad_account_id"]),
        "ads.campaigns": _add_sister_campaigns,
        "ads.days": _add_sister_days,
    },
)
