"""`benchouse evals`."""

import typer

from benchouse_pipeline.cli import evals_draft

app = typer.Typer(help="Your own benchmark, from your own dashboards.", no_args_is_help=True)
app.add_typer(evals_draft.app)
