"""The stages that make a season's ledger, warehouse and twin. Each does nothing if its files are there."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.sources.fingerprint import read_contents
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.sources.warehouse import write_warehouse
from benchouse_pipeline.storage import Stored, built_aside
from benchouse_pipeline.universe.ledger.store import Ledger


class Outline(Stored):
    """What the seed chose. It is stored, since a later release may choose otherwise."""

    company: str
    traps: list[str]
    incidents: list[str]
    # For the ledger and each source.
    seconds: dict[str, float]


class Inventory(Stored):
    fingerprint: str
    # By table.
    rows: dict[str, int]
    values: int


def season_plan(build: Build) -> SeasonPlan:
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
            plan, started = season_plan(build), time.perf_counter()
            with built_aside(build.ledger) as aside:
                plan.write_ledger(aside)
                Outline(
                    company=plan.company.name,
                    traps=list(plan.traps),
                    incidents=[incident.kind.name for incident in plan.story.incidents],
                    seconds={"ledger": round(time.perf_counter() - started, 3)},
                ).save(build.private / "outline.json")
    return Ledger(build.ledger)


def build_warehouse(build: Build, progress: Progress = unwatched) -> None:
    ledger = build_ledger(build)
    with sole_builder(build):
        if not build.warehouse.exists():
            with built_aside(build.warehouse) as aside:
                seconds = write_warehouse(aside, season_plan(build).landing(ledger), progress)
            known = outline(build)
            timed = known.seconds | {source: round(taken, 3) for source, taken in seconds.items()}
            known.model_copy(update={"seconds": timed}).save(build.private / "outline.json")
            build.remove_superseded()


def build_twin(build: Build, progress: Progress = unwatched) -> None:
    with sole_builder(build):
        if not build.twin.exists():
            plan = season_plan(build)
            with built_aside(build.twin) as aside:
                ledger = plan.write_ledger(aside / build.ledger.name, is_twin=True)
                write_warehouse(aside / build.warehouse.name, plan.landing(ledger, is_twin=True), progress)


def inventory(build: Build) -> Inventory:
    """It takes a full read of the warehouse, so it is made when first needed and then kept."""
    path = build.private / "inventory.json"
    if not path.exists():
        contents = read_contents(build.warehouse)
        with sole_builder(build):
            Inventory(fingerprint=contents.fingerprint, rows=contents.rows, values=sum(contents.values.values())).save(
                path
            )
    return Inventory.load(path)
