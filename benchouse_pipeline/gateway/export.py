"""A warehouse and its handbook, and nothing else, for a product that must hold the data itself."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway import snowflake
from benchouse_pipeline.gateway.loading import load, source_tables
from benchouse_pipeline.gateway.tables import listed, literal
from benchouse_pipeline.gateway.warehouse import ENGINE_NAMES, Warehouse
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.storage import Stored, built_aside

Target = Literal["snowflake", "sqlite", "postgres"]
MANIFEST, HANDBOOK, SQLITE_FILE = "export.json", "handbook.md", "warehouse.sqlite"
# All that an export's folder may hold, and so all that replacing one may remove.
OUR_FILES = (MANIFEST, HANDBOOK, SQLITE_FILE, "create.sql", "load.sql", "data")


class Export(Stored):
    """What an export holds, for checking a load against."""

    season: str
    target: Target
    # By `schema.table` as the warehouse has it.
    rows: dict[str, int]
    restricted_left_out: list[str]
    restricted_included: list[str]


def require_room(folder: Path, replace: bool) -> None:
    """The folder is replaced whole, so it must be new, empty, or an earlier export that the user gave up."""
    if folder == Path.cwd() or (folder.exists() and not folder.is_dir()):
        raise BadInput(f"--out: {folder} is a file or the current folder; give a new folder")
    held = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if held and (MANIFEST not in held or held - set(OUR_FILES)):
        raise BadInput(f"--out: {folder} holds other files than an export's; give a new folder")
    if held and not replace:
        raise BadInput(f"--out: {folder} holds an export already; give a new folder, or use --replace")


def export_warehouse(
    source: Path,
    folder: Path,
    target: Literal["snowflake", "sqlite"] | Warehouse,
    *,
    season: str,
    handbook: str,
    restricted: Sequence[str] = (),
    include_restricted: bool = False,
    replace: bool = False,
    progress: Progress = unwatched,
) -> Export:
    """Writes `folder` whole or not at all. A Warehouse as `target` is a PostgreSQL database, which gets the rows."""
    require_room(folder, replace)
    leave_out = () if include_restricted else tuple(restricted)
    with source_tables(source, leave_out) as (database, tables):
        rows = {t.full_name: database.execute(f"select count(*) from {t.sql_name}").fetchall()[0][0] for t in tables}
    export = Export(
        season=season,
        target="postgres" if isinstance(target, Warehouse) else target,
        rows=rows,
        restricted_left_out=list(leave_out),
        restricted_included=list(restricted) if include_restricted else [],
    )
    with built_aside(folder) as aside:
        export.save(aside / MANIFEST)
        (aside / HANDBOOK).write_text(_handbook_for(export, handbook), "utf-8")
        if target == "snowflake":
            _write_parquet(source, aside, folder, leave_out, progress)
        else:
            into = target if isinstance(target, Warehouse) else Warehouse("sqlite", str(aside / SQLITE_FILE))
            load(source, into, replace=replace, leave_out=leave_out, progress=progress)
    return export


def _handbook_for(export: Export, handbook: str) -> str:
    """It names the dialect, and must not send an agent to the wrong one."""
    name = "Snowflake" if export.target == "snowflake" else ENGINE_NAMES[export.target]
    handbook = re.sub(rf"\b({'|'.join(ENGINE_NAMES.values())})\b", name, handbook)
    if export.target == "sqlite" and any(not table.startswith("main.") for table in export.rows):
        return f"{handbook.rstrip()}\n\nSQLite has no schemas, so `schema.table` is `schema_table` here.\n"
    return handbook


def _write_parquet(source: Path, aside: Path, folder: Path, leave_out: tuple[str, ...], progress: Progress) -> None:
    with source_tables(source, leave_out) as (database, tables):
        for done, table in enumerate(tables):
            progress(done, len(tables))
            file = aside / snowflake.parquet_path(table)
            file.parent.mkdir(parents=True, exist_ok=True)
            rows = f"select {listed(table.readable)} from {table.sql_name}"
            database.execute(f"copy ({rows}) to {literal(str(file))} (format parquet, row_group_size 32768)")
    (aside / "create.sql").write_text(snowflake.create_script(tables), "utf-8")
    (aside / "load.sql").write_text(snowflake.load_script(tables, folder), "utf-8")
    progress(len(tables), len(tables))
