"""The event table, in order of time however the ledger's emails are cut into parts."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from benchouse_pipeline.sources.klaviyo.account import metrics
from benchouse_pipeline.sources.klaviyo.happenings import COLUMNS
from benchouse_pipeline.sources.klaviyo.ids import event_ids, event_uuids
from benchouse_pipeline.sources.klaviyo.mail import mail_events
from benchouse_pipeline.sources.klaviyo.shop import LONGEST_CHECKOUT, Shop
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import major_units, synced, text
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.calendar import timestamps


def _in_order(landing: Landing, events: pl.DataFrame) -> Iterator[pl.DataFrame]:
    shown = landing.distorted("klaviyo.events", events)
    return landing.chunks(shown.sort("second", "key", "reloaded_at"))


def timeline(landing: Landing, messages: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Chunks of events. Those that fall after a part's last day wait for the parts that cover theirs."""
    calendar, shop = landing.calendar, Shop(landing, messages)
    start, waiting = landing.midnight(0), COLUMNS.to_frame()
    for emails in landing.ledger.parts("emails"):
        if emails.is_empty():
            continue
        next_day = calendar.day(emails["sent_on"][-1]) + 1
        stop = landing.midnight(next_day) + timedelta(seconds=LONGEST_CHECKOUT)
        events = pl.concat([waiting, mail_events(landing, emails, messages), *shop.events(start, stop)])
        is_due = pl.col("second") < calendar.midnight[next_day]
        yield from _in_order(landing, events.filter(is_due))
        start, waiting = stop, events.filter(~is_due)
    events = pl.concat([waiting, *shop.events(start, max(start, landing.end))])
    yield from _in_order(landing, events.filter(pl.col("second") < calendar.end))


def _each(texts: pl.Series, rows: pl.Series) -> pl.Series:
    """`texts[rows]` as an Enum. Either may hold NULLs."""
    return texts.cast(pl.Enum(texts.drop_nulls().unique(maintain_order=True))).gather(rows)


def event_rows(landing: Landing, events: pl.DataFrame, messages: pl.DataFrame, person_ids: pl.Series) -> pl.DataFrame:
    draws, (key, second), message = landing.draws.child("klaviyo"), arrays(events, "key", "second"), events["message"]
    at, has_value = timestamps(second), pl.col("cents").is_not_null()
    return events.select(
        "type",
        "property_attribution",
        "property_event_id",
        "property_machine_open",
        *(_each(messages[name], message) for name in ("campaign_id", "flow_id", "flow_message_id")),
        synced(pl.coalesce("reloaded_at", at)),
        _fivetran_deleted=False,
        datetime=at,
        timestamp=at,
        id=event_ids(draws, key, events["reloaded_at"].is_not_null().to_numpy()),
        uuid=event_uuids(draws, key, second),
        metric_id=_each(metrics(landing)["id"], events["type"].to_physical()),
        person_id=person_ids.gather(events["customer_id"] - 1),
        property_value=major_units("cents").cast(pl.String),
        property_currency_code=pl.when(has_value).then(text("USD")),
        property_campaign_name=pl.when(~has_value).then(_each(messages["name"], message)),
        property_subject=pl.when(~has_value).then(_each(messages["subject"], message)),
        property_sku=_each(landing.variants["sku"], events["variant"]),
        property_client_name="client",
    )
