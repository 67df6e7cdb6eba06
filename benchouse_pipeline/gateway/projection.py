"""A copy of a database file without its restricted columns. No query can reach a value that is not in the file."""

from contextlib import closing, suppress
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from benchouse_pipeline.gateway.connections import connect_sqlite, driver_error
from benchouse_pipeline.gateway.tables import Column, Table, listed, literal, quoted, sqlite_definition


def remaining(tables: list[Table], projected: list[Table]) -> list[Table]:
    """The tables as they were declared, and the views as they now are."""
    now = {table.full_name: table for table in projected}
    return [now[table.full_name] if table.is_view else table for table in tables if table.full_name in now]


def _partial(target: Path) -> Path:
    """Where to build. A worker that was killed there must not leave what looks like a finished projection."""
    partial = target.with_name(f"partial{target.suffix}")
    for leftover in target.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    return partial


def _drop_broken_views(database: Any, tables: list[Table], error: type[Exception]) -> None:
    """Those that name a restricted column. One that selects * has merely lost it."""
    for view in (table for table in tables if table.is_view):
        try:
            database.execute(f"select * from {view.sql_name} limit 0").fetchall()
        except error:
            database.execute(f"drop view {view.sql_name}")


def project_duckdb(original: Any, tables: list[Table], target: Path) -> None:
    """Keys are left out: their indexes would take longer than the rows."""
    partial = _partial(target)
    [(name,)] = original.execute("select current_database()").fetchall()
    catalog = quoted(name)
    original.execute(f"attach {literal(str(partial))} as benchouse_projection")
    # The file is thrown away, so the slowest ways to compress it are not worth trying.
    original.execute("set disabled_compression_methods = 'fsst,zstd,alprd'")
    # Schemas, types, macros and views come whole.
    original.execute(f"copy from database {catalog} to benchouse_projection (schema)")
    stored = {table.full_name: table for table in tables if not table.is_view}
    for table in _referrers_first(stored):
        original.execute(f"drop table benchouse_projection.{table.sql_name}")
    for table in (table for table in stored.values() if table.readable):
        copy = f"benchouse_projection.{table.sql_name}"
        original.execute(f"create table {copy} as select {listed(table.readable)} from {catalog}.{table.sql_name}")
        for column in table.without_restricted().columns:
            if column.comment:
                original.execute(f"comment on column {copy}.{quoted(column.name)} is {literal(column.comment)}")
    # Views are tried under the catalog's name that they may use, with the original out of their reach.
    original.execute(f"use benchouse_projection; detach {catalog}")
    original.execute(f"alter database benchouse_projection set alias to {catalog}; use {catalog}.main")
    _drop_broken_views(original, tables, driver_error("duckdb"))
    original.execute("checkpoint")
    original.close()
    partial.replace(target)


def _referrers_first(tables: dict[str, Table]) -> list[Table]:
    targets = {name: {key.target for key in table.keys} - {"", name} for name, table in tables.items()}
    return [tables[name] for name in TopologicalSorter(targets).static_order()][::-1]


def project_sqlite(original: Path, tables: list[Table], target: Path) -> None:
    """Virtual tables are left out with their storage, since a full-text index holds the words of its source."""
    partial = _partial(target)
    names = {table.full_name: quoted(table.name) for table in tables}
    with closing(connect_sqlite(str(partial), writable=True)) as copy:
        copy.executescript("pragma journal_mode = off; pragma synchronous = off")
        copy.execute("attach ? as original", [f"{original.as_uri()}?mode=ro"])
        made = copy.execute(
            "select type, name, tbl_name, sql from original.sqlite_master where sql not null"
        ).fetchall()
        virtual = [name for _, name, _, sql in made if sql.lower().startswith("create virtual")]
        definitions = {name: sql for kind, name, _, sql in made if kind in ("table", "view")}
        for table in tables:
            if table.is_view:
                copy.execute(definitions[table.name])
            elif table.readable and not any(f"{table.name}_".startswith(f"{name}_") for name in virtual):
                _copy_sqlite_table(copy, table, definitions[table.name], names)
        copy.execute("detach original")
        for sql in (sql for kind, _, _, sql in made if kind == "index"):
            # An index of a restricted column has nothing left to index.
            with suppress(driver_error("sqlite")):
                copy.execute(sql)
        _drop_broken_views(copy, tables, driver_error("sqlite"))
        copy.execute("analyze")
    partial.replace(target)


def _copy_sqlite_table(copy: Any, table: Table, definition: str, names: dict[str, str]) -> None:
    source = f"original.{quoted(table.name)}"

    def declared(column: Column) -> str:
        """SQLite tells a column's collation only by using it."""
        value = f"select {quoted(column.name)} as v from {source} where 0 union all select 'a'"
        [(ignores_case, ignores_spaces)] = copy.execute(f"select v = 'A', v = 'a ' from ({value} limit 1)")
        return column.type + (" collate nocase" if ignores_case else " collate rtrim" if ignores_spaces else "")

    copy.execute(sqlite_definition(table.without_restricted(), declared, names) if table.restricted else definition)
    columns = listed(column.name for column in table.columns if not column.restricted and not column.generated)
    copy.execute(f"insert into {table.sql_name} ({columns}) select {columns} from {source}")
