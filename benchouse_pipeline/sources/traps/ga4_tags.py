"""Traps in how the shop's tags report to Google Analytics."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.sources.traps.ga4_visitors import from_early_on
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws, expand
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS
from benchouse_pipeline.universe.incidents.story import Story

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

_OTHER_NAMES = {
    "view_item": ("view_product", "product_viewed", "viewItem", "ViewContent", "product_view", "item_view"),
    "add_to_cart": ("addToCart", "add_to_bag", "product_added_to_cart", "AddToCart", "cart_add", "add_to_basket"),
    "begin_checkout": ("checkout_started", "beginCheckout", "InitiateCheckout", "start_checkout", "checkout_begin"),
}


def _during_fault(particulars: Particulars) -> pl.Expr:
    return pl.col("day").is_between(particulars["start"], particulars["start"] + WINDOW_DAYS, closed="left")


def _move_session_id(parameters: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    session_id = pl.col("ga_session_id")
    moved = session_id >= landing.calendar.midnight[particulars["start"]]
    return parameters.with_columns(
        pl.when(~moved).then(session_id), pl.when(moved).then(session_id).cast(pl.String).alias("ga_session_id as text")
    )


SESSION_ID_AS_TEXT = Trap(
    "session_id_as_text",
    "ga4",
    "From some date the session id arrives in the parameter's text slot, and its number slot is empty.",
    evidence="""
        select min(event_date) as since, count(*) as sessions from ga4.events
        where event_name = 'session_start'
            and list_filter(event_params, lambda param: param.key = 'ga_session_id')[1].value.string_value is not null
        having count(*) > 0""",
    plan=lambda company, story, draws: {"start": company.calendar.web_start + draws.integer("start", 10, 50)},
    edits={"ga4.parameters": _move_session_id},
)


def _reload_thank_you(hits: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    """The page's view and its purchase, which are neighbours, both fire again a few seconds later."""
    purchase = np.flatnonzero((hits["action"] == "purchase") & (hits["day"] >= particulars["start"]))
    purchase = purchase[landing.draws.chance("reloads", hits["session_id"].gather(purchase), particulars["share"])]
    counts = np.ones(len(hits), dtype=np.int64)
    counts[purchase] = 3
    row, position = expand(counts)
    hits = hits[row - (position == 1)]
    delay = pl.Series(
        landing.draws.integers("reload delay", hits["session_id"], 2 * 10**6, 45 * 10**6) * (position > 0)
    )
    return hits.with_columns(pl.col("at", "loaded") + delay)


# Edits apply in order of name, and this one comes after `purchase_tag_missing`: a lost purchase is not sent twice.
REPEATED_PURCHASE_EVENTS = Trap(
    "repeated_purchase_events",
    "ga4",
    "Reloading the thank-you page sends the purchase again, with the same transaction id.",
    evidence="""
        select ecommerce.transaction_id, count(*) as events from ga4.events where event_name = 'purchase'
        group by all having count(*) > 1 and count(distinct user_pseudo_id) = 1 order by all limit 20""",
    plan=lambda company, story, draws: {
        "start": from_early_on(company, draws),
        "share": draws.number("share", 0.06, 0.15),
    },
    edits={"ga4.hits": _reload_thank_you},
)


def _lose_purchases(hits: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    struck = pl.col(particulars["dimension"]) == particulars["subject"]
    return hits.remove(struck, _during_fault(particulars), action="purchase")


def _plan_lost_purchases(company: Company, story: Story, draws: Draws) -> Particulars:
    subjects = (("device", "mobile"), ("device", "desktop"), ("browser", "Safari"), ("browser", "Chrome"))
    dimension, subject = draws.choice("subject", subjects)
    return {"start": story.quiet_start, "dimension": dimension, "subject": subject}


PURCHASE_TAG_MISSING = Trap(
    "purchase_tag_missing",
    "ga4",
    "For two weeks the purchase tag does not fire on one browser or device, though the thank-you page is still viewed.",
    evidence="""
        select
            device.category as device,
            device.web_info.browser,
            count(*) filter (event_name = 'page_view') as thank_you_views,
            count(*) filter (event_name = 'purchase') as purchases
        from ga4.events
        where event_name in ('page_view', 'purchase')
            and list_filter(event_params, lambda param: param.key = 'page_location')[1].value.string_value
                like '%/thank_you'
        group by all having thank_you_views > purchases""",
    plan=_plan_lost_purchases,
    edits={"ga4.hits": _lose_purchases},
)


def _plan_renaming(company: Company, story: Story, draws: Draws) -> Particulars:
    usual = draws.choice("event", list(_OTHER_NAMES))
    new = draws.choice("name", _OTHER_NAMES[usual])
    return {"start": story.quiet_start, "subject": usual, "event_usual_name": usual, "event_new_name": new}


def _rename_event(hits: pl.DataFrame, landing: "Landing", particulars: Particulars) -> pl.DataFrame:
    renamed = pl.when(_during_fault(particulars), action=particulars["event_usual_name"])
    return hits.with_columns(
        name=renamed.then(pl.lit(particulars["event_new_name"])).otherwise(pl.col("name").cast(pl.String))
    )


RENAMED_EVENT = Trap(
    "renamed_event",
    "ga4",
    "For two weeks one funnel event is sent under another name, so that step seems to vanish.",
    evidence="""
        with days as (select distinct event_name, event_date from ga4.events),
        spans as (
            select event_name, min(event_date) as first_day, max(event_date) as last_day
            from days group by all having count(*) >= 7
        )
        select spans.event_name as event_new_name, event_usual_name, first_day, last_day
        from spans, (values ('view_item'), ('add_to_cart'), ('begin_checkout')) as funnel(event_usual_name)
        where not exists (
            from days where days.event_name = event_usual_name and event_date between first_day and last_day
        )""",
    plan=_plan_renaming,
    parameters=("event_usual_name", "event_new_name"),
    edits={"ga4.hits": _rename_event},
)
