"""One version of the facts, on which goldens and signals run: the ledger's, or the reference layer's."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from benchouse_pipeline.bank.project import Parameters, Project, literal
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.universe.ledger.store import Ledger


@dataclass
class Facts:
    """Builds each model the first time that it is needed, as a temporary table that hides any stored one."""

    database: duckdb.DuckDBPyConnection
    project: Project
    parameters: Parameters
    ready: set[str]
    ignored: Collection[str] = ()

    def need(self, name: str) -> None:
        if name in self.ready:
            return
        model = self.project.models[name]
        for parent in model.parents:
            self.need(parent)
        kind = "view" if model.layer == "staging" else "table"
        try:
            self.database.execute(f'create temporary {kind} "{name}" as {model.render(self.parameters, self.ignored)}')
        except duckdb.Error as error:
            raise CheckFailed(f"the model {name} does not run: {str(error).splitlines()[0]}") from None
        self.ready.add(name)

    def table(self, name: str) -> pl.DataFrame:
        self.need(name)
        return pl.DataFrame(self.database.sql(f'from "{name}"').pl())

    def query(self, sql: str, **arguments: object) -> pl.DataFrame:
        """Runs SQL that reads facts by their names, with those of the `$arguments` that it mentions."""
        for name in self.project.models.keys() & set(re.findall(r"(?:from|join) (\w+)", sql)):
            self.need(name)
        mentioned = {key: value for key, value in arguments.items() if f"${key}" in sql}
        return pl.DataFrame(self.database.sql(sql, params=mentioned).pl())


def _scratch_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"temp_directory": ""}).execute("set TimeZone = 'UTC'")


@contextmanager
def ledger_facts(project: Project, parameters: Parameters, ledger: Ledger) -> Iterator[Facts]:
    """The truth. It has no warehouse attached, so nothing in it can come from one."""
    with _scratch_database() as database:
        for name in ledger.names():
            database.read_parquet(list(map(str, ledger.files(name))), hive_partitioning=False).create_view(name)
        yield Facts(database, project, parameters, set(ledger.names()))


@contextmanager
def reference_facts(
    project: Project, parameters: Parameters, warehouse: Path, built: Path | None = None, ignoring: Collection[str] = ()
) -> Iterator[Facts]:
    """The facts from the warehouse alone. What dbt has `built` is reused, unless an ignored rule feeds it."""
    with _scratch_database() as database:
        database.execute(f"attach {literal(str(warehouse))} as warehouse (read_only); use warehouse")
        ready = set()
        if built:
            database.execute(f"attach {literal(str(built))} as built (read_only)")
            database.execute("set search_path = 'warehouse.main,built.main'")
            stored = database.execute("select table_name from duckdb_tables() where database_name = 'built'").fetchall()
            ready = {name for (name,) in stored if project.rules_behind[name].isdisjoint(ignoring)}
        yield Facts(database, project, parameters, ready, ignoring)
