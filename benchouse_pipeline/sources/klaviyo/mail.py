"""The events of emails: received, opened, clicked and unsubscribed from."""

import polars as pl

from benchouse_pipeline.sources.klaviyo.happenings import Slot, happenings, row_of, second_of
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.company.calendar import HOUR, MINUTE
from benchouse_pipeline.universe.draws import Draws

_MAIL_CLIENTS = {"Apple Mail": 44, "Gmail": 36, "Outlook": 11, "Yahoo Mail": 6, "Samsung Email": 2, "Thunderbird": 1}
_BROWSERS = {
    "Mobile Safari": 36, "Chrome Mobile": 22, "Chrome": 21, "Safari": 7, "Edge": 5, "Firefox": 3,
    "Samsung Internet": 2, "Android WebView": 2, "DuckDuckGo": 1, "Vivaldi": 1,
}  # fmt: skip


def _usual(draws: Draws, name: str, customer_id: pl.Series, shares: dict[str, int]) -> pl.Series:
    return pl.Series(list(shares), dtype=pl.Categorical).gather(draws.pick(name, customer_id, list(shares.values())))


def mail_client(landing: Landing, customer_id: pl.Series) -> pl.Series:
    return _usual(landing.draws.child("klaviyo"), "mail client", customer_id, _MAIL_CLIENTS)


def _again(draws: Draws, slot: Slot, emails: pl.DataFrame, first: str, chance: float, within: int) -> pl.Expr:
    """When some people repeat what they did at `first`, which they never do after unsubscribing."""
    email_id = emails["email_id"]
    second = second_of(first) + pl.Series(draws.integers(f"{slot.name} delay", email_id, 20, within))
    repeats = pl.Series(draws.chance(slot.name, email_id, chance))
    return pl.when(repeats, pl.col("unsubscribed_at").is_null()).then(second)


def mail_events(landing: Landing, emails: pl.DataFrame, messages: pl.DataFrame) -> pl.DataFrame:
    """All of one email's events share a `property_event_id`, since a flow may write to a person twice."""
    draws, emails = landing.draws.child("klaviyo"), landing.distorted("klaviyo.emails", emails)
    message = row_of(emails["name"], messages)
    transmission = pl.Series(draws.bits("transmission", emails["email_id"]))
    emails = emails.select(
        "email_id",
        "customer_id",
        "^.*_at$",
        message=message,
        property_event_id=pl.format("{}:{}", messages["message_id"].gather(message), transmission),
    )
    opened, clicked = emails.drop_nulls("opened_at"), emails.drop_nulls("clicked_at")
    opened = opened.with_columns(client=mail_client(landing, opened["customer_id"]), property_machine_open=False)
    clicked = clicked.with_columns(client=_usual(draws, "browser", clicked["customer_id"], _BROWSERS))
    kinds = [
        (emails, Slot.RECEIVED, "Received Email", second_of("sent_at")),
        (opened, Slot.OPENED, "Opened Email", second_of("opened_at")),
        (clicked, Slot.CLICKED, "Clicked Email", second_of("clicked_at")),
        (emails, Slot.UNSUBSCRIBED, "Unsubscribed", second_of("unsubscribed_at")),
    ]
    for rows, slot, metric, first, chance, within in (
        (opened, Slot.OPENED_AGAIN, "Opened Email", "opened_at", 0.25, 2 * HOUR),
        (opened, Slot.OPENED_ONCE_MORE, "Opened Email", "opened_at", 0.08, 10 * HOUR),
        (clicked, Slot.CLICKED_AGAIN, "Clicked Email", "clicked_at", 0.22, 10 * MINUTE),
    ):
        kinds.append((rows, slot, metric, _again(draws, slot, rows, first, chance, within)))
    events = pl.concat(happenings(rows, "email_id", slot, metric, second) for rows, slot, metric, second in kinds)
    return landing.distorted("klaviyo.mail_events", events)
