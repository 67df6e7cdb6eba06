"""The audit of one season."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from benchouse_pipeline.audit import board, controls, goldens, hashes, paid, regrading, sources
from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.memory import Memory, memory_file
from benchouse_pipeline.audit.subject import NotCheckable, Subject, Watcher
from benchouse_pipeline.board.audits import Audit, CheckResult, audit_files, audits_folder, save_audit
from benchouse_pipeline.board.publish import publish, publish_audits
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import unwatched
from benchouse_pipeline.season_state import SeasonState


class Check(NamedTuple):
    make: Callable[[Subject, Findings], None]
    # What it establishes.
    claim: str


CHECKS = {
    "rebuild": Check(sources.check_rebuild, "The seed still gives the warehouse's fingerprint."),
    "warehouse": Check(sources.check_warehouse, "The stored warehouse and twin still have the rows that were built."),
    "goldens": Check(goldens.check_goldens, "The stored questions, goldens and handbook are proved again."),
    "controls": Check(controls.check_controls, "The controls, run afresh, do what is known of them."),
    "hashes": Check(hashes.check_hashes, "Every stored run is there, and matches its hashes."),
    "sql": Check(regrading.check_sql, "The stored runs' SQL replays as their SQL audits say."),
    "verdicts": Check(regrading.check_verdicts, "The stored verdicts are those that their judge gives."),
    "calibration": Check(regrading.check_calibration, "The judge still passes its calibration."),
    "board": Check(board.check_board, "The published board is the one that the run folders give."),
    "judge_sample": Check(paid.check_judge_sample, "Paid: a model judge, asked anew, agrees with known labels."),
    "drift": Check(paid.check_drift, "Paid: chosen entries, run again, score as they did."),
}


def audit_season(home: Home, season_id: str, watcher: Watcher = lambda _: unwatched) -> Audit:
    """Makes every check, whatever fails, and then stores and publishes the result. A second process waits."""
    with _scratch(home, season_id) as scratch:
        started_at, clock = datetime.now(UTC), time.monotonic()
        findings = defaultdict[str, Findings](lambda: Findings(home, season_id))
        memory = _recall(home, season_id, findings["hashes"])
        subject = Subject(home, season_id, f"{started_at:%Y%m%dT%H%M%S%f}Z", scratch, memory)
        results = [_make(name, subject, findings[name], watcher) for name in CHECKS]
        state = SeasonState()
        with suppress(CheckFailed):
            state = subject.state
        audit = Audit(
            audit_id=subject.audit_id,
            season=season_id,
            started_at=started_at,
            seconds=round(time.monotonic() - clock, 1),
            release=version("benchouse-pipeline"),
            bank_version=state.bank_version,
            generator_version=state.generator_version,
            cost_usd=subject.spent_usd,
            passed=not subject.failed,
            checks=results,
        )
        memory.save(memory_file(home, season_id))
        save_audit(home, audit)
    _publish(home)
    return audit


def _make(name: str, subject: Subject, found: Findings, watcher: Watcher) -> CheckResult:
    subject.progress = watcher(f"Auditing {subject.season_id}: {name}")
    subject.progress(0, 1)
    with found.guarding():
        try:
            CHECKS[name].make(subject, found)
        except NotCheckable as reason:
            found.limits.append(str(reason))
    subject.progress(1, 1)
    if found.faults:
        subject.failed.add(name)
    return found.result(name)


def _recall(home: Home, season_id: str, found: Findings) -> Memory:
    if audit_files(home, season_id) or memory_file(home, season_id).exists():
        with found.guarding("what earlier audits saw is lost, so this one starts anew"):
            return Memory.load(memory_file(home, season_id))
    return Memory()


def _publish(home: Home) -> None:
    """A damaged run keeps the board as it was, and that is just when its readers need to hear of the audit."""
    try:
        publish(home)
    except CheckFailed:
        # The check of the board has said why neither can be done.
        with suppress(CheckFailed):
            publish_audits(home)


@contextmanager
def _scratch(home: Home, season_id: str) -> Iterator[Path]:
    """It holds a ledger and goldens, so only this user may read it. What a killed audit left is removed."""
    folder = home.root / "audit_scratch" / season_id
    with FileLock(audits_folder(home, season_id) / ".lock"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
