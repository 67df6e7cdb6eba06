"""Commands on the leaderboard and the runs behind it."""

from typing import Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, print_json
from benchouse_pipeline.errors import unknown
from benchouse_pipeline.home import Home

app = typer.Typer(rich_markup_mode=None)


def show_board(home: Home, season_id: str | None, as_json: bool) -> None:
    """Publishes the board and prints it."""
    from rich.console import Console

    from benchouse_pipeline.board.printing import board_rows, print_board
    from benchouse_pipeline.board.publish import publish

    if home.runs.exists():
        publish(home)
    if as_json:
        print_json(board_rows(home, season_id))
    else:
        print_board(home, Console(), season_id)


@app.command()
def board(
    season_id: Annotated[str | None, typer.Argument(metavar="[SEASON]", help="By default, every season.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the leaderboard."""
    from benchouse_pipeline.seasons import season_files

    home = Home.from_env()
    known = {*season_files(), *(folder.name for folder in home.root.glob("seasons/*"))}
    if season_id and season_id not in known:
        raise unknown("season", season_id, known)
    show_board(home, season_id, as_json)
