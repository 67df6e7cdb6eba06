"""Traps in who Google Analytics counts, and where it says that they came from."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from benchouse_pipeline.sources.ga4.devices import MODELS
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.calendar import HOUR, MINUTE
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.company.marketing import DIRECT, GOOGLE, ORGANIC_SEARCH
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import UNSETTLED_DAYS, Story
from benchouse_pipeline.universe.ledger.web import LANDED, PURCHASED, VIEWED_PRODUCT

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

# The company's own place.
_OFFICE = 0
_SYSTEMS = MODELS["operating_system_version"].to_list()
_RARE_SYSTEMS = ("Windows 7", "Windows 8.1", "Macintosh Intel 10.13", "Macintosh Intel 10.14", "Linux x86_64")
_STAGING_WORDS = ("staging", "stage", "qa", "uat", "dev", "test", "sandbox", "preprod")
_STAGING_ENDINGS = ("", "2", "-shop", "-store", "-theme", "-web")


def from_early_on(company: Company, draws: Draws) -> int:
    """A day soon enough after web analytics began that most of its history comes later."""
    return company.calendar.web_start + draws.integer("start", 3, 28)


def _strangers(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars, name: str) -> pl.DataFrame:
    """Direct first visits by fresh desktop browsers, one for each of a `share` of the real direct ones."""
    draws = landing.draws.child(name)
    direct = sessions.filter("is_real", pl.col("day") >= particulars["start"], origin=DIRECT)
    copies = direct.filter(draws.chance("copied", direct["session_id"], particulars["share"]))
    key, day = arrays(copies, "session_id", "day")
    # Real ids are never negative.
    new_key = -(draws.bits("key", key) >> np.uint64(1)).astype(np.int64)
    first, last = particulars["hours"]
    started = landing.calendar.midnight[day] + draws.integers("start", key, first * HOUR, last * HOUR)
    started = np.minimum(started, landing.calendar.midnight[day + 1] - 5 * MINUTE)
    return copies.with_columns(
        *(pl.Series(column, new_key) for column in ("session_id", "visitor_id")),
        *(pl.Series(column, started) for column in ("started", "first_seen", "ga_session_id")),
        *(pl.lit(DIRECT).alias(column) for column in ("first_origin", "first_credited")),
        ended=started + draws.integers("length", key, 30, 4 * MINUTE),
        order_id=None,
        checkout_id=None,
        is_first_visit=True,
        number=1,
        spent_cents=0,
        device=pl.lit("desktop"),
        browser=pl.lit("Chrome"),
        is_real=False,
    )


def _joined(sessions: pl.DataFrame, planted: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([sessions, planted.cast(sessions.schema)])


def _plan_bots(company: Company, story: Story, draws: Draws) -> Particulars:
    place = draws.integer("place", _OFFICE + 1, len(company.places))
    return {
        "start": from_early_on(company, draws),
        "share": draws.number("share", 0.35, 0.7),
        "hours": (0, 24),
        "place": place,
        "bot_city": company.places["city"][place],
        "bot_os_version": draws.choice("system", _RARE_SYSTEMS),
    }


def _add_bots(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    place, model = particulars["place"], _SYSTEMS.index(particulars["bot_os_version"])
    bots = _strangers(sessions, landing, particulars, "bots").with_columns(
        place=place, model=model, step=LANDED, product=None, is_human=False
    )
    # The few people who match the bots in both ways get a Mac instead, which runs every browser.
    moved = pl.when(place=place, model=model).then(_SYSTEMS.index("Macintosh Intel 10.15")).otherwise("model")
    return _joined(sessions.with_columns(model=moved), bots)


BOT_TRAFFIC = Trap(
    "bot_traffic",
    "ga4",
    "Bots from one city, on one operating system version, add direct sessions that never go past the first page.",
    evidence="""
        select geo.city as bot_city, device.operating_system_version as bot_os_version, count(*) as events
        from ga4.events group by all
        having count(*) >= 200 and bool_and(event_name in ('first_visit', 'session_start', 'page_view'))""",
    plan=_plan_bots,
    parameters=("bot_city", "bot_os_version"),
    edits={"ga4.sessions": _add_bots},
)


def _plan_staging(company: Company, story: Story, draws: Draws) -> Particulars:
    label = draws.choice("word", _STAGING_WORDS) + draws.choice("ending", _STAGING_ENDINGS)
    return {
        "start": company.calendar.web_start,
        "share": draws.number("share", 0.24, 0.4),
        "hours": (8, 19),
        "staging_hostname": f"{label}.{company.domain}",
    }


def _add_testers(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    tests = _strangers(sessions, landing, particulars, "testers")
    key, draws, host = tests["session_id"], landing.draws, pl.lit(particulars["staging_hostname"])
    always_sold = landing.company.catalogue.products.filter(launch_day=0, retire_day=landing.calendar.days)
    systems = np.array([_SYSTEMS.index(name) for name in ("Macintosh Intel 10.15", "Windows 11")])
    tests = tests.with_columns(
        place=_OFFICE,
        model=systems[draws.integers("test system", key, 0, len(systems))],
        step=draws.integers("test step", key, VIEWED_PRODUCT, PURCHASED + 1),
        product=always_sold["product_index"].gather(draws.integers("test product", key, 0, len(always_sold))),
        host=host,
        checkout_host=host,
    )
    return _joined(sessions, tests)


STAGING_HOST = Trap(
    "staging_host",
    "ga4",
    "A test copy of the shop reports to the same property, with sessions and purchases that are not real.",
    evidence="""
        select device.web_info.hostname as staging_hostname, min(geo.city) as only_city, count(*) as events
        from ga4.events group by all having count(*) >= 100 and min(geo.city) = max(geo.city)""",
    plan=_plan_staging,
    parameters=("staging_hostname",),
    edits={"ga4.sessions": _add_testers},
)


def _share_session_ids(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    """A busy shop's ids collide unaided. So that a quiet one's do too, each day's nearest miss is made a hit.

    Only a first visit is moved, and only back, so that it cannot meet another of the same visitor's.
    """
    sessions, own = sessions.sort("started", "session_id"), pl.col("ga_session_id")
    gap = pl.when("is_real", "is_first_visit", pl.col("is_real").shift(), pl.col("day").diff() == 0).then(own.diff())
    nearest = pl.col("gap") == pl.col("gap").min().over("day")
    moved = pl.when(nearest).then(own - pl.col("gap")).otherwise(own)
    return sessions.with_columns(gap=gap).with_columns(ga_session_id=moved).drop("gap")


SHARED_SESSION_IDS = Trap(
    "shared_session_ids",
    "ga4",
    "A session's id is the second at which it began, so different visitors can have the same one.",
    evidence="""
        select coalesce(id.int_value::varchar, id.string_value) as ga_session_id, count(*) as visitors
        from (
            select list_filter(event_params, lambda param: param.key = 'ga_session_id')[1].value as id
            from ga4.events where event_name = 'session_start'
        )
        group by all having count(*) > 1 order by all limit 20""",
    edits={"ga4.sessions": _share_session_ids},
)

FIRST_TOUCH_SOURCE = Trap(
    "first_touch_source",
    "ga4",
    "The traffic_source column tells how a visitor first came, and not where the session came from.",
    evidence="""
        select
            traffic_source.medium as first_medium,
            session_traffic_source_last_click.cross_channel_campaign.medium as session_medium,
            count(*) as sessions
        from ga4.events where event_name = 'session_start' and first_medium <> session_medium group by all""",
)


def _plan_mislabelling(company: Company, story: Story, draws: Draws) -> Particulars:
    return {"start": from_early_on(company, draws), "share": draws.number("share", 0.15, 0.45)}


def _credit_organic(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    """It goes by visitor, so that a first visit and the later record of it agree."""
    struck = pl.lit(pl.Series(landing.draws.chance("mislabelled", sessions["visitor_id"], particulars["share"])))
    google_ads = landing.company.origins.filter(platform=GOOGLE)["origin"].to_list()
    since = landing.calendar.midnight[particulars["start"]]
    return sessions.with_columns(
        pl.when(struck, pl.col(origin).is_in(google_ads), pl.col(time) >= since)
        .then(pl.lit(ORGANIC_SEARCH, dtype=pl.Int8))
        .otherwise(origin)
        .alias(origin)
        for origin, time in (("credited", "started"), ("first_credited", "first_seen"))
    )


PAID_CLICKS_AS_ORGANIC = Trap(
    "paid_clicks_as_organic",
    "ga4",
    "Some Google ad clicks are reported as organic search, though they carry a click id and their campaign.",
    evidence="""
        select collected_traffic_source.manual_medium as medium, count(*) as sessions from ga4.events
        where event_name = 'session_start' and collected_traffic_source.gclid is not null and medium <> 'cpc'
        group by all""",
    plan=_plan_mislabelling,
    edits={"ga4.sessions": _credit_organic},
)


def _plan_consent(company: Company, story: Story, draws: Draws) -> Particulars:
    european = company.places.filter(continent="Europe")["country"].unique(maintain_order=True).to_list()
    return {
        "start": company.calendar.days - draws.integer("days", 9, UNSETTLED_DAYS + 1),
        "share": draws.number("share", 0.45, 0.7),
        "countries": sorted(draws.shuffled("countries", european)[: draws.integer("count", 2, 4)]),
    }


def _refuse_cookies(sessions: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    visitor, day, place = arrays(sessions, "visitor_id", "day", "place")
    asked = landing.company.places["country"].is_in(particulars["countries"]).to_numpy()[place]
    refuses = asked & (day >= particulars["start"]) & landing.draws.chance("refuses", visitor, particulars["share"])
    return sessions.with_columns(has_consent=~refuses)


CONSENT_LOSS = Trap(
    "consent_loss",
    "ga4",
    "Since a recent cookie banner, visitors in some countries who refuse it send events with no visitor or session.",
    evidence="""
        select geo.country, min(event_date) as since, count(*) as events
        from ga4.events where user_pseudo_id is null group by all""",
    plan=_plan_consent,
    edits={"ga4.sessions": _refuse_cookies},
    has_rule=False,
)
