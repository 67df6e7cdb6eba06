"""Klaviyo's people: everyone with an account in the shop, subscribed or not."""

import polars as pl

from benchouse_pipeline.sources.klaviyo.ids import person_ids
from benchouse_pipeline.sources.klaviyo.shop import checkout_seconds
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import synced

_ZONES_BY_REGION = {
    "America/Los_Angeles": ("California", "Washington", "Oregon"),
    "America/Denver": ("Colorado", "Utah"),
    "America/Phoenix": ("Arizona",),
    "America/Chicago": ("Texas", "Illinois", "Minnesota"),
    "America/Toronto": ("Ontario",),
    "America/Vancouver": ("British Columbia",),
    "America/Edmonton": ("Alberta",),
    "Australia/Melbourne": ("Victoria",),
}
_ZONES_BY_COUNTRY = {
    "US": "America/New_York", "CA": "America/Toronto", "GB": "Europe/London", "DE": "Europe/Berlin",
    "FR": "Europe/Paris", "AU": "Australia/Sydney", "JP": "Asia/Tokyo",
}  # fmt: skip


def profiles(landing: Landing) -> pl.DataFrame:
    """Row n is `customer_id` n + 1. A profile is made when its first checkout starts."""
    customers = landing.customers
    listed = customers.select(
        "customer_id",
        "email",
        "first_name",
        "last_name",
        "street",
        "place",
        "unsubscribed_at",
        created=pl.col("joined_at") - pl.duration(seconds=pl.lit(checkout_seconds(landing, customers["customer_id"]))),
    )
    shown = landing.distorted("klaviyo.profiles", listed)
    return shown.with_columns(id=person_ids(landing.draws.child("klaviyo"), shown["customer_id"].to_numpy()))


def person_rows(landing: Landing, people: pl.DataFrame) -> pl.DataFrame:
    by_region = {region: zone for zone, regions in _ZONES_BY_REGION.items() for region in regions}
    zone = pl.col("region").replace_strict(by_region, default=pl.col("country_code").replace_strict(_ZONES_BY_COUNTRY))
    places = landing.company.places.select(
        "city", "country", "region", "latitude", "longitude", zip="postcode", timezone=zone
    )
    updated = pl.max_horizontal("created", "unsubscribed_at", "last_event_date")
    return people.select(
        "id",
        "email",
        "first_name",
        "last_name",
        "created",
        "last_event_date",
        *places[people["place"]],
        synced(updated),
        _fivetran_deleted=False,
        address_1="street",
        updated=updated,
    )
