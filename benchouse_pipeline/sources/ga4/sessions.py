"""The ledger's sessions, with what the tag knows of each besides."""

from collections.abc import Iterator

import polars as pl

from benchouse_pipeline.sources.ga4.devices import draw_models
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.calendar import seconds_of
from benchouse_pipeline.universe.company.marketing import ORGANIC_SEARCH
from benchouse_pipeline.universe.ledger.web import LANDED

_JOURNAL_SHARE = 0.3


def _histories(landing: Landing) -> pl.DataFrame:
    """By `row` of the ledger, for sessions with a past: their number, and what the visitor had spent before."""
    spent = landing.ledger.scan("orders").select("net_cents").collect().to_series().cast(pl.Int64)
    known = (
        landing.ledger.scan("sessions")
        .select("visitor_id", "order_id", is_return=~pl.col("is_first_visit"))
        .with_row_index("row")
        .filter(pl.col("is_return") | pl.col("order_id").is_not_null())
        .collect()
    )
    cents = pl.col("cents")
    return known.with_columns(cents=spent.gather(known["order_id"] - 1).fill_null(0)).select(
        "row",
        number=pl.col("is_return").cum_sum().over("visitor_id") + 1,
        spent_cents=cents.cum_sum().over("visitor_id") - cents,
    )


def _tagged(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    key, visitor, origin, step = arrays(sessions, "session_id", "visitor_id", "origin", "step")
    device, browser = (sessions[name].to_physical().to_numpy() for name in ("device", "browser"))
    started, domain = seconds_of(sessions["started_at"]), landing.company.domain
    reads = (origin == ORGANIC_SEARCH) & (step == LANDED) & landing.draws.chance("journal", key, _JOURNAL_SHARE)
    return sessions.select(
        "session_id", "visitor_id", "order_id", "checkout_id", "email_name", "is_first_visit", "origin", "first_origin",
        "device", "browser", "place", "step", "number", "spent_cents",
        product=pl.col("product").to_physical(),
        day=landing.calendar.day_of(started),
        started=started,
        ended=seconds_of(sessions["ended_at"]),
        first_seen=seconds_of(sessions["first_seen_at"]),
        ga_session_id=started,
        model=draw_models(landing, visitor, device, browser),
        # The origins that it is reported under.
        credited="origin",
        first_credited="first_origin",
        reads_journal=reads,
        host=pl.when(pl.Series(reads)).then(pl.lit(f"journal.{domain}")).otherwise(pl.lit(domain)),
        checkout_host=pl.lit(f"checkout.{domain}"),
        is_real=True,
        is_human=True,
        has_consent=True,
    )  # fmt: skip


def session_days(landing: Landing) -> Iterator[pl.DataFrame]:
    """Runs of whole days, in order. Times are in seconds, and `product` is a row of the catalogue."""
    histories, done = _histories(landing), 0
    for part in landing.ledger.parts("sessions"):
        known = histories.filter(pl.col("row").is_between(done, done + len(part), closed="left"))
        rows = known["row"] - done
        sessions = part.with_columns(
            number=pl.ones(len(part), pl.Int64, eager=True).scatter(rows, known["number"]),
            spent_cents=pl.zeros(len(part), pl.Int64, eager=True).scatter(rows, known["spent_cents"]),
        )
        done += len(part)
        yield landing.distorted("ga4.sessions", _tagged(landing, sessions)).sort("started", "session_id")
