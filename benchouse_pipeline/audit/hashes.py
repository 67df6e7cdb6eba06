"""Stored runs against their hashes, and against what earlier audits and the board have seen of them."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

import duckdb

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.memory import Memory, SeenRun, memory_file
from benchouse_pipeline.audit.subject import Subject, about_run
from benchouse_pipeline.board.audits import audited_seasons
from benchouse_pipeline.board.database import open_board
from benchouse_pipeline.board.withdrawals import Withdrawal, write_off, written_off
from benchouse_pipeline.errors import BadInput, CheckFailed, unknown
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.hashes import PartHash, RunHashes, hashed_runs, name_of_episode, parts_of
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import digest


def check_hashes(subject: Subject, found: Findings) -> None:
    home, season_id, seen = subject.home, subject.season_id, subject.memory.runs
    published, excused = published_hashes(home, season_id), written_off(home)
    names = {*(folder.path.name for folder in subject.runs), *hashed_runs(home, season_id), *seen, *published}
    for folder in subject.each([RunFolder(home.runs / name) for name in sorted(names)]):
        name = folder.path.name
        if not folder.path.exists():
            if name in excused:
                found.notes.append(f"run {name} is gone, and was written off: {excused[name].reason}")
            else:
                # Remembered, since the board forgets it at the next publishing.
                seen.setdefault(name, SeenRun())
                found.faults.append(f"run {name} is gone")
            continue
        with about_run(found, folder) as faults:
            before, hashes = seen.get(name, SeenRun()), RunHashes(home, season_id, folder)
            vouched = before.run_hash, published.get(name)
            recorded = _check_run(hashes, vouched, faults, found)
            records = dict(_records(folder))
            faults += (f"{what} was changed or removed" for key, what in before.records.items() if key not in records)
            found.checked += len(recorded[1:])
            if faults:
                seen[name] = before.model_copy(update={"run_hash": before.run_hash or published.get(name)})
            else:
                seen[name] = SeenRun(run_hash=recorded[-1].run_hash if recorded else None, records=records)


def published_hashes(home: Home, season_id: str) -> dict[str, str | None]:
    """By run. A board that cannot be read is for the check of the board to report."""
    with suppress(CheckFailed, duckdb.Error), open_board(home.leaderboard) as board:
        return dict(
            board.connection.execute("SELECT run_id, run_hash FROM runs WHERE season = ?", [season_id]).fetchall()
        )
    return {}


def _check_run(
    hashes: RunHashes, vouched: tuple[str | None, str | None], faults: list[str], found: Findings
) -> list[PartHash]:
    name = hashes.folder.path.name
    with hashes.at_rest() as is_at_rest:
        was_hashed, was_open = hashes.file.exists(), hashes.is_open
        if is_at_rest and (was_hashed or not any(vouched)):
            hashes.settle()
        recorded = hashes.recorded()
        if is_at_rest and not recorded:
            faults.append("its hashes are gone")
            return []
        faults += _differences(hashes.folder, recorded, may_have_more=not is_at_rest)
    if late := sum(part.origin == "late" for part in recorded):
        faults.append(f"{late:,} of its hashes were missing when it was resumed")
    for earlier, by in zip(vouched, ("an earlier audit saw", "the board has published"), strict=True):
        if earlier and not faults and earlier not in {part.run_hash for part in recorded}:
            faults.append(f"its hashes were rewritten: {by} {earlier[:12]}, which is not among them")
    if recorded and recorded[0].origin == "adopted" and not vouched[0]:
        found.notes.append(f"run {name} was stored by a release without hashes, so it was adopted as it was first seen")
    if was_open:
        found.notes.append(f"run {name} {'was killed, and is now hashed to its end' if is_at_rest else 'is under way'}")
    return recorded


def _differences(folder: RunFolder, recorded: list[PartHash], *, may_have_more: bool) -> list[str]:
    """By content and not by place, so that one deleted line does not put all those after it in doubt."""
    known, whole = {part.sha256 for part in recorded}, hashlib.sha256()
    present, strangers = set[str](), list[str]()
    for count, part in enumerate(parts_of(folder), 1):
        if count > len(recorded) and may_have_more:
            break
        whole.update(part)
        present.add(own := hashlib.sha256(part).hexdigest())
        if own not in known and count > 1:
            strangers.append(name_of_episode(part))
    lost = [part.part for part in recorded if part.sha256 not in present]
    altered = {*strangers, recorded[0].part} if recorded else set()
    faults = [f"{name} was {'changed' if name in altered else 'removed'}" for name in lost]
    faults += [f"{name} has no hash" for name in sorted(set(strangers) - set(lost))]
    if recorded and not faults and whole.hexdigest() != recorded[-1].run_hash:
        faults.append("its episodes were reordered or repeated")
    return faults


def _records(folder: RunFolder) -> Iterator[tuple[str, str]]:
    """What is only ever added to. A scoring that is superseded is kept, byte for byte, under another name."""
    for path in sorted((*folder.path.glob("verdicts/*.json"), *folder.path.glob("verdicts/*.earlier/*.json"))):
        judge = path.stem if path.parent.name == "verdicts" else path.parent.stem
        yield digest(path.read_bytes()), f"a scoring by judge {unquote(judge)}"
    for name, what in (("decisions.jsonl", "a decision of the operator"), ("invalidation.jsonl", "its invalidation")):
        if (path := folder.path / name).exists():
            lines = path.read_bytes().splitlines(keepends=True)
            yield from ((digest(line), what) for line in lines if line.endswith(b"\n"))


def write_off_run(home: Home, run_id: str, reason: str) -> Withdrawal:
    """Only a run that an audit has missed. One that is still there is invalidated instead."""
    files = (memory_file(home, season_id) for season_id in audited_seasons(home))
    known = {name for path in files if path.exists() for name in Memory.load(path).runs}
    if run_id not in known:
        raise unknown("audited run", run_id, known)
    if (home.runs / run_id).exists():
        raise BadInput(f"run {run_id} is not gone; to withdraw it, use 'benchouse invalidate'")
    return write_off(home, run_id, reason)
