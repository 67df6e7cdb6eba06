"""The stored warehouse and twin, read row by row, against the bank's fingerprint and a rebuild from the seed."""

from pathlib import Path

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.subject import Subject
from benchouse_pipeline.builds.sources import build_twin, build_warehouse
from benchouse_pipeline.gateway.state import changes, observe
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.runs.health import examine


def check_rebuild(subject: Subject, found: Findings) -> None:
    """Another generator may well give other rows. Then only the release that built the season can check its seed."""
    expected, aside = subject.proved.bank.warehouse_fingerprint, subject.aside
    is_same_generator = aside.sources_key == subject.build.sources_key
    attempt = Findings(subject.home, subject.season_id)
    with attempt.guarding("the rebuild", private=True):
        build_warehouse(aside, subject.progress)
        contents = aside.suite.contents(aside.warehouse)
        if contents.fingerprint == expected:
            build_twin(aside)
            subject.is_rebuilt, found.checked = True, len(contents.rows)
        else:
            attempt.faults.append(f"the seed gives {_differing(contents.fingerprint, expected)}")
    if is_same_generator:
        found.faults += attempt.faults
    elif attempt.faults:
        found.limits.append(f"this release's generator does not give the season's rows; {subject.built_by} rebuilds it")
    else:
        found.notes.append(f"it was built by {subject.built_by}, and this release's generator gives the same rows")


def check_warehouse(subject: Subject, found: Findings) -> None:
    proved = subject.proved
    with found.guarding("the warehouse"):
        contents, expected = subject.build.suite.contents(proved.warehouse), proved.bank.warehouse_fingerprint
        found.checked += len(contents.rows)
        if contents.fingerprint != expected:
            found.faults.append(
                f"the warehouse's rows were changed: they have {_differing(contents.fingerprint, expected)}"
            )
        # A fingerprint is of rows alone, and this also sees a view or a comment.
        if subject.is_rebuilt and (found.faults or subject.aside.sources_key == subject.build.sources_key):
            found.faults += _changes("the warehouse", subject.aside.warehouse, proved.warehouse)
    with found.guarding("the twin"):
        _check_twin(subject, found)
    with found.guarding("the database that agents query"):
        faults = examine(subject.home, proved).environment_faults
        found.faults += (f"the database that agents query: {fault}" for fault in faults)


def _check_twin(subject: Subject, found: Findings) -> None:
    """No bank records the twin's fingerprint, so it is held to the rebuild, or else to what was first seen."""
    build, twin, seen = subject.build, subject.proved.twin, subject.memory.twins
    contents, expected = build.suite.contents(twin), seen.get(build.sources_key)
    found.checked += len(contents.rows)
    again = subject.aside.twin / twin.name if subject.is_rebuilt else None
    rebuilt = build.suite.contents(again).fingerprint if again else None
    if rebuilt and (subject.aside.sources_key == build.sources_key or rebuilt == contents.fingerprint):
        expected = expected or rebuilt
    if expected is None:
        found.notes.append("the twin cannot be rebuilt by this release, so its fingerprint was adopted on first sight")
    seen[build.sources_key] = expected = expected or contents.fingerprint
    if contents.fingerprint != expected:
        found.faults.append(f"the twin's rows were changed: they have {_differing(contents.fingerprint, expected)}")
        if again and rebuilt == expected:
            found.faults += _changes("the twin", again, twin)


def _changes(what: str, rebuilt: Path, stored: Path) -> list[str]:
    before, after = (observe(Warehouse("duckdb", str(path), ())) for path in (rebuilt, stored))
    return [f"in {what}, {change}" for change in changes(before, after)]


def _differing(found: str, expected: str) -> str:
    return f"the fingerprint {found[:12]}, not {expected[:12]}"
