"""Zendesk's users and groups: the support team, and everyone who has written in."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import rising_ids, synced
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, seconds_of, timestamps
from benchouse_pipeline.universe.company.geography import HOME
from benchouse_pipeline.universe.company.people import draw_people

GROUPS = {
    "Customer Care": ("Product question", "Stock", "Order change"),
    "Shipping": ("Delivery",),
    "Returns and Warranty": ("Returns", "Faulty item"),
    "Billing": ("Payment",),
}
_TIME_ZONES = {
    "America/New_York": "Eastern Time (US & Canada)",
    "America/Chicago": "Central Time (US & Canada)",
    "America/Denver": "Mountain Time (US & Canada)",
    "America/Los_Angeles": "Pacific Time (US & Canada)",
}
_SET_UP_DAY = -30


def api_url(landing: Landing, resource: str) -> pl.Expr:
    account = landing.company.domain.removesuffix(".example")
    return pl.format(f"https://{account}.zendesk.example/api/v2/{resource}/{{}}.json", "id").alias("url")


def groups(landing: Landing) -> pl.DataFrame:
    ids = rising_ids(landing.company.draws, "zendesk group", np.arange(len(GROUPS)), 14)
    created = pl.lit(landing.midnight(_SET_UP_DAY)) + pl.duration(minutes=pl.int_range(pl.len()) * 3 + 640)
    return pl.DataFrame({"id": ids, "name": list(GROUPS)}).with_columns(
        api_url(landing, "groups"), synced(created), created_at=created, updated_at=created, _fivetran_deleted=False
    )


def _team(landing: Landing) -> pl.DataFrame:
    """The agents, an admin, an app's account and any later hires. Only the first of these take tickets."""
    company, hired = landing.company, landing.story.innocent_days("support_hire")
    others = np.arange(len(hired) + 1)
    drawn = draw_people(company.draws.child("zendesk team"), others, np.full(len(others), HOME)).select(
        name=pl.format("{} {}", "first_name", "last_name"),
        # An initial, unlike the agents' addresses, so that a namesake of theirs gets an address of their own.
        email=pl.col("email").str.replace(r"^(.)[^.]*\.([^@]*)@.*", f"${{1}}${{2}}@{company.domain}"),
    )
    app = pl.DataFrame({"name": ["Store Integration"], "email": [f"integrations@{company.domain}"]})
    team = pl.concat([company.staff.select("name", "email"), app, drawn])
    days = [_SET_UP_DAY] * (len(team) - len(hired)) + hired
    hour = company.draws.integers("joined zendesk", np.arange(len(team)), 9 * HOUR, 12 * HOUR)
    team = team.with_columns(
        role=pl.Series(["agent"] * len(company.staff) + ["admin"] * 2 + ["agent"] * len(hired)),
        created_at=pl.duration(seconds=pl.lit(hour)) + pl.Series([landing.midnight(day) for day in days]),
    )
    return landing.distorted("zendesk.team", team)


def accounts(landing: Landing, cases: pl.DataFrame) -> pl.DataFrame:
    """Every user, with an id that rises with the time of their first appearance."""
    writers = cases.group_by("email", maintain_order=True).agg(
        pl.col("created_at", "place").first(),
        name=pl.col("requester").first(),
        updated_at=pl.col("created_at").last(),
        role=pl.lit("end-user"),
    )
    users = pl.concat([_team(landing), writers], how="diagonal").sort("created_at", maintain_order=True)
    second = seconds_of(users["created_at"]) - landing.calendar.midnight[0]
    # Every other rank is skipped, which leaves room for those who appear within one second.
    ids = rising_ids(landing.company.draws, "zendesk user", 2 * second, 14)
    return users.with_columns(id=ids + np.arange(len(users)) - np.searchsorted(second, second))


def user_rows(landing: Landing, users: pl.DataFrame) -> pl.DataFrame:
    draws, on_team = landing.draws.child("zendesk"), pl.col("role") != "end-user"
    seen = timestamps(landing.calendar.end - draws.integers("last login", users["id"], HOUR, 3 * DAY))
    locale = landing.company.places["locale"].gather(users["place"]).fill_null("en_US")
    return users.with_columns(
        updated_at=pl.when(on_team).then(seen).otherwise("updated_at"),
        locale=locale.replace_strict({"de_DE": "de", "fr_FR": "fr", "ja_JP": "ja"}, default="en-US"),
    ).select(
        "id",
        "name",
        "email",
        "role",
        "created_at",
        "updated_at",
        "locale",
        api_url(landing, "users"),
        synced("updated_at"),
        _fivetran_deleted=False,
        active=True,
        chat_only=False,
        last_login_at=pl.when(on_team).then("updated_at"),
        locale_id=pl.col("locale").replace_strict({"en-US": 1, "de": 8, "fr": 16, "ja": 67}),
        moderator=pl.col("role") == "admin",
        only_private_comments=False,
        restricted_agent=~on_team,
        shared=False,
        shared_agent=False,
        signature=pl.when(on_team).then(pl.col("name") + f"\n{landing.company.name}"),
        suspended=False,
        ticket_restriction=pl.when(~on_team).then(pl.lit("requested")),
        time_zone=pl.lit(_TIME_ZONES[landing.calendar.time_zone]),
        two_factor_auth_enabled=on_team,
        verified=on_team | pl.Series(draws.chance("verified", users["id"], 0.3)),
    )
