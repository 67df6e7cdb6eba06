"""`benchouse layer onboard`, `freeze` and `status`."""

import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from benchouse_pipeline.cli.layer import FormatName
from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json, printable, progress_bars
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.runs.identity import Series
    from benchouse_pipeline.runs.layer_rules import Entrant
    from benchouse_pipeline.seasons import Season

app = typer.Typer(rich_markup_mode=None)
EntrantName = Annotated[
    str, typer.Option("--entrant", metavar="NAME", help="As in the agent's file: its entrant, or else its name.")
]


def checked_entrant(name: str) -> str:
    from benchouse_pipeline.agents.interface import Label
    from benchouse_pipeline.user_files import validate

    checked: str = validate(Label, name, "--entrant")
    return checked


def _active_season(season_id: str) -> "Season":
    from benchouse_pipeline.season_state import SeasonState
    from benchouse_pipeline.seasons import find_season

    season = find_season(season_id)
    if SeasonState.of(Home.from_env(), season.id).closed_at:
        raise BadInput(f"season {season.id} is closed, so it takes no more layers")
    return season


def _account(name: str, entrant: "Entrant") -> dict[str, Any]:
    started, hours = entrant.onboarded_at, entrant.terms.onboarding_hours
    layers = [
        record.layer.model_dump(include={"format", "sha256"})
        | {
            "frozen_at": record.at,
            "unranked_reason": "; ".join(entrant.faults(record.layer, datetime.now(UTC))) or None,
        }
        for record in entrant.freezes
        if record.layer and record is entrant.freeze_of(record.layer)
    ]
    return {
        "entrant": name,
        "onboarded_at": started,
        "due_at": started + timedelta(hours=hours) if started and hours else None,
        "saw_questions_at": entrant.saw_questions_at,
        "layers": layers,
    }


def _print_account(account: dict[str, Any]) -> None:
    print(printable(account["entrant"]))
    for label, key in (("Onboarded", "onboarded_at"), ("Layer due", "due_at"), ("Saw questions", "saw_questions_at")):
        if account[key]:
            print(f"  {label:14}{account[key]:%Y-%m-%d %H:%M} UTC")
    for layer in account["layers"]:
        standing = f"not ranked: {layer['unranked_reason']}" if layer["unranked_reason"] else "can be ranked"
        frozen = f"{layer['frozen_at']:%Y-%m-%d %H:%M} UTC"
        print(f"  {'Frozen':14}{frozen}  {layer['format']} {layer['sha256'][:12]}  {standing}")


@app.command()
def onboard(
    season_id: SeasonId,
    entrant: EntrantName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for the vendor.")],
    as_json: AsJson = False,
) -> None:
    """Write the schema and handbook alone for a vendor, and start their clock. Builds the season if needed."""
    from benchouse_pipeline.cli.season import built_season
    from benchouse_pipeline.exchange import onboarding
    from benchouse_pipeline.runs.layer_entry import entrant_now

    season, name, folder = _active_season(season_id), checked_entrant(entrant), out.expanduser().resolve()
    onboarding.check_room(folder)
    build = built_season(season_id)
    onboarding.onboard(build.home, build.proved(), name, folder)
    account = _account(name, entrant_now(build.home, season, name))
    if as_json:
        return print_json(account | {"folder": str(folder)})
    print(printable(f"Wrote {onboarding.SCHEMA} and {onboarding.HANDBOOK} to {folder}."))
    _print_account(account)
    return print(f"Next: benchouse layer freeze {season.id} PATH --format F --entrant {shlex.quote(name)}")


@app.command()
def freeze(
    season_id: SeasonId,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The layer's folder, or its only file.")],
    format_name: FormatName,
    entrant: EntrantName,
    as_json: AsJson = False,
) -> None:
    """Store an entrant's layer under its hash, and score it. Exits with 1 if a run with it would not be ranked."""
    from benchouse_pipeline.builds.layer_use import score_frozen
    from benchouse_pipeline.cli.season import built_season
    from benchouse_pipeline.layers.formats import find_format
    from benchouse_pipeline.runs import layer_entry
    from benchouse_pipeline.runs.layer_store import LayerStore

    home, season, name = Home.from_env(), _active_season(season_id), checked_entrant(entrant)
    # Before any build, which would be on the entrant's clock.
    layer = layer_entry.freeze(home, season, name, path.expanduser(), find_format(format_name).name, by_command=True)
    known, copy = layer_entry.entrant_now(home, season, name), LayerStore(home, season.id).copy_of(layer)
    figures = None
    if season.suite == "commerce":
        build = built_season(season_id)
        with progress_bars() as watcher:
            score = score_frozen(build, layer, watcher("Scoring the layer"))
        figures = score.figures
        if score.failure:
            print(printable(f"It is frozen, but could not be scored: {score.failure}"), file=sys.stderr)
    if as_json:
        print_json(_account(name, known) | dict(figures or {}) | {"sha256": layer.sha256, "copy": str(copy)})
    else:
        _print_account(_account(name, known))
        print(printable(f"The frozen copy: {copy}"))
        if figures:
            print(f"Coverage {figures.coverage:.1%} (baseline {figures.baseline:.1%}), enrichment {figures.enrichment}")
    if faults := known.faults(layer, datetime.now(UTC)):
        raise CheckFailed(f"a run with this layer will be shown and not ranked: {'; '.join(faults)}")


@app.command()
def status(season_id: SeasonId, as_json: AsJson = False) -> None:
    """Each entrant's onboarding, time limit and frozen layers."""
    from benchouse_pipeline.runs.layer_rules import Entrants
    from benchouse_pipeline.runs.layer_store import LayerStore
    from benchouse_pipeline.season_state import SeasonState, SeasonTerms, terms_of
    from benchouse_pipeline.seasons import find_season

    home, season = Home.from_env(), find_season(season_id)
    fixed = SeasonTerms.of(home, season.id) if SeasonState.of(home, season.id).closed_at else None
    entrants = Entrants.of(LayerStore(home, season.id), fixed or terms_of(season))
    accounts = [_account(name, entrants.named(name)) for name in entrants.names()]
    if as_json:
        return print_json(accounts)
    for account in accounts:
        _print_account(account)
    return None if accounts else print(f"No entrant of {season.id} has been onboarded or had a layer frozen.")


def warn_if_unscored(series: "Series") -> None:
    from benchouse_pipeline.runs.layer_store import LayerStore

    store, folder = LayerStore(series.home, series.exam.season.id), series.finished()
    layer = folder.run().layer if folder else None
    if layer and (score := store.score(series.exam.bank.version, layer)) and score.failure:
        cause = f"{score.failure}. Its run stands, and the same command tries again"
        print(printable(f"The layer of {series.spec.name} could not be scored: {cause}"), file=sys.stderr)


def enter_ahead(series: "Series") -> None:
    """Freezes a new run's layer before any agent of the command is asked, and says what will not count."""
    from benchouse_pipeline.runs.layer_entry import enter_layer, entrant_now, served_layer

    home, season, spec = series.home, series.exam.season, series.spec
    if spec.semantic_layer.lower() == "none":
        return
    layer = enter_layer(home, series.exam, spec)
    served = served_layer(home, season.id, spec, layer)
    faults = entrant_now(home, season, series.entrant).faults(layer, datetime.now(UTC))
    notes = [f"will be shown and not ranked: {fault}" for fault in faults]
    notes += [f"goes without {name}: {why}" for name, why in served.opened.unreadable.items()] if served else []
    for note in notes:
        print(printable(f"Agent {spec.name} {note}"), file=sys.stderr)
