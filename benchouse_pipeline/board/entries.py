"""From a season's runs to its leaderboard: one row for each entry, and its rank within its division."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchouse_pipeline.board.comparison import rank_ranges
from benchouse_pipeline.board.tables import EntryRow, RunRow, SeasonRankRow, SeasonRow

# In the board's order, with their headings.
DIVISIONS = {
    "raw": "Raw warehouse",
    "layer": "With a semantic layer",
    "raw_self_reported": "Raw warehouse, self-reported",
    "layer_self_reported": "With a semantic layer, self-reported",
}


class Contender(NamedTuple):
    """A run under one judge, with what a paired comparison needs of it."""

    row: RunRow
    # By cluster: its questions, and those of them that it got right.
    asked: Counter[str]
    right: Counter[str]


class _Place(NamedTuple):
    rank: int | None = None
    rank_best: int | None = None
    rank_worst: int | None = None


def division(semantic_layer: str, self_reported: bool) -> str:
    return ("raw" if semantic_layer.lower() == "none" else "layer") + "_self_reported" * self_reported


def season_entries(contenders: Sequence[Contender], terms: SeasonRow) -> list[EntryRow]:
    """Each division's ranked entries, then the unranked, then the controls, each from the highest accuracy down."""
    by_entry: dict[tuple[object, ...], list[Contender]] = defaultdict(list)
    for contender in contenders:
        by_entry[_entry_of(contender.row)].append(contender)
    best = {entry: max(runs, key=lambda run: standing(run.row, terms)) for entry, runs in by_entry.items()}
    places: dict[str, _Place] = {}
    for name in DIVISIONS:
        places |= _places([run for run in best.values() if run.row.board_eligible and run.row.division == name])
    entries = [
        EntryRow(
            **dict(run.row),
            **places.get(run.row.run_id, _Place())._asdict(),
            attempts=len({other.row.run_id for other in by_entry[entry] if other.row.attempt or other.row.is_control}),
        )
        for entry, run in best.items()
    ]
    return sorted(entries, key=_order)


def season_ranks(entries: Sequence[EntryRow], contenders: Sequence[Contender]) -> Iterator[SeasonRankRow]:
    ranked = [entry for entry in entries if entry.rank]
    sizes = Counter(entry.division for entry in ranked)
    started_at = min((contender.row.started_at for contender in contenders), default=None)
    for entry in ranked:
        shared = entry.model_dump(include=set(SeasonRankRow.model_fields))
        yield SeasonRankRow(**shared, season_started_at=started_at, ranked_entries=sizes[entry.division])


def _entry_of(run: RunRow) -> tuple[object, ...]:
    """With the division, so that a run that we cannot vouch for never takes the row of one that we can."""
    return run.agent, (run.provider or "").lower(), run.canonical_model, run.semantic_layer.lower(), run.division


def standing(run: RunRow, terms: SeasonRow) -> tuple[object, ...]:
    """The greatest takes its entry's row. Scores are compared only between runs on the same terms."""
    return (
        run.board_eligible,
        run.purpose == "entry",
        run.invalidated_at is None,
        run.bank_version == terms.bank_version,
        run.complete,
        run.judge == terms.judge,
        run.repeats == terms.repeats,
        -1 if run.accuracy is None else run.accuracy,
        run.started_at,
        run.run_id,
    )


def _places(ranked: Sequence[Contender]) -> dict[str, _Place]:
    """By run id, for one division."""
    if not ranked:
        return {}
    scores = sorted((run.row.accuracy or 0 for run in ranked), reverse=True)
    ranges = rank_ranges([run.right for run in ranked], ranked[0].asked)
    return {
        run.row.run_id: _Place(scores.index(run.row.accuracy or 0) + 1, *ends)
        for run, ends in zip(ranked, ranges, strict=True)
    }


def _order(entry: EntryRow) -> tuple[object, ...]:
    section = list(DIVISIONS).index(entry.division) if entry.rank and entry.division else len(DIVISIONS)
    return entry.is_control, section, -(entry.accuracy or 0), entry.agent
