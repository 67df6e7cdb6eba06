"""From a season's runs to its leaderboard: one row for each entry, and its rank."""

from collections import defaultdict
from collections.abc import Sequence

from benchouse_pipeline.board.tables import EntryRow, RunRow, SeasonRow


def season_entries(runs: Sequence[RunRow], terms: SeasonRow) -> list[EntryRow]:
    """Ranked entries first, then the unranked, then the controls, each from the highest accuracy down."""
    by_entry: dict[tuple[object, ...], list[RunRow]] = defaultdict(list)
    for run in runs:
        by_entry[run.agent, run.model, run.semantic_layer, run.is_control].append(run)
    best = [
        (max(rows, key=lambda row: _standing(row, terms)), len({row.run_id for row in rows}))
        for rows in by_entry.values()
    ]
    scores = sorted((run.accuracy or 0 for run, _ in best if run.board_eligible), reverse=True)
    entries = [
        EntryRow(
            **dict(run),
            rank=scores.index(run.accuracy or 0) + 1 if run.board_eligible else None,
            attempts=attempts,
        )
        for run, attempts in best
    ]
    return sorted(entries, key=lambda e: (e.is_control, e.rank is None, -(e.accuracy or 0), e.agent))


def _standing(run: RunRow, terms: SeasonRow) -> tuple[object, ...]:
    """The greatest takes its entry's row. Scores are compared only between runs on the same terms."""
    return (
        run.board_eligible,
        run.bank_version == terms.bank_version,
        run.complete,
        run.judge == terms.judge,
        run.repeats == terms.repeats,
        -1 if run.accuracy is None else run.accuracy,
        run.started_at,
        run.run_id,
    )
