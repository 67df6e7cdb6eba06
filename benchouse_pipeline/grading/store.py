"""Where a run's verdicts and SQL audits are kept."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from benchouse_pipeline.grading.records import SqlAudits, Verdicts
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import built_aside


class Scoring(Verdicts):
    """One judge's verdicts as they were saved once."""

    # The first release did not record it.
    scored_at: datetime | None = None


def verdicts_file(folder: RunFolder, judge: str) -> Path:
    """The judge's latest verdicts."""
    return folder.path / "verdicts" / f"{quote(judge, safe='')}.json"


def audits_file(folder: RunFolder) -> Path:
    return folder.path / "sql_audits.json"


def save_verdicts(folder: RunFolder, verdicts: Verdicts) -> None:
    """Makes these the judge's latest and keeps those that they follow. The same verdicts again add nothing."""
    latest = verdicts_file(folder, verdicts.judge)
    with FileLock(folder.path.parent / ".locks" / f"{folder.path.name}.verdicts"):
        if latest.exists():
            if Verdicts.load(latest) == verdicts:
                return
            kept = _earlier_files(latest)
            # A crash may have come between keeping the latest and replacing it.
            if not kept or kept[-1].read_bytes() != latest.read_bytes():
                number = int(kept[-1].stem) + 1 if kept else 1
                with built_aside(_earlier_folder(latest) / f"{number:04}.json") as aside:
                    shutil.copyfile(latest, aside)
        Scoring(**dict(verdicts), scored_at=datetime.now(UTC)).save(latest)


def stored_verdicts(folder: RunFolder) -> list[Verdicts]:
    """The latest of each judge that has graded the run."""
    return [Verdicts.load(path) for path in _latest_files(folder)]


def stored_scorings(folder: RunFolder) -> list[list[Scoring]]:
    """For each judge, every scoring of the run, oldest first."""
    histories = []
    for path in _latest_files(folder):
        earlier, latest = [Scoring.load(kept) for kept in _earlier_files(path)], Scoring.load(path)
        histories.append(earlier if earlier[-1:] == [latest] else [*earlier, latest])
    return histories


def stored_audits(folder: RunFolder) -> SqlAudits | None:
    return SqlAudits.load(audits_file(folder)) if audits_file(folder).exists() else None


def _latest_files(folder: RunFolder) -> list[Path]:
    return sorted(folder.path.glob("verdicts/*.json"))


def _earlier_folder(latest: Path) -> Path:
    return latest.with_suffix(".earlier")


def _earlier_files(latest: Path) -> list[Path]:
    return sorted(_earlier_folder(latest).glob("[0-9]" * 4 + ".json"))
