"""`benchouse season ...`."""

import secrets
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json, progress_bars
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.builds.layout import Build

app = typer.Typer(help="Start, build, inspect and close seasons.", no_args_is_help=True, rich_markup_mode=None)


def built_season(season_id: str, sources_only: bool = False, replace: bool = False, restore: bool = False) -> "Build":
    """The season's build, with whatever it lacked made first."""
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.season_state import SeasonState
    from benchouse_pipeline.seasons import find_season

    home, season = Home.from_env(), find_season(season_id)
    if replace and SeasonState.of(home, season.id).closed_at:
        raise BadInput(f"season {season.id} is closed, so its build cannot be replaced; start a new season")
    build = Build.latest(home, season) if replace else Build.of(home, season, restoring=restore)
    if restore:
        from benchouse_pipeline.builds.rebuild import restore_warehouse

        with progress_bars() as watcher:
            restore_warehouse(build, watcher("Restoring the warehouse"))
    if not (build.has_sources if sources_only else build.is_current):
        from benchouse_pipeline.orchestration.in_process import materialize_season, materialize_sources
        from benchouse_pipeline.orchestration.request import Request

        with progress_bars() as watcher:
            (materialize_sources if sources_only else materialize_season)(Request(build, watcher=watcher))
    return build


@app.command()
def new(
    season_id: Annotated[str, typer.Argument(metavar="ID")],
    seed: Annotated[int | None, typer.Option(help="By default, a random one.")] = None,
    sealed: Annotated[
        bool, typer.Option("--sealed", help="Keep the seed out of the file until the season closes.")
    ] = False,
    suite: Annotated[str | None, typer.Option(help="commerce, the default, or contoso.")] = None,
    engine: Annotated[str | None, typer.Option(help="For Contoso: duckdb, the default, sqlite or postgres.")] = None,
    scale: Annotated[
        float | None, typer.Option(help="1, the default, is about 50,000 orders, or 20,000 in Contoso.")
    ] = None,
    questions: Annotated[int | None, typer.Option(help="By default 300, or 100 in Contoso.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The simulated company's today.")] = None,
) -> None:
    """Write ./seasons/ID.yml."""
    from benchouse_pipeline.builds.lifecycle import new_season

    if sealed and seed is not None:
        raise BadInput("season new: --seed and --sealed exclude each other, since a sealed season draws its own seed")
    if not sealed and seed is None:
        seed = secrets.randbelow(10**9)
    settings = {"suite": suite, "engine": engine, "scale": scale, "questions": questions, "as_of": as_of}
    path = new_season(Home.from_env(), season_id, seed, **settings)
    print(f"Wrote {path}. Next: benchouse run {season_id}")
    if sealed:
        print(f"Its seed is only in {Home.from_env().root / 'sealed'}. Back that folder up.")


@app.command()
def build(
    season_id: SeasonId,
    sources_only: Annotated[
        bool, typer.Option("--sources-only", help="Stop after the ledger and the warehouse.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Rebuild a season that is in play. If its bank changes, its runs lose their rank."
        ),
    ] = False,
    restore: Annotated[
        bool,
        typer.Option("--restore", help="Put a changed warehouse back as it was built, on the season's engine too."),
    ] = False,
) -> None:
    """Build a season and prove its goldens. Calls no model."""
    from benchouse_pipeline.runs.health import check_before_run
    from benchouse_pipeline.season_state import record_terms

    built = built_season(season_id, sources_only, replace, restore)
    record_terms(built.home, built.season)
    if not sources_only:
        check_before_run(built.home, built.proved())
    print(f"Warehouse: {built.warehouse}")
    if not sources_only:
        bank = built.proved().bank
        print(f"Bank {bank.version}: {len(bank.questions)} questions, all proved.")


@app.command()
def show(season_id: SeasonId, as_json: AsJson = False) -> None:
    """For the operator: a season's fingerprint, warehouse, traps and incidents. Builds its sources if needed."""
    from benchouse_pipeline.builds.sources import inventory, outline
    from benchouse_pipeline.runs.health import latest_check

    built = built_season(season_id, sources_only=True)
    season, drawn, contents = built.season, outline(built), inventory(built)
    bank = built.proved().bank if built.is_current else None
    counted = Counter(question.tier for question in bank.questions) if bank else None
    check = latest_check(built.home, season.id)
    check = check if check and bank and check.bank_version == bank.version else None
    settings = {"id", "suite", "engine", "seed", "commitment", "scale", "as_of", "judge"}
    shown = season.model_dump(mode="json", include=settings) | {
        "company": drawn.company,
        "fingerprint": contents.fingerprint,
        "warehouse": str(built.warehouse),
        "rows": sum(contents.rows.values()),
        "values": contents.values,
        "bank_version": bank and bank.version,
        "tiers": {tier: counted[tier] if counted else planned for tier, planned in season.tier_counts().items()},
        "incidents": drawn.incidents,
        "traps": drawn.traps,
        "seconds": drawn.seconds,
        "suite_valid": check and check.suite_valid,
        "environment_healthy": check and check.environment_healthy,
    }
    if as_json:
        return print_json(shown)
    for name, value in shown.items():
        listed = [f"{key} {count}" for key, count in value.items()] if isinstance(value, dict) else value
        if value is not None:
            print(f"{name + ':':21}{', '.join(listed) if isinstance(listed, list) else listed}")
    return None


@app.command()
def questions(season_id: SeasonId, as_json: AsJson = False) -> None:
    """For the operator: the questions with their goldens. Builds the season if needed."""
    asked = built_season(season_id).proved().bank.questions
    if as_json:
        for_controls = {"naive_sql", "stale_sql", "workings", "forbidden_sql"}
        return print_json([question.model_dump(mode="json", exclude=for_controls) for question in asked])
    for question in asked:
        print(f"{question.id} [{question.tier}] {question.text}\n      {question.golden.value}")
    return None


@app.command("sql-server")
def sql_server(
    season_id: SeasonId, out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]
) -> None:
    """For the operator: a Contoso season's schema, data, load script and oracles in T-SQL. They have never been run."""
    from benchouse_pipeline.builds.contoso import write_sql_server_scripts
    from benchouse_pipeline.seasons import find_season

    if find_season(season_id).suite != "contoso":
        raise BadInput(f"season {season_id}: suite: only the contoso suite has scripts for SQL Server")
    folder = out.expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"--out: {out} is not an empty folder; choose another")
    write_sql_server_scripts(built_season(season_id), folder)
    print(f"Wrote schema.sql, load.sql, oracles.sql and data/ in {out}. They have never been run on SQL Server.")


@app.command()
def close(season_id: SeasonId) -> None:
    """Freeze the ranking, reveal a sealed seed, and release the questions and episodes."""
    from benchouse_pipeline.board.publish import publish
    from benchouse_pipeline.builds.lifecycle import close_season
    from benchouse_pipeline.builds.sealing import seed_of

    built = built_season(season_id)
    released = close_season(built)
    publish(built.home)
    seed = seed_of(built.home, built.season)
    print(f"Season {season_id} is closed. Its seed is {seed}.\nQuestions and episodes: {released}")
    if built.season.commitment:
        print(f"Anyone can check the commitment with: printf 'benchouse:{seed}' | sha256sum")
