"""The stored results of nightly audits, and their rows on the board. Every word in them is public."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

from benchouse_pipeline.board.tables import AuditRow, in_utc
from benchouse_pipeline.home import Home
from benchouse_pipeline.storage import Record, Stored

Status = Literal["passed", "limited", "failed", "off"]
FAULTS_NAMED = 5


class CheckResult(Record):
    name: str
    status: Status
    # How many tables, goldens, episodes, cases or runs it went through.
    checked: int
    # What changed.
    faults: list[str]
    # What could not be checked, and why; then whatever else is worth knowing.
    notes: list[str]

    def in_brief(self) -> str:
        return some(self.faults or self.notes)


class Audit(Stored):
    """One night's audit of one season."""

    audit_id: str
    season: str
    started_at: datetime
    seconds: float
    release: str
    bank_version: str | None
    generator_version: str | None
    cost_usd: float
    passed: bool
    checks: list[CheckResult]

    def failure(self) -> str:
        failed = (f"{check.name}: {check.in_brief()}." for check in self.checks if check.faults)
        return f"season {self.season} failed its audit. {' '.join(failed)}"


def some(findings: list[str]) -> str:
    rest = len(findings) - FAULTS_NAMED
    return "; ".join(findings[:FAULTS_NAMED]) + f"; and {rest:,} more" * (rest > 0)


def audits_folder(home: Home, season_id: str) -> Path:
    return home.root / "audits" / season_id


def audit_files(home: Home, season_id: str) -> list[Path]:
    """Oldest first."""
    return sorted(audits_folder(home, season_id).glob("[0-9]*.json"))


def audited_seasons(home: Home) -> list[str]:
    return sorted(path.name for path in home.root.glob("audits/*") if path.is_dir())


def save_audit(home: Home, audit: Audit) -> None:
    audit.save(audits_folder(home, audit.season) / f"{audit.audit_id}.json")


def audit_rows(home: Home) -> Iterator[AuditRow]:
    for season_id in audited_seasons(home):
        files = audit_files(home, season_id)
        for path in files:
            audit = Audit.load(path)
            shared = audit.model_dump(exclude={"format_version", "checks", "started_at", "passed"})
            for check in audit.checks:
                yield AuditRow(
                    **shared,
                    **check.model_dump(exclude={"name"}),
                    check_name=check.name,
                    started_at=in_utc(audit.started_at),
                    audit_passed=audit.passed,
                    is_latest=path == files[-1],
                )
