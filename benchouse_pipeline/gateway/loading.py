"""Copying a DuckDB warehouse's tables into SQLite or PostgreSQL."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.column_types import JSON, types_of
from benchouse_pipeline.gateway.connections import connect_duckdb, connect_postgres, connect_sqlite, explained
from benchouse_pipeline.gateway.tables import (
    Column,
    Table,
    key_clause,
    listed,
    literal,
    mark_restricted,
    quoted,
    sqlite_definition,
)
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.storage import built_aside

BATCH_ROWS = 8192
# DuckDB keeps every block that it has read until it reaches its limit. More threads would each hold rows back in
# memory, to keep them in order.
SOURCE_CONFIG: dict[str, Any] = {"memory_limit": "1GB", "threads": 1}


@contextmanager
def source_tables(source: Path, leave_out: tuple[str, ...]) -> Iterator[tuple[duckdb.DuckDBPyConnection, list[Table]]]:
    """The open file and its tables, without the columns to leave out. Views are in DuckDB's dialect, so they stay."""
    with (
        explained(Warehouse("duckdb", str(source)), "read"),
        connect_duckdb(str(source), **SOURCE_CONFIG) as database,
    ):
        tables = [table for table in read_tables("duckdb", database) if not table.is_view]
        mark_restricted(tables, leave_out)
        yield database, [table.without_restricted() for table in tables if table.readable]


def load(
    source: Path,
    target: Warehouse,
    *,
    replace: bool = False,
    leave_out: tuple[str, ...] = (),
    progress: Progress = unwatched,
) -> Warehouse:
    """Copies every table, with its keys and comments, or changes nothing. Gives `target` back.

    Without `replace`, an existing SQLite file, or a PostgreSQL table of the same name, is BadInput.
    `leave_out` names columns as `table.column`.
    """
    write = {"sqlite": _load_sqlite, "postgres": _load_postgres}[target.engine]
    with source_tables(source, leave_out) as (database, tables), explained(target, "load into", BadInput):
        write(database, tables, target, replace, progress)
    progress(len(tables), len(tables))
    return target


def sqlite_name(table: Table) -> str:
    """SQLite has no schemas."""
    return table.name if table.schema == "main" else f"{table.schema}_{table.name}"


def _sqlite_value(column: Column) -> str:
    name, types = quoted(column.name), types_of(column)
    if types is JSON:
        return f"to_json({name})::varchar"
    if types.sqlite == "REAL":
        return f"{name}::double"
    if types.sqlite in ("INTEGER", "BOOLEAN", "BLOB"):
        return name
    return f"{name}::timestamp::varchar" if types.postgres == "timestamptz" else f"{name}::varchar"


def _load_sqlite(
    database: duckdb.DuckDBPyConnection, tables: list[Table], target: Warehouse, replace: bool, progress: Progress
) -> None:
    path = Path(target.address)
    if path.is_dir() or (path.exists() and not replace):
        raise BadInput(f"{path} exists already; choose another name{'' if path.is_dir() else ', or use --replace'}")
    names = {table.full_name: quoted(sqlite_name(table)) for table in tables}
    with built_aside(path) as aside, closing(connect_sqlite(str(aside), writable=True)) as lite:
        lite.executescript("pragma journal_mode = off; pragma cache_size = -65536; begin")
        for done, table in enumerate(tables):
            progress(done, len(tables))
            name = names[table.full_name]
            lite.execute(sqlite_definition(table, lambda column: types_of(column).sqlite, names))
            database.execute(f"select {', '.join(map(_sqlite_value, table.columns))} from {table.sql_name}")
            while rows := database.fetchmany(BATCH_ROWS):
                lite.executemany(f"insert into {name} values ({', '.join('?' * len(table.columns))})", rows)
        lite.execute("analyze")
        lite.execute("commit")
        # SQLite would apply a replaced file's journal to the new one.
        for suffix in ("-wal", "-shm", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def _folded(name: str) -> str:
    """PostgreSQL reads an unquoted name as lower case, so only such a name works as it does in DuckDB."""
    return quoted(name.lower())


def _postgres_schema(table: Table) -> str:
    return _folded("public" if table.schema == "main" else table.schema)


def _postgres_text(column: Column) -> str:
    name, types = quoted(column.name), types_of(column)
    if types is JSON:
        return f"to_json({name})::varchar"
    return rf"'\x' || hex({name})" if types.postgres == "bytea" else f"{name}::varchar"


def _load_postgres(
    database: duckdb.DuckDBPyConnection, tables: list[Table], target: Warehouse, replace: bool, progress: Progress
) -> None:
    names = {table.full_name: f"{_postgres_schema(table)}.{_folded(table.name)}" for table in tables}
    with closing(connect_postgres(target.address)) as server, server.transaction():
        taken = [name for name in names.values() if _exists(server, "regclass", name)]
        if taken and not replace:
            some = taken[0].replace('"', "") + (f" and {len(taken) - 1} more of these tables" if taken[1:] else "")
            raise BadInput(f"{target.label} has {some} already; choose another database, or use --replace")
        if taken:
            # No CASCADE: somebody's view of one of these stops the load, and is not dropped with it.
            server.execute(f"drop table {', '.join(taken)}")
        for done, table in enumerate(tables):
            progress(done, len(tables))
            if not _exists(server, "regnamespace", _postgres_schema(table)):
                server.execute(f"create schema {_postgres_schema(table)}")
            _create_in_postgres(server, table, names[table.full_name])
            _copy_to_postgres(database, server, table, names[table.full_name])
        keys = [(names[table.full_name], key) for table in tables for key in table.keys]
        # After the rows, which is quicker, and foreign keys after the keys that they refer to.
        for name, key in sorted(keys, key=lambda pair: bool(pair[1].target)):
            server.execute(f"alter table {name} add {key_clause(key, _folded, names)}")
        if names:
            server.execute(f"analyze {listed(names.values(), str)}")


def _exists(server: Any, kind: str, name: str) -> bool:
    return bool(server.execute(f"select to_{kind}(%s) is not null", [name]).fetchone()[0])


def _create_in_postgres(server: Any, table: Table, name: str) -> None:
    columns = [f"{_folded(c.name)} {types_of(c).postgres}{' not null' * c.required}" for c in table.columns]
    comments = {f"table {name}": table.comment} | {f"column {name}.{_folded(c.name)}": c.comment for c in table.columns}
    remarks = [f"comment on {what} is {literal(text)}" for what, text in comments.items() if text]
    server.execute(";".join([f"create table {name} ({', '.join(columns)})", *remarks]))


def _copy_to_postgres(database: duckdb.DuckDBPyConnection, server: Any, table: Table, name: str) -> None:
    from pyarrow import csv

    values = ", ".join(f"{_postgres_text(column)} as c{n}" for n, column in enumerate(table.columns))
    with server.cursor().copy(f"copy {name} from stdin (format csv, freeze)") as copy:
        for batch in database.sql(f"select {values} from {table.sql_name}").to_arrow_reader(BATCH_ROWS):
            # Arrow quotes every text and leaves NULL bare, which is just how COPY tells '' from NULL.
            csv.write_csv(batch, text := io.BytesIO(), csv.WriteOptions(include_header=False))
            copy.write(text.getvalue())
