"""Tickets as they stand today, and their tags."""

import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import HEX, rising_ids, synced, tokens
from benchouse_pipeline.sources.zendesk.people import GROUPS, api_url, groups
from benchouse_pipeline.sources.zendesk.wording import filled, one_of

_CLIENTS = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1",
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/126.0.0.0 Mobile Safari/537.36",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0.0.0 Safari/537.36",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/17.5 Safari/605.1.15",
)


def with_parties(landing: Landing, cases: pl.DataFrame, users: pl.DataFrame) -> pl.DataFrame:
    """Cases with the ids of their requester, assignee and group."""
    staff = landing.company.staff
    group_ids = {topic: id_ for name, id_ in groups(landing).select("name", "id").rows() for topic in GROUPS[name]}
    return (
        cases.with_columns(
            agent_email=pl.col("agent").replace_strict(dict(staff.select("name", "email").rows())),
            group_id=pl.col("topic").replace_strict(group_ids),
        )
        .join(users.select("email", requester_id="id"), on="email", how="left", maintain_order="left")
        .join(users.select(agent_email="email", assignee_id="id"), on="agent_email", how="left", maintain_order="left")
    )


def ticket_rows(landing: Landing, cases: pl.DataFrame) -> pl.DataFrame:
    company, draws, key = landing.company, landing.draws.child("zendesk"), cases["key"]
    brand, form = rising_ids(company.draws, "zendesk brand", (0, 1), 14).tolist()
    by_email, inbox = pl.col("channel") == "email", pl.lit(f"support@{company.domain}")
    place = company.places.select("city", "region_code", "country", "latitude", "longitude")[cases["place"]]
    mail_host = pl.col("email").str.split("@").list.last()
    is_problem = pl.col("topic").is_in(["Delivery", "Faulty item", "Payment"])
    return cases.hstack(place).select(
        "id",
        "assignee_id",
        "created_at",
        "group_id",
        "merged_ticket_ids",
        "priority",
        "requester_id",
        "status",
        "updated_at",
        filled("subject"),
        filled("description"),
        api_url(landing, "tickets"),
        synced("updated_at"),
        _fivetran_deleted=False,
        allow_channelback=False,
        brand_id=brand,
        followup_ids=pl.lit("[]"),
        has_incidents=False,
        is_public=True,
        recipient=pl.when(by_email).then(inbox),
        submitter_id="requester_id",
        system_client=pl.when(~by_email).then(one_of(draws, "client", cases["requester_id"], _CLIENTS)),
        system_latitude=pl.when(~by_email).then("latitude"),
        system_longitude=pl.when(~by_email).then("longitude"),
        system_location=pl.when(~by_email).then(pl.format("{}, {}, {}", "city", "region_code", "country")),
        system_message_id=pl.when(by_email).then(pl.format("<{}@{}>", tokens(draws, "mail", key, 24, HEX), mail_host)),
        ticket_form_id=form,
        type=pl.when(is_problem).then(pl.lit("incident")).otherwise(pl.lit("question")),
        via_channel="channel",
        via_source_from_address=pl.when(by_email).then("email"),
        via_source_to_address=pl.when(by_email).then(inbox),
        via_source_to_name=pl.when(by_email).then(pl.lit(company.name)),
    )


def tag_rows(landing: Landing, cases: pl.DataFrame) -> pl.DataFrame:
    """Each ticket has exactly one tag for its topic."""
    abroad = landing.company.places["country_code"].gather(cases["place"]) != "US"
    tags = (
        "topic_" + pl.col("topic").str.to_lowercase().str.replace(" ", "_"),
        pl.when(abroad).then(pl.lit("international")),
        pl.when(channel="chat").then(pl.lit("zopim_chat")),
        pl.col("extra_tag"),
    )
    tagged = pl.concat(cases.select(synced("updated_at"), ticket_id="id", tag=tag) for tag in tags)
    return tagged.drop_nulls("tag").sort("ticket_id", maintain_order=True)
