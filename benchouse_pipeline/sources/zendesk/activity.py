"""What happened on each ticket: its comments, its fields' changes and its surveys."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import rising_ids, synced
from benchouse_pipeline.sources.zendesk import wording
from benchouse_pipeline.sources.zendesk.people import api_url
from benchouse_pipeline.sources.zendesk.wording import filled, one_for, one_of

# Zendesk's own automations act as this user.
_SYSTEM = -1
_FIRST_RATING = pl.col("rating").replace({"good": "bad", "bad": "good"})


def _messages(landing: Landing, cases: pl.DataFrame) -> pl.DataFrame:
    """Every comment in order of time, with its case's `row`, its author's email and its unfilled text."""
    draws, key = landing.draws.child("zendesk"), cases["key"]
    steps = (
        ("created_at", "email", pl.col("description"), pl.lit(True)),
        ("noted_at", "agent_email", pl.col("note"), pl.lit(False)),
        ("chased_at", "email", pl.lit(one_of(draws, "chaser", key, wording.CHASERS)), pl.lit(True)),
        ("first_reply_at", "agent_email", pl.col("reply"), pl.lit(True)),
        ("answered_at", "email", pl.lit(one_of(draws, "answer", key, wording.ANSWERS)), pl.lit(True)),
        ("ended_at", "agent_email", pl.col("closing"), pl.col("closing_is_public")),
    )
    messages = pl.concat(
        cases.select(
            "key", "channel", row=pl.int_range(pl.len()), step=step, created=at, author=author, body=body, public=public
        ).drop_nulls(["created", "body"])
        for step, (at, author, body, public) in enumerate(steps)
    )
    return landing.distorted("zendesk.messages", messages).sort("created", "row", "step")


def comment_rows(landing: Landing, cases: pl.DataFrame, users: pl.DataFrame) -> Iterator[pl.DataFrame]:
    messages = _messages(landing, cases).join(
        users.select(author="email", user_id="id"), on="author", how="left", maintain_order="left"
    )
    ids = rising_ids(landing.draws, "zendesk comment", np.arange(len(messages)), 14, 2**20)
    blanks = cases.select("order", "product", "first_name", "agent_first_name", ticket_id="id")
    for chunk in landing.chunks(messages.with_columns(id=ids)):
        yield chunk.hstack(blanks[chunk["row"]]).select(
            "id",
            "ticket_id",
            "user_id",
            "created",
            "public",
            filled("body"),
            synced("created"),
            _fivetran_deleted=False,
            facebook_comment=False,
            tweet=False,
            voice_comment=False,
        )


def history_rows(cases: pl.DataFrame) -> pl.DataFrame:
    """Ticket by ticket."""
    requester, agent, system = pl.col("requester_id"), pl.col("assignee_id"), pl.lit(_SYSTEM, dtype=pl.Int64)
    changes = (
        ("created_at", "status", pl.lit("new"), requester),
        ("created_at", "requester_id", requester, requester),
        ("assigned_at", "priority", pl.col("priority"), system),
        ("assigned_at", "group_id", pl.col("group_id"), system),
        ("assigned_at", "assignee_id", agent, system),
        ("assigned_at", "status", pl.lit("open"), system),
        ("first_reply_at", "status", pl.lit("pending"), agent),
        ("answered_at", "status", pl.lit("open"), requester),
        ("ended_at", "status", pl.col("ending"), agent),
        ("offered_at", "satisfaction_score", pl.lit("offered"), system),
        ("misrated_at", "satisfaction_score", _FIRST_RATING, requester),
        ("rated_at", "satisfaction_score", pl.col("rating"), requester),
        ("closed_at", "status", pl.lit("closed"), system),
    )
    history = pl.concat(
        cases.select(ticket_id="id", updated=at, field_name=pl.lit(field), value=value.cast(pl.String), user_id=user)
        for at, field, value, user in changes
    )
    return history.drop_nulls("updated").sort("ticket_id", maintain_order=True).with_columns(synced("updated"))


def rating_rows(landing: Landing, cases: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A row for each survey sent, and another for each answer to it."""
    draws = landing.draws.child("zendesk")
    steps = (("offered_at", pl.lit("offered")), ("misrated_at", _FIRST_RATING), ("rated_at", pl.col("rating")))
    scores = pl.concat(
        cases.select("assignee_id", "group_id", "requester_id", ticket_id="id", created_at=at, score=score)
        for at, score in steps
    )
    scores = scores.drop_nulls("created_at").sort("created_at", "ticket_id")
    ids = rising_ids(landing.draws, "zendesk rating", np.arange(len(scores)), 14, 2**20)
    for chunk in landing.chunks(scores.with_columns(id=ids)):
        key, score = chunk["id"], pl.col("score")
        verdict = one_for(draws, "verdict", key, chunk["score"].replace("offered", "good"), wording.VERDICTS)
        yield chunk.with_columns(
            api_url(landing, "satisfaction_ratings"),
            synced("created_at"),
            updated_at="created_at",
            comment=pl.when(score != "offered", pl.Series(draws.chance("comments", key, 0.35))).then(verdict),
            reason=pl.when(score == "bad")
            .then(one_of(draws, "reason", key, wording.BAD_REASONS))
            .when(score == "good")
            .then(pl.lit("No reason provided")),
        )
