"""The stages that make a season's ledger, warehouse and twin. Each does nothing if its files are there."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.builds.suites import Story
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.health import forget_baseline
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.storage import Stored, built_aside
from benchouse_pipeline.universe.ledger.store import Ledger


class Outline(Story, Stored):
    """What the seed chose is stored, since a later release may choose otherwise."""

    # For the ledger and each source.
    seconds: dict[str, float]


class Inventory(Stored):
    fingerprint: str
    # By table.
    rows: dict[str, int]
    values: int


def season_plan(build: Build) -> SeasonPlan:
    """Of a commerce season."""
    return SeasonPlan.draw(seed_of(build.home, build.season), build.season.as_of, build.season.scale)


@contextmanager
def sole_builder(build: Build) -> Iterator[None]:
    """A second process waits here, and then finds the work done. What a killed one left half made is removed."""
    folder = build.home.season(build.season.id)
    (folder / "private").mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for leftover in list(folder.rglob(".building-*")):
            shutil.rmtree(leftover, ignore_errors=True)
        yield


def outline(build: Build) -> Outline:
    return Outline.load(build.private / "outline.json")


def build_ledger(build: Build) -> Ledger:
    with sole_builder(build):
        if not build.ledger.exists():
            suite, started = build.suite, time.perf_counter()
            with built_aside(build.ledger) as aside:
                story = suite.write_ledger(build, aside)
                seconds = {"ledger": round(time.perf_counter() - started, 3)}
                Outline(**dict(story), seconds=seconds).save(build.private / "outline.json")
    return Ledger(build.ledger)


def build_warehouse(build: Build, progress: Progress = unwatched) -> None:
    ledger = build_ledger(build)
    with sole_builder(build):
        if not build.warehouse.exists():
            with built_aside(build.warehouse) as aside:
                seconds = build.suite.write_warehouse(build, ledger, aside, progress)
            forget_baseline(build.home, build.season.id)
            known = outline(build)
            timed = known.seconds | {source: round(taken, 3) for source, taken in seconds.items()}
            known.model_copy(update={"seconds": timed}).save(build.private / "outline.json")
            build.remove_superseded()


def build_twin(build: Build, progress: Progress = unwatched) -> None:
    with sole_builder(build):
        if not build.twin.exists():
            with built_aside(build.twin) as aside:
                suite, ledger = build.suite, Ledger(aside / build.ledger.name)
                suite.write_ledger(build, ledger.folder, is_twin=True)
                suite.write_warehouse(build, ledger, aside / build.warehouse.name, progress, is_twin=True)


def inventory(build: Build) -> Inventory:
    """It takes a full read of the warehouse, so it is made when first needed and then kept."""
    if not build.inventory.exists():
        contents = build.suite.contents(build.warehouse)
        counted = Inventory(fingerprint=contents.fingerprint, rows=contents.rows, values=sum(contents.values.values()))
        with sole_builder(build):
            counted.save(build.inventory)
    return Inventory.load(build.inventory)
