"""The board, recomputed without the season's cached rows, against the one that was published."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from glob import escape
from pathlib import Path

import duckdb

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.subject import Subject
from benchouse_pipeline.bank.project import literal
from benchouse_pipeline.board.database import open_board
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.reading import board_code
from benchouse_pipeline.board.tables import TABLES, AboutRow, AuditRow
from benchouse_pipeline.board.withdrawals import written_off
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home

# Every audit or run may change these, and the published hashes are held to the recorded ones elsewhere.
_MOVING = {"suite_valid", "environment_healthy", "is_latest", "run_hash"}


def check_board(subject: Subject, found: Findings) -> None:
    """Every season's rows are compared, since publishing for one would wipe the evidence of a change to another."""
    home, earlier = subject.home, subject.scratch / "published.duckdb"
    with suppress(FileNotFoundError):
        shutil.copyfile(home.leaderboard, earlier)
    for folder in subject.runs:
        for cached in home.cache.glob(f"board/{escape(folder.path.name)}.*"):
            cached.unlink(missing_ok=True)
    with open_board(publish(home)) as board:
        found.checked = len(subject.runs)
        if not earlier.exists():
            found.notes.append("no board had been published")
        elif (published_at := _attach(board.connection, earlier)) is None:
            found.notes.append("the last board was another release's, so it was replaced without being compared")
        else:
            _compare(home, board.connection, published_at, found)


def _attach(connection: duckdb.DuckDBPyConnection, earlier: Path) -> datetime | None:
    """When it was published, if that was by this very code."""
    try:
        connection.execute(f"ATTACH {literal(str(earlier))} AS earlier (READ_ONLY)")
        read = connection.execute("FROM earlier.about")
        about = dict(zip((column[0] for column in read.description), read.fetchall()[0], strict=True))
    except (duckdb.Error, IndexError):
        raise CheckFailed("the published board could not be read, and has been replaced") from None
    return about["published_at"].replace(tzinfo=UTC) if about.get("board_code") == board_code() else None


def _compare(home: Home, connection: duckdb.DuckDBPyConnection, published_at: datetime, found: Findings) -> None:
    listed = "SELECT run_id, season FROM runs UNION SELECT run_id, season FROM earlier.runs"
    season_of = dict(connection.execute(listed).fetchall())
    moved_on = {season for season in set(season_of.values()) if _last_change(home, season) >= published_at.timestamp()}
    gone = connection.execute("SELECT run_id FROM earlier.runs EXCEPT SELECT run_id FROM runs ORDER BY 1").fetchall()
    excused = written_off(home)
    found.faults += (f"run {run} was on the board, and is gone" for (run,) in gone if run not in excused)
    moved_on |= {season_of[run] for (run,) in gone}
    if found.season_id in moved_on:
        found.notes.append("the season's files are newer than the last board, so its rows were replaced, not compared")
    for shape, table in TABLES.items():
        if shape is AboutRow:
            continue
        columns = ", ".join(f'"{name}"' for name in shape.model_fields if name not in _MOVING)
        then, now = (f"SELECT {columns} FROM {source}" for source in (f"earlier.{table}", table))
        if shape is AuditRow:
            lost = connection.execute(f"SELECT DISTINCT audit_id, season FROM ({then} EXCEPT {now}) ORDER BY ALL")
            found.faults += (f"audit {each} of season {of} was changed or removed" for each, of in lost.fetchall())
            continue
        key, what = ("run_id", "run") if "run_id" in shape.model_fields else ("season", "season")
        either = f"({then} EXCEPT ALL {now}) UNION ALL ({now} EXCEPT ALL {then})"
        for (name,) in connection.execute(f"SELECT DISTINCT {key} FROM ({either}) ORDER BY 1").fetchall():
            season = season_of.get(name) if what == "run" else name
            if season not in moved_on:
                found.faults.append(f"the published table {table} differs from the recomputed one for {what} {name}")


def _last_change(home: Home, season_id: str) -> float:
    """Of what the season's rows are computed from. A command that is killed, or still under way, has not published."""
    patterns = (f"runs/{escape(season_id)}-*/**/*", f"seasons/{escape(season_id)}/*.json", "withdrawn_scorers.jsonl")
    latest = 0.0
    for path in (path for pattern in patterns for path in home.root.glob(pattern)):
        with suppress(FileNotFoundError):
            latest = max(latest, path.stat().st_mtime)
    return latest
