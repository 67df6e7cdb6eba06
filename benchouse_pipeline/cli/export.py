"""`benchouse season export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json, printable, progress_bars
from benchouse_pipeline.errors import BadInput, unknown

if TYPE_CHECKING:
    from benchouse_pipeline.gateway.warehouse import Warehouse

app = typer.Typer(rich_markup_mode=None)


def _target(to: str | None, url: str | None) -> "Literal['snowflake', 'sqlite'] | Warehouse":
    """A server is tried now, so that a wrong URL is not found out after a build."""
    from benchouse_pipeline.gateway.warehouse import find_warehouse, postgres_at

    name = (to or ("postgres" if url else "snowflake")).strip().lower()
    if name in ("postgres", "postgresql"):
        if not url:
            raise BadInput("--url: give the PostgreSQL database to load into")
        return find_warehouse(postgres_at(url).address)
    if not name.isalnum():
        raise BadInput("--to: give snowflake, sqlite or postgres; a database's address goes in --url")
    if name not in ("snowflake", "parquet", "sqlite"):
        raise BadInput(f"--to: {unknown('target', name, ('snowflake', 'sqlite', 'postgres'))}")
    if url:
        raise BadInput(f"--url: only --to postgres takes one, not --to {name}")
    return "sqlite" if name == "sqlite" else "snowflake"


@app.command()
def export(
    season_id: SeasonId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for the handbook and any files.")],
    to: Annotated[
        str | None,
        typer.Option(metavar="TARGET", help="snowflake (Parquet and load scripts; the default), sqlite or postgres."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The PostgreSQL database. Put its password in PGPASSWORD."),
    ] = None,
    include_restricted: Annotated[
        bool, typer.Option("--include-restricted", help="Keep the restricted columns, which nothing there will guard.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace an earlier export, and PostgreSQL tables of the same names.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a season's warehouse and handbook, and nothing private, for a hosted product. Builds it if needed."""
    from benchouse_pipeline.cli.season import built_season
    from benchouse_pipeline.gateway.export import export_warehouse, require_room

    target, folder = _target(to, url), out.expanduser().resolve()
    require_room(folder, replace)
    proved = built_season(season_id).proved()
    with progress_bars() as watcher:
        written = export_warehouse(
            proved.warehouse,
            folder,
            target,
            season=proved.season.id,
            handbook=proved.bank.handbook,
            restricted=proved.bank.restricted,
            include_restricted=include_restricted,
            replace=replace,
            progress=watcher("Exporting"),
        )
    if as_json:
        return print_json(written.model_dump(mode="json") | {"folder": str(folder)})
    place = str(folder) if isinstance(target, str) else f"{target.label}, and the handbook to {folder}"
    print(printable(f"Exported {sum(written.rows.values()):,} rows in {len(written.rows)} tables to {place}."))
    if written.restricted_left_out:
        print(f"Left out as restricted: {', '.join(written.restricted_left_out)}.")
    if written.restricted_included:
        print(f"Restricted, and now unguarded: {', '.join(written.restricted_included)}.")
    if target == "snowflake":
        print("Run create.sql and then load.sql in a new database. They have never been run on Snowflake.")
    return None
