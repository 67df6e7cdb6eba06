"""What a vendor is given to write a layer from: the schema and the handbook, and no row or question."""

from pathlib import Path

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.loading import source_tables
from benchouse_pipeline.gateway.tables import Table, key_clause, literal, quoted
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.layer_entry import entrant_now
from benchouse_pipeline.runs.layer_store import LayerRecord, LayerStore
from benchouse_pipeline.season_state import record_terms
from benchouse_pipeline.storage import built_aside

SCHEMA, HANDBOOK = "schema.sql", "handbook.md"


def check_room(folder: Path) -> None:
    """It is replaced whole, so it must be new, empty or an earlier onboarding export."""
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or folder == Path.cwd() or held not in (set(), {SCHEMA, HANDBOOK}):
        raise BadInput(f"--out: {folder} is a file, the current folder or holds other files; give a new folder")


def onboard(home: Home, proved: ProvedSeason, entrant: str, folder: Path) -> None:
    """Writes the export, and starts the entrant's clock unless it has been started."""
    check_room(folder)
    with built_aside(folder) as aside:
        aside.mkdir()
        (aside / SCHEMA).write_text(_schema(proved), "utf-8")
        (aside / HANDBOOK).write_text(proved.bank.handbook, "utf-8")
        record_terms(home, proved.season)
        # Before the folder appears, so that there is never an export without a clock.
        if not entrant_now(home, proved.season, entrant).onboarded_at:
            LayerStore(home, proved.season.id).add(LayerRecord(event="onboarded", entrant=entrant))


def _schema(proved: ProvedSeason) -> str:
    """DuckDB statements that make the warehouse's tables, empty, with all that `describe_table` tells."""
    with source_tables(proved.warehouse, tuple(proved.bank.restricted)) as (_, tables):
        schemas = [f"create schema if not exists {quoted(name)};" for name in sorted({t.schema for t in tables})]
        names = {table.full_name: table.sql_name for table in tables}
        return "\n\n".join(["\n".join(schemas), *(_definition(table, names) for table in tables)]) + "\n"


def _definition(table: Table, names: dict[str, str]) -> str:
    columns = ",\n".join(f"  {quoted(c.name)} {c.type}{' not null' * c.required}" for c in table.columns)
    comments = {f"table {table.sql_name}": table.comment}
    comments |= {f"column {table.sql_name}.{quoted(column.name)}": column.comment for column in table.columns}
    lines = [
        f"create table {table.sql_name} (\n{columns}\n);",
        # As remarks, since a foreign key cannot name a table that comes later.
        *(f"-- {key_clause(key, quoted, names)}" for key in table.keys if not key.target or key.target in names),
        *(f"comment on {subject} is {literal(text)};" for subject, text in comments.items() if text),
    ]
    return "\n".join(lines)
