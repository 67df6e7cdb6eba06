"""Where a run's verdicts and SQL audits are kept."""

from pathlib import Path
from urllib.parse import quote

from benchouse_pipeline.grading.records import SqlAudits, Verdicts
from benchouse_pipeline.runs.store import RunFolder


def verdicts_file(folder: RunFolder, judge: str) -> Path:
    return folder.path / "verdicts" / f"{quote(judge, safe='')}.json"


def audits_file(folder: RunFolder) -> Path:
    return folder.path / "sql_audits.json"


def stored_verdicts(folder: RunFolder) -> list[Verdicts]:
    """One set for each judge that has graded the run."""
    return [Verdicts.load(path) for path in sorted(folder.path.glob("verdicts/*.json"))]


def stored_audits(folder: RunFolder) -> SqlAudits | None:
    return SqlAudits.load(audits_file(folder)) if audits_file(folder).exists() else None
