"""The Contoso suite's part in a build."""

import time
from pathlib import Path

from benchouse_pipeline.bank.proofs import reference_sql_gives_golden
from benchouse_pipeline.bank.proved import asked_warehouse
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.builds.suites import Assembled, Story, Suite
from benchouse_pipeline.contoso import tables
from benchouse_pipeline.contoso.engines import holds_the_tables, provide
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.schema import RESTRICTED
from benchouse_pipeline.contoso.sql_server import write_scripts
from benchouse_pipeline.contoso.tasks import GENERATOR_VERSION, generate_tasks, handbook
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.sources.fingerprint import Contents
from benchouse_pipeline.storage import built_aside
from benchouse_pipeline.universe.ledger.store import Ledger


def _plan(build: Build) -> Plan:
    return Plan.draw(seed_of(build.home, build.season), build.season.as_of, build.season.scale)


def _tasks(build: Build, dialect: str, progress: Progress = unwatched) -> list[Question]:
    counts, twin = build.season.tier_counts(), build.twin / build.warehouse.name
    try:
        return generate_tasks(_plan(build), counts, dialect, build.warehouse, twin, progress)
    except BadInput as error:
        raise BadInput(f"season {build.season.id}: {error}; lower the number or raise the scale") from None


class Contoso(Suite):
    """It has no traps, so its ledger is the eight tables as they were drawn."""

    edition = f"c{GENERATOR_VERSION}"
    restricted = RESTRICTED

    def write_ledger(self, build: Build, folder: Path, *, is_twin: bool = False) -> Story:
        for name, frame in tables.draw_tables(_plan(build), is_twin=is_twin).items():
            Ledger(folder).append(name, frame)
        return Story(company="Contoso")

    def write_warehouse(
        self, build: Build, ledger: Ledger, path: Path, progress: Progress, *, is_twin: bool = False
    ) -> dict[str, float]:
        started = time.perf_counter()
        tables.write_warehouse(path, ledger.read, progress)
        return {"tables": time.perf_counter() - started}

    def contents(self, warehouse: Path) -> Contents:
        return tables.read_contents(warehouse)

    def check(self, build: Build) -> None:
        asked_warehouse(build.season, build.warehouse, RESTRICTED)

    def assemble(self, build: Build, progress: Progress) -> Assembled:
        """The goldens come from DuckDB, and are proved on the season's own engine."""
        season, asked = build.season, asked_warehouse(build.season, build.warehouse, RESTRICTED)
        questions = _tasks(build, season.engine, progress)
        was_there = not provide(build.warehouse, asked) and season.engine == "postgres"
        is_ours = not was_there or holds_the_tables(asked)
        proof = reference_sql_gives_golden(asked, questions) if is_ours else None
        if proof is None or (proof.faults and was_there):
            raise CheckFailed(
                f"{asked.label} has tables with Contoso's names but not season {season.id}'s rows; use another "
                f"database, or overwrite them with 'benchouse season build {season.id} --restore'"
            )
        return Assembled(questions, [proof], handbook(_plan(build), season.engine))

    def assemble_again(self, build: Build, progress: Progress) -> Assembled:
        engine = build.season.engine
        return Assembled(_tasks(build, engine, progress), [], handbook(_plan(build), engine))


def write_sql_server_scripts(build: Build, folder: Path) -> None:
    """The tasks are drawn again in T-SQL, and must be those of the season's bank."""
    questions = _tasks(build, "tsql")
    if [(q.text, q.golden) for q in questions] != [(q.text, q.golden) for q in build.proved().bank.questions]:
        release = build.proved().bank.generator_version
        raise CheckFailed(f"season {build.season.id} was built by Benchouse {release}, which must write its scripts")
    with built_aside(folder) as aside:
        write_scripts(aside, build.warehouse, questions)
