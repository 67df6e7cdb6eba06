"""`benchouse evals draft`."""

import typer

app = typer.Typer()
