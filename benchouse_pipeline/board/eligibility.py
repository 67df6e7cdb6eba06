"""Which runs may be ranked: a season's terms, and the rules that hold a run to them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from benchouse_pipeline.board.tables import RunRow, SeasonRow
from benchouse_pipeline.grading.records import Verdicts
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.season_state import SeasonState


def in_utc(moment: datetime) -> datetime:
    """As the board stores times: in UTC, with no zone."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def season_terms(runs: Sequence[Run], state: SeasonState) -> SeasonRow:
    """One bank version, judge and number of repeats for all of a season's runs, even if its file changed."""
    closed_at = in_utc(state.closed_at) if state.closed_at else None

    def recency(run: Run) -> tuple[bool, bool, datetime]:
        started_at = in_utc(run.receipt.started_at)
        in_time = closed_at is None or started_at <= closed_at
        return in_time, run.receipt.bank_version == state.bank_version, started_at

    newest = max(runs, key=recency)
    return SeasonRow(
        season=newest.season,
        bank_version=state.bank_version or newest.receipt.bank_version,
        judge=newest.season_judge,
        repeats=newest.season_repeats,
        sealed=any(run.receipt.seed is None for run in runs),
        closed_at=closed_at,
    )


def broken_rules(run: RunRow, verdicts: Verdicts | None, terms: SeasonRow) -> list[str]:
    """Why the run is not ranked. Empty if it is eligible."""
    planned = run.questions * run.repeats
    graded = len(verdicts.verdicts) if verdicts else 0
    rules = [
        (run.is_control, "control"),
        (run.episodes < planned, f"incomplete ({run.episodes} of {planned} episodes finished)"),
        (graded < run.episodes == planned, f"incomplete ({graded} of {planned} episodes graded)"),
        (run.bank_version != terms.bank_version, f"old bank version ({run.bank_version})"),
        (terms.closed_at and run.started_at > terms.closed_at, "started after the season closed"),
        (verdicts and verdicts.judge != terms.judge, f"not the season's judge ({terms.judge})"),
        (run.repeats != terms.repeats, f"not the season's repeats ({run.repeats}, not {terms.repeats})"),
        (verdicts and verdicts.calibration.refused is not None, "judge refused by calibration"),
        (run.undecided, f"undecided verdicts ({run.undecided})"),
    ]
    return [reason for broken, reason in rules if broken]
