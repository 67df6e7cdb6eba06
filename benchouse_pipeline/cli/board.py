"""Commands on the leaderboard and the runs behind it."""

import typer

app = typer.Typer(rich_markup_mode=None)
