"""`benchouse site` and `benchouse view`."""

import typer

app = typer.Typer(rich_markup_mode=None)
