"""Making a season's warehouse again: aside, to check a receipt, or in place, to undo a change."""

from datetime import date
from pathlib import Path

from benchouse_pipeline.bank.proved import asked_warehouse
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sources import build_ledger, build_warehouse, inventory, sole_builder
from benchouse_pipeline.contoso.engines import provide
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.state import LOG_SUFFIXES
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.health import forget_baseline, settle_before_restoring
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import built_aside
from benchouse_pipeline.user_files import validate


def universe_fingerprint(
    suite: str, seed: int, scale: float, as_of: date, scratch: Path, progress: Progress = unwatched
) -> str:
    """What a bank's `warehouse_fingerprint` would be. Only the warehouse is built, and only under `scratch`."""
    season = validate(Season, {"id": "rebuilt", "suite": suite, "seed": seed, "scale": scale, "as_of": as_of}, "season")
    build = Build.latest(Home(scratch), season)
    build_warehouse(build, progress)
    return inventory(build).fingerprint


def restore_warehouse(build: Build, progress: Progress = unwatched) -> None:
    """Writes the warehouse from the ledger again, and loads it over the copy on the season's engine.

    The rows must be those that it had, so the season's bank and ranking stand.
    """
    home, season, suite = build.home, build.season, build.suite
    asked, ledger = asked_warehouse(season, build.warehouse, suite.restricted), build_ledger(build)
    expected = inventory(build).fingerprint if build.inventory.exists() else None
    settle_before_restoring(home, season.id, asked)
    with sole_builder(build):
        with built_aside(build.warehouse) as aside:
            suite.write_warehouse(build, ledger, aside, progress)
            if expected and suite.contents(aside).fingerprint != expected:
                release = SeasonState.of(home, season.id).generator_version
                raise CheckFailed(f"season {season.id}: this release lands other rows; restore it with {release}")
            # DuckDB would apply the old file's log to the new one.
            for suffix in LOG_SUFFIXES:
                Path(f"{build.warehouse}{suffix}").unlink(missing_ok=True)
        provide(build.warehouse, asked, replace=True)
        forget_baseline(home, season.id)
