"""What earlier audits saw of the files that have no hash of their own. A value once seen is never replaced."""

from pathlib import Path

from benchouse_pipeline.board.audits import audits_folder
from benchouse_pipeline.home import Home
from benchouse_pipeline.storage import Record, Stored


class SeenRun(Record):
    run_hash: str | None = None
    # Digests of each scoring, decision and invalidation, with what it is.
    records: dict[str, str] = {}


class Memory(Stored):
    # By the key of a build's sources: the twin's fingerprint.
    twins: dict[str, str] = {}
    # By the key of a bank: a digest of each question, and of the rest.
    banks: dict[str, dict[str, str]] = {}
    runs: dict[str, SeenRun] = {}


def memory_file(home: Home, season_id: str) -> Path:
    return audits_folder(home, season_id) / "seen.json"
