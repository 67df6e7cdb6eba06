"""Each run's layer as the board shows it, and the difference that a layer made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from benchouse_pipeline.board.entries import standing
from benchouse_pipeline.board.layer_tables import LayerEffectRow, LayerScoreRow
from benchouse_pipeline.board.pairing import compare_runs
from benchouse_pipeline.board.receipts import public_name
from benchouse_pipeline.board.tables import EntryRow, RunRow, SeasonRow, in_utc
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.exchange.origin import is_imported
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.layer_rules import Entrant, Entrants
from benchouse_pipeline.runs.layer_store import LayerStore
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonTerms

# Two runs must agree on these, or their difference is not the layer's.
_ALIKE = (
    *("kind", "provider", "canonical_model", "build", "self_reported"),
    *("bank_version", "judge", "repeats", "timeout_seconds", "max_steps"),
)


def layer_rows(
    store: LayerStore, terms: SeasonTerms, headers: Mapping[RunFolder, Run], asked: Iterable[Run]
) -> dict[str, LayerScoreRow]:
    """By run id, for the runs that have a layer or a layer's label."""
    entrants = Entrants(terms, store.records(), asked)
    return {
        run.run_id: _layer_row(store, run, entrants.named(run.entrant or run.agent, imported=is_imported(folder)))
        for folder, run in headers.items()
        if run.semantic_layer.lower() != "none"
    }


def _layer_row(store: LayerStore, run: Run, entrant: Entrant) -> LayerScoreRow:
    row = LayerScoreRow(
        run_id=run.run_id,
        season=run.season,
        agent=run.agent,
        semantic_layer=public_name(run.semantic_layer),
        status="label only",
        broken_rules="; ".join(entrant.faults(run.layer, run.receipt.started_at)) or None,
    )
    if not (layer := run.layer):
        return row
    score, freeze = store.score(run.receipt.bank_version, layer), entrant.freeze_of(layer)
    figures = score.figures if score else None
    columns = {
        "status": "scored" if figures else "could not be scored" if score else "not scored",
        "format": layer.format,
        "is_reference": layer.is_reference,
        # The reference layer follows from the season's traps, so guesses at those could be tried against its hash.
        "sha256": None if layer.is_reference else layer.sha256,
        "frozen_at": freeze and in_utc(freeze.at),
        "onboarding_hours": freeze and entrant.hours_taken(freeze),
    }
    return row.model_copy(update=columns | dict(figures or {}))


def layer_effects(
    home: Home, entries: Sequence[EntryRow], rows: Sequence[RunRow], headers: Mapping[RunFolder, Run], terms: SeasonRow
) -> Iterator[LayerEffectRow]:
    """For each entry with a layer, against the best run of the same agent and model without one."""
    folders = {run.run_id: folder for folder, run in headers.items()}
    systems = {run.run_id: run.system_fingerprint for run in headers.values()}
    raw: dict[tuple[object, ...], list[RunRow]] = defaultdict(list)
    for row in sorted(filter(_is_whole, rows), key=lambda row: standing(row, terms), reverse=True):
        if row.semantic_layer.lower() == "none":
            raw[_alike(row)].append(row)
    for entry in entries:
        if entry.semantic_layer.lower() == "none" or not _is_whole(entry):
            continue
        system = systems[entry.run_id]
        same = [row for row in raw[_alike(entry)] if system and systems[row.run_id] == system]
        namesakes = [row for row in raw[_alike(entry)] if row.agent.lower() == entry.agent.lower()]
        for other in (same or namesakes)[:1]:
            # It refuses runs that different or withdrawn scorers graded.
            with suppress(BadInput):
                found = compare_runs(home, folders[other.run_id], folders[entry.run_id], entry.judge)
                yield LayerEffectRow(
                    **entry.model_dump(include={"run_id", "judge", "season", "agent", "semantic_layer"}),
                    **found.model_dump(include={"questions", "difference", "ci_low", "ci_high", "finding"}),
                    raw_run_id=other.run_id,
                    raw_agent=other.agent,
                    raw_accuracy=found.before,
                    accuracy=found.after,
                    gained=len(found.gained),
                    lost=len(found.lost),
                    same_settings=bool(same) if system and systems[other.run_id] else None,
                    both_eligible=entry.board_eligible and other.board_eligible,
                )


def _is_whole(run: RunRow) -> bool:
    return run.complete and run.purpose == "entry" and not (run.is_control or run.invalidated_at)


def _alike(run: RunRow) -> tuple[object, ...]:
    return tuple(getattr(run, column) for column in _ALIKE)
