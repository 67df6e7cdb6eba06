"""One version of the facts, on which goldens and signals run: the ledger's, or the reference layer's."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import polars as pl

from benchouse_pipeline.bank.project import Project
from benchouse_pipeline.universe.ledger.store import Ledger


def literal(value: object) -> str:
    return str(duckdb.ConstantExpression(value))


def inline_table(columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
    """A SELECT that gives these rows, with `columns` as name and type."""
    typed = ", ".join(f"{name}::{kind} as {name}" for name, kind in columns.items())
    listed = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    nothing = f"({', '.join('null' for _ in columns)})"
    return f"select {typed} from (values {listed or nothing}) as given({', '.join(columns)})" + " limit 0" * (
        not listed
    )


def parameters_table(parameters: Mapping[str, str]) -> str:
    return inline_table({"name": "varchar", "value": "varchar"}, sorted(parameters.items()))


@dataclass
class Facts:
    """Builds each model the first time that it is needed, as a temporary table that hides any stored one."""

    database: duckdb.DuckDBPyConnection
    project: Project
    season_tables: Mapping[str, str]
    ready: set[str]
    ignored: Collection[str] = field(default=())

    def need(self, name: str) -> None:
        if name in self.ready:
            return
        model = self.project.models.get(name)
        for parent in model.parents if model else ():
            self.need(parent)
        kind = "view" if model and model.layer == "staging" else "table"
        sql = model.sql_ignoring(self.ignored) if model else self.season_tables[name]
        self.database.execute(f'create temporary {kind} "{name}" as {sql}')
        self.ready.add(name)

    def table(self, name: str) -> pl.DataFrame:
        self.need(name)
        return self.database.sql(f'from "{name}"').pl()

    def query(self, sql: str, parameters: Mapping[str, object]) -> pl.DataFrame:
        """Runs SQL that reads facts by their names."""
        for name in self.project.models.keys() & set(sql.replace(")", " ").split()):
            self.need(name)
        return self.database.sql(sql, params={key: value for key, value in parameters.items() if f"${key}" in sql}).pl()


@contextmanager
def _scratch_database() -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config={"temp_directory": ""}) as database:
        database.execute("set TimeZone = 'UTC'")
        yield database


@contextmanager
def ledger_facts(project: Project, season_tables: Mapping[str, str], ledger: Ledger) -> Iterator[Facts]:
    """The truth. It has no warehouse attached, so nothing in it can come from one."""
    with _scratch_database() as database:
        for name in ledger.names():
            database.read_parquet(list(map(str, ledger.files(name))), hive_partitioning=False).create_view(name)
        yield Facts(database, project, season_tables, set(ledger.names()))


@contextmanager
def reference_facts(
    project: Project,
    season_tables: Mapping[str, str],
    warehouse: Path,
    built: Path | None = None,
    ignoring: Collection[str] = (),
) -> Iterator[Facts]:
    """The facts from the warehouse alone. What dbt has `built` is reused, unless an ignored rule feeds it."""
    with _scratch_database() as database:
        database.execute(f"attach {literal(str(warehouse))} as warehouse (read_only); use warehouse")
        ready = set()
        if built:
            database.execute(
                f"attach {literal(str(built))} as built (read_only); set search_path = 'warehouse.main,built.main'"
            )
            tables = (name for name, model in project.models.items() if model.layer != "staging")
            ready = {name for name in tables if project.rules_behind(name).isdisjoint(ignoring)}
        yield Facts(database, project, season_tables, ready, ignoring)
