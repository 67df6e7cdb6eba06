"""Recomputing leaderboard.duckdb from the run folders."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from benchouse_pipeline.board.audits import audit_rows
from benchouse_pipeline.board.database import Lines, as_lines, replace_table, write_board
from benchouse_pipeline.board.entries import season_entries, season_ranks
from benchouse_pipeline.board.layers import layer_effects, layer_rows
from benchouse_pipeline.board.reading import board_code, folders_with_work
from benchouse_pipeline.board.run_rows import run_rows
from benchouse_pipeline.board.scores import SeasonFacts
from benchouse_pipeline.board.tables import FORMAT_VERSION, AboutRow, AuditRow, in_utc
from benchouse_pipeline.board.terms import recorded_terms, season_row
from benchouse_pipeline.board.withdrawals import withdrawn_scorers
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.attempts import attempt_numbers
from benchouse_pipeline.runs.layer_store import LayerStore
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.store import RunFolder

Headers = dict[RunFolder, Run]


def publish(home: Home) -> Path:
    """Replaces the board. If any run folder is unreadable, names them all and keeps the last board.

    Leaving such a run out could hand its rank, or its entry's row, to another.
    """
    home.root.mkdir(parents=True, exist_ok=True)
    # Held from first read to rename, or a slow publisher could replace a newer board with its older one.
    with _lock(home):
        write_board(home.leaderboard, _rows(home))
    return home.leaderboard


def publish_audits(home: Home) -> None:
    """Brings `audits` alone up to date, for when the rest of the board cannot be."""
    with _lock(home):
        replace_table(home.leaderboard, AuditRow, audit_rows(home))


def _lock(home: Home) -> FileLock:
    return FileLock(home.root / ".leaderboard.lock")


def _rows(home: Home) -> Iterator[Lines]:
    problems: list[str] = []
    now = in_utc(datetime.now(UTC))
    yield as_lines([AboutRow(format_version=FORMAT_VERSION, published_at=now, board_code=board_code())])
    yield as_lines(audit_rows(home))
    for _, headers in sorted(_headers_by_season(home, problems).items()):
        yield from _season_rows(home, headers, problems)
    if problems:
        raise CheckFailed(
            f"the leaderboard was left as it was: {'; '.join(problems)}. "
            f"Restore what is named, or move it out of {home.runs}"
        )


def _season_rows(home: Home, headers: Headers, problems: list[str]) -> Iterator[Lines]:
    asked: list[Run] = []
    for folder, run in headers.items():
        with _noting(folder, problems):
            asked += [run] * folder.was_asked()
    runs = list(headers.values())
    layers = layer_rows(LayerStore(home, runs[0].season), recorded_terms(home, runs[0]), headers, asked)
    facts = SeasonFacts(season_row(home, runs), attempt_numbers(asked), withdrawn_scorers(home), layers)
    contenders = []
    for folder, run in headers.items():
        with _noting(folder, problems):
            rows = run_rows(home, folder, run.run_id, facts)
            contenders += rows.contenders
            yield rows.lines
    entries = season_entries(contenders, facts.terms)
    yield as_lines([facts.terms, *entries, *season_ranks(entries, contenders), *layers.values()])
    yield as_lines(layer_effects(home, entries, [contender.row for contender in contenders], headers, facts.terms))


def _headers_by_season(home: Home, problems: list[str]) -> dict[str, Headers]:
    seasons: dict[str, Headers] = defaultdict(dict)
    owners: dict[str, RunFolder] = {}
    for folder in folders_with_work(home):
        with _noting(folder, problems):
            run = folder.run()
            if (owner := owners.setdefault(run.run_id, folder)) != folder:
                raise CheckFailed(f"it holds the same run as {owner.path.name}")
            # The questions are most of a header, and all the headers are held at once.
            seasons[run.season][folder] = run.model_copy(update={"questions": []})
    return seasons


@contextmanager
def _noting(folder: RunFolder, problems: list[str]) -> Iterator[None]:
    """Notes why a folder is unreadable and goes on, so that one attempt names them all."""
    try:
        yield
    except (CheckFailed, OSError, ValueError) as error:
        cause = str(error).replace(f"{folder.path}/", "")
        if isinstance(error, ValidationError):
            # Its own text quotes the record, which may hold an answer.
            cause = f"a record is damaged ({error.errors()[0]['msg']})"
        problems.append(f"run folder {folder.path.name}: {cause}")
