"""Each ticket's whole course in one wide row, a case, from which all of Zendesk's tables are cut."""

import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.zendesk import wording
from benchouse_pipeline.sources.zendesk.wording import one_for, one_of
from benchouse_pipeline.universe.company.calendar import DAY, MINUTE
from benchouse_pipeline.universe.draws import Draws

# A case's key is its ledger id times this, which leaves room for the cases that traps derive from it.
KEYS_PER_TICKET = 4


def after(time: str, seconds: pl.Series | int) -> pl.Expr:
    return pl.col(time) + pl.duration(seconds=pl.lit(seconds))


def _sometimes_between(draws: Draws, name: str, key: pl.Series, chance: float, start: str, stop: str) -> pl.Expr:
    """For some cases, a whole second strictly between two of their times."""
    span = (pl.col(stop) - pl.col(start)).dt.total_seconds()
    wait = span * pl.Series(draws.integers(f"{name} time", key, 10, 90)) // 100
    return pl.when(pl.Series(draws.chance(name, key, chance))).then(pl.col(start) + pl.duration(seconds=wait))


def _ledger_cases(landing: Landing) -> pl.DataFrame:
    tickets = landing.ledger.read("tickets")
    people = landing.customers.select("email", "first_name", "last_name", "place")[tickets["customer_id"] - 1]
    return tickets.hstack(people).select(
        pl.col("topic", "channel", "product", "agent", "rating", "first_name").cast(pl.String),
        "email",
        "place",
        "created_at",
        "first_reply_at",
        "rated_at",
        key=pl.col("ticket_id").cast(pl.Int64) * KEYS_PER_TICKET,
        requester=pl.format("{} {}", "first_name", "last_name"),
        order=landing.shop_orders["name"].gather(tickets["order_id"] - 1),
        ended_at="solved_at",
        # The status that it takes at `ended_at`.
        ending=pl.lit("solved"),
    )


def _with_words(draws: Draws, cases: pl.DataFrame) -> pl.DataFrame:
    key, has_order = cases["key"], pl.col("order").is_not_null()
    sold_out = (pl.col("topic") == "Stock") & pl.col("product").is_not_null()
    situation = cases.select(pl.when(sold_out).then(pl.lit("Sold out")).otherwise("topic")).to_series()
    return cases.with_columns(
        subject=pl.concat_str(
            one_for(draws, "request", key, situation, wording.SUBJECTS),
            pl.when(has_order).then(one_of(draws, "order in subject", key, wording.ORDER_SUBJECTS)),
            ignore_nulls=True,
        ),
        description=pl.concat_str(
            one_of(draws, "greeting", key, wording.GREETINGS),
            one_for(draws, "request", key, situation, wording.REQUESTS),
            pl.when(has_order).then(one_of(draws, "order mention", key, wording.ORDER_MENTIONS)),
            one_of(draws, "sign-off", key, wording.SIGN_OFFS),
            ignore_nulls=True,
        ),
        reply=one_of(draws, "agent's greeting", key, wording.AGENT_GREETINGS)
        + one_for(draws, "reply", key, situation, wording.REPLIES)
        + "\n\n{agent_first_name}",
        note=one_of(draws, "note", key, wording.NOTES),
        closing=one_of(draws, "closing", key, wording.CLOSINGS),
        closing_is_public=True,
    )


def _with_course(draws: Draws, cases: pl.DataFrame) -> pl.DataFrame:
    key = cases["key"]
    return cases.with_columns(offered_at=after("ended_at", DAY)).with_columns(
        noted_at=_sometimes_between(draws, "noted", key, 0.3, "created_at", "first_reply_at"),
        chased_at=_sometimes_between(draws, "chased", key, 0.15, "created_at", "first_reply_at"),
        answered_at=_sometimes_between(draws, "answered", key, 0.55, "first_reply_at", "ended_at"),
        # When the customer gave the opposite rating, before changing their mind.
        misrated_at=_sometimes_between(draws, "misrated", key, 0.09, "offered_at", "rated_at"),
        extra_tag=pl.when(pl.Series(draws.chance("has extra tag", key, 0.2))).then(
            one_of(draws, "extra tag", key, ("follow_up", "macro_used", "escalated", "closed_by_agent", "needs_info"))
        ),
        merged_ticket_ids=pl.lit("[]"),
    )


def _status(landing: Landing) -> pl.Expr:
    return (
        pl.when(pl.col("closed_at") < landing.end)
        .then(pl.lit("closed"))
        .when(pl.col("ended_at").is_not_null())
        .then("ending")
        .when(pl.col("first_reply_at").is_not_null() & pl.col("answered_at").is_null())
        .then(pl.lit("pending"))
        .otherwise(pl.lit("open"))
    )


def cases(landing: Landing) -> pl.DataFrame:
    """In order of `id`. A time is NULL for what never happened, and so are those past the season's end."""
    draws = landing.draws.child("zendesk")
    real = _with_course(draws, _with_words(draws, _ledger_cases(landing)))
    shown = (
        landing.distorted("zendesk.cases", real).filter(pl.col("created_at") < landing.end).sort("created_at", "key")
    )
    key, times = shown["key"], pl.col(pl.Datetime)
    routed = after("created_at", pl.Series(draws.integers("routing", key, 2, MINUTE)))
    shown = shown.with_columns(
        id=pl.int_range(pl.len()) + landing.company.draws.integer("first ticket", 3, 60),
        assigned_at=pl.min_horizontal(routed, pl.lit(landing.end) - pl.duration(seconds=1)),
        closed_at=pl.when(ending="solved").then(after("ended_at", 4 * DAY)),
        agent_first_name=pl.col("agent").str.split(" ").list.first(),
        priority=pl.Series(["low", "normal", "high", "urgent"]).gather(draws.pick("priority", key, (12, 68, 16, 4))),
    ).with_columns(pl.when(times < landing.end).then(times).name.keep())
    shown = shown.with_columns(status=_status(landing), updated_at=pl.max_horizontal(times))
    return landing.distorted("zendesk.numbered_cases", shown)
