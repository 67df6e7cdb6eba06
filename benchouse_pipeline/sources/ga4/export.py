"""Sessions as rows of the export."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.ga4.commerce import commerce_columns
from benchouse_pipeline.sources.ga4.devices import MODELS, browser_versions
from benchouse_pipeline.sources.ga4.hits import ENTRANCE, THANK_YOU, draw_hits, first_hit
from benchouse_pipeline.sources.ga4.nesting import key_values, lists, record
from benchouse_pipeline.sources.ga4.pages import hit_pages, with_entrances
from benchouse_pipeline.sources.ga4.shop import Shop
from benchouse_pipeline.sources.ga4.traffic import traffic_columns, with_traffic
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import major_units, text
from benchouse_pipeline.universe.columns import arrays, labels
from benchouse_pipeline.universe.company.marketing import DIRECT
from benchouse_pipeline.universe.ledger.numbering import looked_up

_ENGAGED_AFTER_MICROS = 10_000_000


def _visitor_columns(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    """The columns that are the same on all of a session's events."""
    visitor, day, place, model, first_seen = arrays(sessions, "visitor_id", "day", "place", "model", "first_seen")
    places, with_consent = landing.company.places, pl.when("has_consent")
    cookie = pl.Series(landing.draws.integers("client id", visitor, 10**8, 10**10))
    consent = labels(("No", "Yes"), sessions["has_consent"].cast(pl.Int8))
    return sessions.select(
        event_date=labels(landing.calendar.dates.dt.strftime("%Y%m%d"), day),
        user_pseudo_id=with_consent.then(pl.format("{}.{}", cookie, "first_seen")),
        user_first_touch_timestamp=with_consent.then(pl.Series(first_hit(landing, visitor, first_seen))),
        privacy_info=pl.struct(analytics_storage=consent, ads_storage=consent, uses_transient_token=text("No")),
        geo=record(
            **looked_up(places, place, "city", "country", "continent", "region", "sub_continent"),
            metro=text("(not set)"),
        ),
        **looked_up(MODELS, model, *MODELS.drop("weights").columns),
        language=labels(places["locale"].str.to_lowercase().str.replace("_", "-"), place),
        browser="browser",
        browser_version=browser_versions(landing, visitor, sessions["browser"].to_physical().to_numpy(), day),
    )


def _with_batches(sessions: pl.DataFrame, hits: pl.DataFrame) -> pl.DataFrame:
    """Events that fire at once are sent as one batch. Batches are counted within their page."""
    session, at, loaded = arrays(hits, "session", "at", "loaded")
    row, opens = np.arange(len(hits)), np.diff(session, prepend=-1) != 0
    gap = np.diff(at, prepend=0) * ~opens
    new_batch, new_page = opens | (gap != 0), opens | (np.diff(loaded, prepend=0) != 0)
    batch = new_batch.cumsum()
    return hits.with_columns(
        batch_event_index=row - np.maximum.accumulate(row * new_batch) + 1,
        batch_ordering_id=batch - np.maximum.accumulate(batch * new_page) + 1,
        batch_page_id=loaded // 1000,
        gap_millis=gap // 1000,
        is_engaged=at - sessions["started"].to_numpy()[session] * 10**6 > _ENGAGED_AFTER_MICROS,
    )


def _parameters(landing: Landing, events: pl.DataFrame) -> pl.DataFrame:
    """A column for each event parameter, NULL on the events that lack it."""
    action, bought = pl.col("action"), pl.col("ecommerce").struct
    enters = (action == "page_view") & (pl.col("page") == ENTRANCE)
    arrives = pl.when(enters | (action == "session_start"), pl.col("origin") != DIRECT)
    parameters = events.select(
        "page_location",
        "page_title",
        "page_referrer",
        "batch_page_id",
        "batch_ordering_id",
        ga_session_id=pl.when("has_consent").then("ga_session_id"),
        ga_session_number=pl.when("has_consent").then("number"),
        session_engaged=labels("01", events["is_engaged"].cast(pl.Int8)),
        engaged_session_event=pl.when("is_engaged").then(1),
        engagement_time_msec=pl.when(pl.col("gap_millis") > 0).then("gap_millis"),
        entrances=pl.when(enters).then(1),
        **{name: arrives.then(name) for name in ("source", "medium", "campaign", "gclid")},
        percent_scrolled=pl.when(action == "scroll").then(90),
        currency=pl.when(pl.col("event_value_in_usd").is_not_null()).then(text("USD")),
        value="event_value_in_usd",
        payment_type=pl.when(action == "add_payment_info").then(
            labels(("Credit Card", "PayPal"), events["by_paypal"].cast(pl.Int8))
        ),
        transaction_id=bought["transaction_id"],
        shipping=bought["shipping_value"],
        tax=bought["tax_value"],
        coupon=pl.when(action == "purchase").then("coupon"),
    )
    return landing.distorted("ga4.parameters", parameters)


def export_rows(landing: Landing, shop: Shop, sessions: pl.DataFrame) -> pl.DataFrame:
    sessions, lines = shop.with_carts(landing, with_entrances(landing, with_traffic(landing, sessions)))
    hits = _with_batches(sessions, draw_hits(landing, sessions))
    shared = sessions.select(
        "has_consent", "ga_session_id", "number", "origin", "source", "medium", "campaign", "gclid", "coupon",
        "by_paypal", "spent_cents", "net_cents",
        *_visitor_columns(landing, sessions).drop("browser"),
        *traffic_columns(landing, sessions),
    )  # fmt: skip
    events = hits.with_columns(
        *shared[hits["session"]], *hit_pages(landing, sessions, hits), *commerce_columns(landing, sessions, lines, hits)
    )
    spent = pl.col("spent_cents") + pl.col("net_cents") * (pl.col("page") == THANK_YOU)
    return events.select(
        "event_date", "event_value_in_usd", "user_pseudo_id", "user_first_touch_timestamp", "privacy_info", "geo",
        "traffic_source", "session_traffic_source_last_click", "ecommerce", "items",
        "batch_event_index", "batch_page_id", "batch_ordering_id",
        event_timestamp="at",
        event_name="name",
        event_params=key_values(_parameters(landing, events)),
        event_bundle_sequence_id=landing.draws.integers("bundle", hits["at"], -(2**31), 2**31),
        user_properties=lists(pl.DataFrame(schema={"key": pl.String}), np.zeros(len(hits), dtype=np.int64)),
        user_ltv=pl.when("has_consent", spent > 0).then(pl.struct(revenue=major_units(spent), currency=text("USD"))),
        device=pl.struct(
            *MODELS.drop("weights").columns, "language",
            is_limited_ad_tracking=text("No"),
            web_info=pl.struct("browser", "browser_version", "hostname"),
        ),
        stream_id=text(str(landing.company.draws.integer("web stream", 2 * 10**9, 10**10))),
        platform=text("WEB"),
        collected_traffic_source=pl.when(page=ENTRANCE).then("collected_traffic_source"),
        is_active_user=pl.col("is_engaged") | (pl.col("number") == 1),
    )  # fmt: skip
