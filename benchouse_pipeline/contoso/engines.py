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


def _is_empty(asked: Warehouse) -> bool:
    if asked.engine == "sqlite":
        return not Path(asked.address).exists()
    with reading(asked) as server:
        present = {table.full_name for table in read_tables(asked.engine, server)}
    return not present & {f"public.{table.name}" for table in TABLES}
