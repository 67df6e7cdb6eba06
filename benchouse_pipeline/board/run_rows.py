"""One run's rows, kept between publishings so that only the runs that changed are scored again."""

import gzip
import zlib
from contextlib import suppress

from pydantic import ValidationError

from benchouse_pipeline.board.database import Lines, as_lines
from benchouse_pipeline.board.entries import Contender
from benchouse_pipeline.board.reading import board_code, read_run
from benchouse_pipeline.board.scores import SeasonFacts, graded_runs
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.hashes import RunHashes
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Record, digest


class RunRows(Record):
    # Of all that they were computed from.
    key: str
    # One for each judge.
    contenders: list[Contender]
    lines: Lines


def run_rows(home: Home, folder: RunFolder, run_id: str, facts: SeasonFacts) -> RunRows:
    terms = facts.terms.model_dump(exclude={"suite_valid", "environment_healthy"})
    own = facts.attempts.get(run_id), facts.layers.get(run_id)
    # Taken before the folder is read, so that a change during the reading is seen next time.
    run_hash = RunHashes(home, facts.terms.season, folder).run_hash()
    key = digest(board_code(), _stamp(folder), repr((terms, own, facts.withdrawn_scorers, run_hash)))
    kept = home.cache / "board" / f"{folder.path.name}.rows.gz"
    with suppress(OSError, EOFError, zlib.error, ValidationError):
        if (rows := RunRows.model_validate_json(gzip.decompress(kept.read_bytes()))).key == key:
            return rows
    graded = graded_runs(read_run(home, folder), facts)
    lines = as_lines(row for each in graded for row in each.rows())
    rows = RunRows(key=key, contenders=[each.contender() for each in graded], lines=lines)
    kept.parent.mkdir(parents=True, exist_ok=True)
    # Not synced to disk: a torn file fails its checksum and is made again.
    kept.write_bytes(gzip.compress(rows.model_dump_json().encode(), compresslevel=1))
    return rows


def _stamp(folder: RunFolder) -> str:
    stamps = []
    for path in sorted(folder.path.rglob("*")):
        # Another process may be saving verdicts through a scratch folder.
        with suppress(FileNotFoundError):
            status = path.stat()
            stamps.append((path.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return repr(stamps)
