"""Whether the suite and its database are fit to ask on, and what became of the database while an agent was asked.

None of it is about the quality of an answer, so it is stored apart from the episodes and verdicts.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from glob import escape
from pathlib import Path

from filelock import FileLock, Timeout

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.exam import Exam
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.runs.snapshots import Snapshot
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Record, Stored, digest

_FAULTS_NAMED = 5


class Check(Stored):
    """Made before any agent is asked. Its faults name questions and tables, and quote no data."""

    at: datetime
    bank_version: str
    # How many were resolved against the live database. Commerce proves its goldens when it is built.
    oracles: int = 0
    suite_faults: list[str] = []
    environment_faults: list[str] = []

    @property
    def suite_valid(self) -> bool | None:
        """None where no oracle was resolved."""
        return not self.suite_faults if self.oracles else None

    @property
    def environment_healthy(self) -> bool:
        return not self.environment_faults


class Sitting(Record):
    """One go at a run, from the check before it to the look at the database after it."""

    check: Check
    # None until that look has been taken.
    effects: list[str] | None = None
    # Changes that its agent had no means to make.
    disturbances: list[str] = []
    # How many episodes the run had by then.
    episodes: int = 0


class _Sittings(Stored):
    sittings: list[Sitting]


class _Baseline(Stored):
    """The database as it was built, or first seen."""

    # Which build it is of, and on which server.
    key: str
    snapshot: Snapshot


def latest_check(home: Home, season_id: str) -> Check | None:
    path = _check_file(home, season_id)
    return Check.load(path) if path.exists() else None


def sittings(folder: RunFolder) -> list[Sitting]:
    path = _sittings_file(folder)
    return _Sittings.load(path).sittings if path.exists() else []


def check_before_run(home: Home, exam: Exam) -> Check | None:
    """Raises CheckFailed if no agent should be asked. A user's own warehouse is not ours to vouch for."""
    if not isinstance(exam, ProvedSeason):
        return None
    check = examine(home, exam)
    faults = {"its suite is invalid": check.suite_faults, "its environment is unhealthy": check.environment_faults}
    if found := [f"{what} ({_some(named)})" for what, named in faults.items() if named]:
        remedy = (
            f"; 'benchouse season build {exam.season.id} --restore' overwrites its tables with those that were built"
        )
        raise CheckFailed(
            f"season {exam.season.id}: no agent was asked, since {' and '.join(found)}"
            + remedy * bool(check.environment_faults)
        )
    return check


def examine(home: Home, proved: ProvedSeason) -> Check:
    """Compares the database with what was built, resolves Contoso's oracles on it, and stores what it found."""
    oracles, suite_faults, environment_faults = 0, list[str](), list[str]()
    # A URL that is not given is bad input, and says nothing of the environment.
    asked, is_contoso = proved.asked, proved.season.suite == "contoso"
    try:
        with _lock(home, proved.season.id):
            if is_contoso:
                _load_if_missing(home, proved)
            environment_faults = _differences(home, proved)
        if is_contoso:
            oracles, suite_faults = _resolve_oracles(asked, proved.bank.questions)
    except (CheckFailed, BadInput) as error:
        environment_faults.append(str(error))
    check = Check(
        at=datetime.now(UTC),
        bank_version=proved.bank.version,
        oracles=oracles,
        suite_faults=suite_faults,
        environment_faults=environment_faults,
    )
    check.save(_check_file(home, proved.season.id))
    return check


@contextmanager
def watched(home: Home, exam: Exam, folder: RunFolder, check: Check | None) -> Iterator[None]:
    """Whatever changes in the database during the block is recorded with this run, however the block ends."""
    if check is None or not isinstance(exam, ProvedSeason):
        yield
        return
    with _presence(home, folder):
        with _lock(home, exam.season.id):
            before = Snapshot.take(exam.asked, _baseline_of(home, exam))
            _save(folder, [*sittings(folder), Sitting(check=check)])
        try:
            yield
        finally:
            # If the server is down, the sitting stays open, and is settled before the run can be graded.
            with suppress(CheckFailed), _lock(home, exam.season.id):
                _close(folder, Snapshot.take(exam.asked, before).changes_since(before))


def observed_sittings(home: Home, proved: ProvedSeason, folder: RunFolder) -> list[Sitting]:
    """Each with its effects. One that a killed process left open is settled now, or this raises CheckFailed."""
    if _is_open(folder):
        with _lock(home, proved.season.id):
            _settle(home, folder, _differences(home, proved))
    return sittings(folder)


def record_baseline(home: Home, proved: ProvedSeason) -> None:
    """After a build, so that a change before the first run is noticed too. It keeps one that is there."""
    with _lock(home, proved.season.id):
        if _baseline_of(home, proved) is None:
            _differences(home, proved)


def forget_baseline(home: Home, season_id: str) -> None:
    _baseline_file(home, season_id).unlink(missing_ok=True)


