"""`benchouse layer ...`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.season import built_season
from benchouse_pipeline.cli.terminal import AsJson, SeasonId, print_json, printable
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.layers.formats import FORMATS, find_format

if TYPE_CHECKING:
    from benchouse_pipeline.layers.reference import Reference
    from benchouse_pipeline.layers.scoring import LayerScore

app = typer.Typer(
    help="Export a season's semantic layer, or score another against it.", no_args_is_help=True, rich_markup_mode=None
)
FormatName = Annotated[str, typer.Option("--format", metavar="F", help=f"One of {', '.join(FORMATS)}.")]


def _reference(season_id: str) -> "Reference":
    from benchouse_pipeline.builds.layers import check_has_layers, reference_of
    from benchouse_pipeline.seasons import find_season

    check_has_layers(find_season(season_id))
    return reference_of(built_season(season_id))


def _warn_if_active(season_id: str, warning: str) -> None:
    from benchouse_pipeline.season_state import SeasonState
    from benchouse_pipeline.seasons import find_season

    if not SeasonState.of(Home.from_env(), find_season(season_id).id).closed_at:
        print(warning, file=sys.stderr)


@app.command()
def export(
    season_id: SeasonId,
    format_name: FormatName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. No file in it is replaced.")],
) -> None:
    """Write the season's reference layer, with its models and a README. Builds the season if needed."""
    from benchouse_pipeline.layers.export import PRIVATE, export_layer

    chosen = find_format(format_name)
    manifest = _reference(season_id).manifest
    left_out, atoms = len(export_layer(manifest, chosen.name, out).left_out), len(manifest.atoms)
    print(f"Wrote {atoms - left_out} of {atoms} atoms for {chosen.title}. Next: {out / 'README.md'}")
    _warn_if_active(season_id, PRIVATE)


def _print_score(score: "LayerScore") -> None:
    print(f"Coverage:   {score.coverage:.1%} ({len(score.matched)} of {score.atoms} atoms)")
    print(f"Baseline:   {score.baseline:.1%} for {find_format(score.format).title}")
    print(f"Enrichment: {score.enrichment}")
    lists = {
        "Defined": [f"{atom}, by {name}" for atom, name in score.matched.items()],
        "Missing": score.missing,
        "Extra": score.extra,
        "Unreadable": [f"{problem.name}: {problem.reason}" for problem in score.unreadable],
    }
    for heading, lines in lists.items():
        if lines:
            print(f"\n{heading}", *(f"  {printable(line)}" for line in lines), sep="\n")


@app.command()
def score(
    season_id: SeasonId,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The layer's folder, or its only file.")],
    format_name: FormatName,
    as_json: AsJson = False,
) -> None:
    """A layer's coverage and enrichment, from running its definitions. Builds the season if needed."""
    from benchouse_pipeline.layers.scoring import score_layer

    chosen = find_format(format_name)
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")
    result = score_layer(_reference(season_id), path, chosen.name)
    if as_json:
        print_json(result.model_dump())
    else:
        _print_score(result)
    _warn_if_active(season_id, "The lists name the season's traps. Keep them private while the season is active.")
