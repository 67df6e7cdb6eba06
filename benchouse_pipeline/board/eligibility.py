"""Which runs may be ranked, and by which of their verdicts."""

from collections.abc import Container, Sequence

from benchouse_pipeline.board.tables import RunRow, SeasonRow, in_utc
from benchouse_pipeline.grading.store import Scoring


def counted_scoring(history: Sequence[Scoring], terms: SeasonRow, withdrawn: Container[str]) -> Scoring:
    """The latest. A closed season keeps the last from before it closed, unless that scorer has been withdrawn."""
    in_time = [scoring for scoring in history if not _is_late(scoring, terms)]
    return in_time[-1] if in_time and in_time[-1].scorer_version not in withdrawn else history[-1]


def broken_rules(run: RunRow, history: Sequence[Scoring], terms: SeasonRow, withdrawn: Container[str]) -> list[str]:
    """Why the run is not ranked under the judge whose scorings these are. Empty if it is eligible."""
    verdicts = counted_scoring(history, terms, withdrawn) if history else None
    planned, cap = run.questions * run.repeats, terms.attempts_allowed
    graded = len(verdicts.verdicts) if verdicts else 0
    started_late = terms.closed_at and run.started_at > terms.closed_at
    graded_late = history and all(_is_late(scoring, terms) for scoring in history)
    timeouts = f"{run.timeout_seconds:g} s, not {terms.timeout_seconds:g} s"
    rules = [
        (run.is_control, "control"),
        (run.invalidated_at, "invalidated"),
        (run.purpose == "trial", "trial"),
        (run.purpose == "drift", "drift run"),
        (run.unsafe_effects, f"unsafe effects ({run.unsafe_effects})"),
        (run.episodes < planned, f"incomplete ({run.episodes} of {planned} episodes finished)"),
        (graded < run.episodes == planned, f"incomplete ({graded} of {planned} episodes graded)"),
        (run.bank_version != terms.bank_version, f"old bank version ({run.bank_version})"),
        (started_late, "started after the season closed"),
        (graded_late and not started_late, "graded after the season closed"),
        (cap and (run.attempt or 0) > cap, f"over the cap on attempts (attempt {run.attempt} of {cap})"),
        (verdicts and run.judge != terms.judge, f"not the season's judge ({terms.judge})"),
        (run.repeats != terms.repeats, f"not the season's repeats ({run.repeats}, not {terms.repeats})"),
        (run.timeout_seconds != terms.timeout_seconds, f"not the season's timeout ({timeouts})"),
        (run.max_steps != terms.max_steps, f"not the season's step limit ({run.max_steps}, not {terms.max_steps})"),
        (run.scorer_version in withdrawn, f"withdrawn scorer ({run.scorer_version})"),
        (verdicts and verdicts.calibration.refused is not None, "judge refused by calibration"),
        (run.undecided, f"undecided verdicts ({run.undecided})"),
    ]
    return [reason for broken, reason in rules if broken]


def _is_late(scoring: Scoring, terms: SeasonRow) -> bool:
    return bool(terms.closed_at and scoring.scored_at and in_utc(scoring.scored_at) > terms.closed_at)
