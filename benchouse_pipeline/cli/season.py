"""`benchouse season ...`."""

import secrets
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json, progress_bars
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.builds.layout import Build

app = typer.Typer(help="Start, build, inspect and close seasons.", no_args_is_help=True, rich_markup_mode=None)


def _built(season_id: str, sources_only: bool = False, replace: bool = False) -> "Build":
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.season_state import SeasonState
    from benchouse_pipeline.seasons import find_season

    home, season = Home.from_env(), find_season(season_id)
    if replace and SeasonState.of(home, season.id).closed_at:
        raise BadInput(f"season {season.id} is closed, so its build cannot be replaced; start a new season")
    build = Build.latest(home, season) if replace else Build.of(home, season)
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
    suite: Annotated[str | None, typer.Option(help="By default, commerce.")] = None,
    scale: Annotated[float | None, typer.Option(help="1, the default, is about 50,000 orders.")] = None,
    questions: Annotated[int | None, typer.Option(help="By default 300.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The simulated company's today.")] = None,
) -> None:
    """Write ./seasons/ID.yml."""
    from benchouse_pipeline.builds.lifecycle import new_season

    if sealed and seed is not None:
        raise BadInput("season new: --seed and --sealed exclude each other, since a sealed season draws its own seed")
    if not sealed and seed is None:
        seed = secrets.randbelow(10**9)
    path = new_season(Home.from_env(), season_id, seed, suite=suite, scale=scale, questions=questions, as_of=as_of)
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
) -> None:
    """Build a season and prove its goldens. Calls no model."""
    built = _built(season_id, sources_only, replace)
    print(f"Warehouse: {built.warehouse}")
    if not sources_only:
        bank = built.proved().bank
        print(f"Bank {bank.version}: {len(bank.questions)} questions, all proved.")


@app.command()
def show(season_id: SeasonId, as_json: AsJson = False) -> None:
    """For the operator: a season's fingerprint, warehouse, traps and incidents. Builds its sources if needed."""
    from benchouse_pipeline.builds.sources import inventory, outline

    built = _built(season_id, sources_only=True)
    season, drawn, contents = built.season, outline(built), inventory(built)
    bank = built.proved().bank if built.is_current else None
    counted = Counter(question.tier for question in bank.questions) if bank else None
    shown = season.model_dump(mode="json", include={"id", "suite", "seed", "commitment", "scale", "as_of", "judge"}) | {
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
    }
    if as_json:
        return print_json(shown)
    for name, value in shown.items():
        listed = [f"{key} {count}" for key, count in value.items()] if isinstance(value, dict) else value
        if value is not None:
            print(f"{name + ':':14}{', '.join(listed) if isinstance(listed, list) else listed}")
    return None


@app.command()
def questions(season_id: SeasonId, as_json: AsJson = False) -> None:
    """For the operator: the questions with their goldens. Builds the season if needed."""
    asked = _built(season_id).proved().bank.questions
    if as_json:
        return print_json([question.model_dump(mode="json", exclude={"naive_sql", "stale_sql"}) for question in asked])
    for question in asked:
        print(f"{question.id} [{question.tier}] {question.text}\n      {question.golden.value}")
    return None


@app.command()
def close(season_id: SeasonId) -> None:
    """Freeze the ranking, reveal a sealed seed, and release the questions and episodes."""
    from benchouse_pipeline.board.publish import publish
    from benchouse_pipeline.builds.lifecycle import close_season
    from benchouse_pipeline.builds.sealing import seed_of

    built = _built(season_id)
    released = close_season(built)
    publish(built.home)
    seed = seed_of(built.home, built.season)
    print(f"Season {season_id} is closed. Its seed is {seed}.\nQuestions and episodes: {released}")
    if built.season.commitment:
        print(f"Anyone can check the commitment with: printf 'benchouse:{seed}' | sha256sum")
