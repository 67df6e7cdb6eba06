"""The terms that a season holds its runs to."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from benchouse_pipeline.board.receipts import public_name
from benchouse_pipeline.board.tables import SeasonRow, in_utc
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.health import latest_check
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.season_state import SeasonState, SeasonTerms
from benchouse_pipeline.seasons import Season


def season_row(home: Home, runs: Sequence[Run]) -> SeasonRow:
    """The terms that the operator recorded. The first release recorded none, so there its newest run stands in."""
    season = runs[0].season
    state = SeasonState.of(home, season)
    closed_at = in_utc(state.closed_at) if state.closed_at else None

    def recency(run: Run) -> tuple[bool, bool, datetime]:
        started_at = in_utc(run.receipt.started_at)
        in_time = closed_at is None or started_at <= closed_at
        return in_time, run.receipt.bank_version == state.bank_version, started_at

    newest = max(runs, key=recency)
    terms = recorded_terms(home, newest)
    check = latest_check(home, season)
    return SeasonRow(
        **terms.model_dump(include={"suite", "repeats", "timeout_seconds", "max_steps", "onboarding_hours"}),
        season=season,
        judge=public_name(terms.judge),
        bank_version=state.bank_version or newest.receipt.bank_version,
        attempts_allowed=terms.attempts,
        sealed=terms.sealed or any(run.receipt.seed is None for run in runs),
        closed_at=closed_at,
        revealed_seed=_held_seed(home, newest.receipt.commitment) if closed_at else None,
        suite_valid=check.suite_valid if check else None,
        environment_healthy=check.environment_healthy if check else None,
    )


def recorded_terms(home: Home, run: Run) -> SeasonTerms:
    return SeasonTerms.of(home, run.season) or SeasonTerms(
        suite=run.receipt.suite,
        sealed=run.receipt.seed is None,
        judge=run.season_judge,
        repeats=run.season_repeats,
        timeout_seconds=run.timeout_seconds,
        max_steps=run.max_steps,
        attempts=run.season_attempts,
    )


def _held_seed(home: Home, commitment: str | None) -> str | None:
    with suppress(BadInput):
        return commitment and str(seed_of(home, Season(id="closed", commitment=commitment)))
    return None
