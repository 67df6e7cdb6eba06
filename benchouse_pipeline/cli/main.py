"""The entry point. Commands import what they need when they run, so that help and errors come at once."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from benchouse_pipeline.cli import (
    audit,
    board,
    evals,
    exchange,
    export,
    grading,
    layer,
    onboarding,
    run,
    season,
    serve,
    site,
    ui,
)
from benchouse_pipeline.cli.terminal import printable
from benchouse_pipeline.errors import BadInput, CheckFailed

app = typer.Typer(
    help="Is an analytics agent right, and why is it wrong? Start with: benchouse run practice",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run.run, grading.calibrate, grading.undecided, grading.decide, ui.ui):
    app.command()(command)
for commands in (board.app, site.app, audit.app, exchange.app, serve.app):
    app.add_typer(commands)
season.app.add_typer(export.app)
app.add_typer(season.app, name="season")
layer.app.add_typer(onboarding.app)
app.add_typer(layer.app, name="layer")
app.add_typer(evals.app, name="evals")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("benchouse-pipeline"))
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exit status 1 is a failed check or an incomplete run, and 2 is bad input."""
    try:
        app()
    except (BadInput, CheckFailed, OSError) as error:
        print(f"benchouse: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
