"""Putting the warehouse on the engine that a season names."""

from pathlib import Path

from benchouse_pipeline.contoso.schema import TABLES
from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.connections import reading
from benchouse_pipeline.gateway.loading import load
from benchouse_pipeline.gateway.warehouse import Warehouse


def provide(source: Path, asked: Warehouse, *, replace: bool = False) -> bool:
    """Loads the DuckDB file if none of it is there yet, and says whether it did. Only `replace` overwrites anything."""
    if asked.engine == "duckdb" or not (replace or _is_empty(asked)):
        return False
    load(source, asked, replace=replace)
    return True


def holds_the_tables(server: Warehouse) -> bool:
    """All eight, with their columns. Whether it has a season's rows is for the oracles to tell."""
    found = _columns(server)
    return all(found.get(table.name) == [name.lower() for name in table.columns] for table in TABLES)


def _is_empty(asked: Warehouse) -> bool:
    if asked.engine == "sqlite":
        return not Path(asked.address).exists()
    return not _columns(asked).keys() & {table.name for table in TABLES}


def _columns(server: Warehouse) -> dict[str, list[str]]:
    with reading(server) as connection:
        tables = read_tables(server.engine, connection)
    return {table.name: [column.name for column in table.columns] for table in tables if table.schema == "public"}