def settle_before_restoring(home: Home, season_id: str, asked: Warehouse) -> None:
    """Restoring wipes the evidence against a run that was killed before its database was looked at."""
    if (path := _baseline_file(home, season_id)).exists() and _open_runs(home, season_id):
        with _lock(home, season_id):
            _compare(home, season_id, asked, _Baseline.load(path).snapshot)


def _load_if_missing(home: Home, proved: ProvedSeason) -> None:
    """As on a new server. Tables that were there and have gone are a change, and stay gone."""
    from benchouse_pipeline.contoso.engines import provide

    if _baseline_of(home, proved) is None:
        provide(proved.warehouse, proved.asked)


def _resolve_oracles(asked: Warehouse, questions: list[Question]) -> tuple[int, list[str]]:
    from benchouse_pipeline.bank.proofs import reference_sql_gives_golden

    answerable = [question for question in questions if question.figures]
    missing = [f"{question.id} has no oracle" for question in answerable if not question.reference_sql]
    return len(answerable), missing + reference_sql_gives_golden(asked, answerable).faults


def _differences(home: Home, proved: ProvedSeason) -> list[str]:
    baseline = _baseline_of(home, proved) or Snapshot.take(proved.asked)
    now, found = _compare(home, proved.season.id, proved.asked, baseline)
    if not found:
        _Baseline(key=_key(proved), snapshot=now).save(_baseline_file(home, proved.season.id))
    return found


def _compare(home: Home, season_id: str, asked: Warehouse, baseline: Snapshot) -> tuple[Snapshot, list[str]]:
    """What has changed is put down to any run that has not been looked after yet."""
    now = Snapshot.take(asked, baseline)
    # Between runs a server's roles and settings are the operator's business.
    found = [change for change in now.changes_since(baseline) if not change.startswith(("role ", "setting "))]
    for folder in _open_runs(home, season_id):
        _settle(home, folder, found)
    return now, found


def _baseline_of(home: Home, proved: ProvedSeason) -> Snapshot | None:
    path = _baseline_file(home, proved.season.id)
    baseline = _Baseline.load(path) if path.exists() else None
    return baseline.snapshot if baseline and baseline.key == _key(proved) else None


def _key(proved: ProvedSeason) -> str:
    """Without the home's own path, which may move."""
    asked = proved.asked
    where = asked.label if asked.engine == "postgres" else "/".join(Path(asked.address).parts[-2:])
    return digest(proved.bank.warehouse_fingerprint, where)


def _open_runs(home: Home, season_id: str) -> list[RunFolder]:
    folders = (RunFolder(path.parent) for path in home.runs.glob(f"{escape(season_id)}-*/sittings.json"))
    return [folder for folder in folders if _is_open(folder) and folder.run().season == season_id]


def _is_open(folder: RunFolder) -> bool:
    return any(sitting.effects is None for sitting in sittings(folder))


def _settle(home: Home, folder: RunFolder, found: list[str]) -> None:
    """A run that is still under way stays open while all is well, or a later change and a kill would go unrecorded."""
    if found:
        _close(folder, found)
        return
    with suppress(Timeout), _presence(home, folder).acquire(blocking=False):
        _close(folder, [])


def _close(folder: RunFolder, found: list[str]) -> None:
    """Another run's check may have closed it already, while it was still under way."""
    *earlier, last = sittings(folder)
    seen = list(dict.fromkeys([*(last.effects or ()), *last.disturbances, *found]))
    # A server's roles do not alter what a query returns.
    others = [change for change in seen if not change.startswith("role ")]
    effects, disturbances = (seen, []) if seen and _has_a_way_in(folder.run()) else ([], others)
    closed = Sitting(check=last.check, effects=effects, disturbances=disturbances, episodes=folder.episode_count())
    _save(folder, [*earlier, closed])


def _has_a_way_in(run: Run) -> bool:
    """Past the gateway, to the shared database. A sandbox or another machine can reach a server, but not our file."""
    if run.is_control or run.receipt.isolation == "tools":
        return False
    return run.receipt.isolation == "none" or run.receipt.engine == "postgres"


def _save(folder: RunFolder, all_sittings: list[Sitting]) -> None:
    _Sittings(sittings=all_sittings).save(_sittings_file(folder))


def _some(faults: list[str]) -> str:
    rest = len(faults) - _FAULTS_NAMED
    return "; ".join(faults[:_FAULTS_NAMED]) + f"; and {rest} more" * (rest > 0)


def _lock(home: Home, season_id: str) -> FileLock:
    return FileLock(home.root / "health" / f".{season_id}.lock")


def _presence(home: Home, folder: RunFolder) -> FileLock:
    """Held while the run is under way. The operating system frees it if the process is killed."""
    return FileLock(home.root / "health" / f".{folder.path.name}.run.lock")


def _sittings_file(folder: RunFolder) -> Path:
    return folder.path / "sittings.json"


def _check_file(home: Home, season_id: str) -> Path:
    return home.root / "health" / f"{season_id}.json"


def _baseline_file(home: Home, season_id: str) -> Path:
    return home.root / "health" / "baselines" / f"{season_id}.json"
