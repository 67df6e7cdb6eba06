"""The operator's withdrawals: of a run, or of a version of the scorer. Each adds a record and removes nothing."""

from datetime import UTC, datetime
from pathlib import Path

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading.store import stored_scorings
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import append_line, read_line, sync
from benchouse_pipeline.runs.store import RunFolder, run_folders
from benchouse_pipeline.storage import Stored

MAX_REASON_CHARACTERS = 500


class Withdrawal(Stored):
    # A run's id, or a scorer version.
    subject: str
    # Public: the board and the site show it.
    reason: str
    withdrawn_at: datetime


def invalidate(folder: RunFolder, reason: str) -> Withdrawal:
    """The record that stands, which is the first if the run had been invalidated already."""
    return _withdraw(_invalidation_file(folder), folder.run().run_id, reason)


def invalidation(folder: RunFolder) -> Withdrawal | None:
    return next(iter(_standing(_invalidation_file(folder)).values()), None)


def withdraw_scorer(home: Home, version: str, reason: str) -> Withdrawal:
    """Its verdicts then rank nothing, in any season."""
    used = {s.scorer_version for folder in run_folders(home) for history in stored_scorings(folder) for s in history}
    if version not in used:
        raise BadInput(
            f"no run was graded by scorer version {version!r}; those used: {', '.join(sorted(used)) or 'none'}"
        )
    return _withdraw(_scorers_file(home), version, reason)


def withdrawn_scorers(home: Home) -> dict[str, Withdrawal]:
    return _standing(_scorers_file(home))


def write_off(home: Home, run_id: str, reason: str) -> Withdrawal:
    """Of a run whose folder is lost."""
    return _withdraw(_write_offs_file(home), run_id, reason)


def written_off(home: Home) -> dict[str, Withdrawal]:
    return _standing(_write_offs_file(home))


def _write_offs_file(home: Home) -> Path:
    return home.root / "written_off_runs.jsonl"


def _invalidation_file(folder: RunFolder) -> Path:
    return folder.path / "invalidation.jsonl"


def _scorers_file(home: Home) -> Path:
    return home.root / "withdrawn_scorers.jsonl"


def _withdraw(path: Path, subject: str, reason: str) -> Withdrawal:
    reason = " ".join(reason.split())
    if not (reason.isprintable() and 0 < len(reason) <= MAX_REASON_CHARACTERS):
        raise BadInput(f"--reason: say why, for the public record, in up to {MAX_REASON_CHARACTERS} plain characters")
    if subject not in _standing(path):
        append_line(path, Withdrawal(subject=subject, reason=reason, withdrawn_at=datetime.now(UTC)).model_dump_json())
        sync(path)
    return _standing(path)[subject]


def _standing(path: Path) -> dict[str, Withdrawal]:
    """The first record of each subject."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    records = [read_line(Withdrawal, line, path) for line in lines if line.endswith(b"\n")]
    return {record.subject: record for record in reversed(records)}
