"""Commands on the leaderboard and the runs behind it."""

from typing import Annotated

import typer

from benchouse_pipeline.cli.run_names import RUN_HELP, RunName
from benchouse_pipeline.cli.terminal import AsJson, print_json
from benchouse_pipeline.errors import CheckFailed, unknown
from benchouse_pipeline.home import Home

app = typer.Typer(rich_markup_mode=None)

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. The board and the site show it.")]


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


@app.command()
def compare(
    before: Annotated[str, typer.Argument(metavar="BEFORE", help=RUN_HELP)],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="The run to set against it.")],
    judge: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the season's judge.")] = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if the whole 95% interval is below zero.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare two runs question by question: the difference, its interval and the questions that flipped."""
    from rich.console import Console

    from benchouse_pipeline.board.naming import find_run
    from benchouse_pipeline.board.pairing import compare_runs
    from benchouse_pipeline.board.printing import print_comparison

    home = Home.from_env()
    found = compare_runs(home, find_run(home, before), find_run(home, after), judge)
    if as_json:
        print_json(found.model_dump())
    else:
        print_comparison(Console(), found)
    if fail_on_regression and found.finding == "worse":
        raise CheckFailed(f"{found.after_run} is worse than {found.before_run}, by more than chance explains")


@app.command()
def invalidate(run: RunName, reason: Reason) -> None:
    """Withdraw a run from the ranking, for good. It keeps its files and its page."""
    from benchouse_pipeline.board import withdrawals
    from benchouse_pipeline.board.naming import find_run
    from benchouse_pipeline.board.publish import publish

    home = Home.from_env()
    folder = find_run(home, run, newest=False)
    already = withdrawals.invalidation(folder)
    record = withdrawals.invalidate(folder, reason)
    publish(home)
    print(f"Run {record.subject} {'was already' if already else 'is'} invalidated: {record.reason}")


@app.command("withdraw-scorer")
def withdraw_scorer(
    version: Annotated[str, typer.Argument(metavar="VERSION", help="As in the runs' scorer_version.")], reason: Reason
) -> None:
    """Stop ranking by a faulty version of the scorer, for good. Runs rank again once another version grades them."""
    from benchouse_pipeline.board import withdrawals
    from benchouse_pipeline.board.publish import publish

    home = Home.from_env()
    record = withdrawals.withdraw_scorer(home, version, reason)
    publish(home)
    print(f"Scorer version {record.subject} is withdrawn: {record.reason}")
    print("Runs that it graded are unranked until a release with another version grades them.")
