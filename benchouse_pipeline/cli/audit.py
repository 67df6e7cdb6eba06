"""`benchouse audit` and `benchouse write-off`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.board import Reason
from benchouse_pipeline.cli.terminal import AsJson, print_json, progress_bars
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.board.audits import Audit

app = typer.Typer(rich_markup_mode=None)


@app.command()
def audit(
    season_id: Annotated[
        str | None, typer.Argument(metavar="[SEASON]", help="By default, all that are built here and not closed.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the nightly audit now. It spends nothing unless a season's file opts in."""
    from benchouse_pipeline.audit.choosing import active_seasons, check_is_active

    home = Home.from_env()
    if season_id:
        check_is_active(home, season_id)
    if not (seasons := [season_id] if season_id else active_seasons(home)):
        print("No season is built here and still active, so there is nothing to audit.", file=sys.stderr)
    audits, failures = _audit_each(home, seasons) if seasons else ([], [])
    if as_json:
        print_json([each.model_dump(mode="json") for each in audits])
    else:
        for each in audits:
            _print(each)
    if failures:
        raise CheckFailed(" ".join(failures))


def _audit_each(home: Home, seasons: list[str]) -> "tuple[list[Audit], list[str]]":
    from benchouse_pipeline.board.audits import Audit, audit_files
    from benchouse_pipeline.orchestration.in_process import materialize_audit

    audits, failures = list[Audit](), list[str]()
    with progress_bars() as watcher:
        for season_id in seasons:
            earlier = audit_files(home, season_id)
            try:
                materialize_audit(home, season_id, watcher)
            except CheckFailed as failure:
                failures.append(str(failure))
            except (BadInput, OSError) as error:
                failures.append(f"season {season_id} could not be audited: {error}.")
            audits += map(Audit.load, audit_files(home, season_id)[len(earlier) :][-1:])
    return audits, failures


def _print(audit: "Audit") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    styles = {"passed": "green", "limited": "yellow", "failed": "bold red", "off": "dim"}
    table = Table("Check", "Status", "Checked", box=None, pad_edge=False)
    table.columns[2].justify = "right"
    table.add_column("Found", overflow="fold")
    for check in audit.checks:
        table.add_row(
            check.name, Text(check.status, styles[check.status]), f"{check.checked:,}", Text(check.in_brief())
        )
    spent = f", for ${audit.cost_usd:,.2f}" if audit.cost_usd else ""
    print(f"Season {audit.season} {'passed' if audit.passed else 'FAILED'} its audit in {audit.seconds:g} s{spent}")
    Console().print(table)


@app.command()
def write_off(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="The whole id, as the audit gives it.")], reason: Reason
) -> None:
    """Say in public that a run's folder is lost for good. The audit then notes it, and no longer fails for it."""
    from benchouse_pipeline.audit.hashes import write_off_run

    print(f"Run {run_id} is written off: {write_off_run(Home.from_env(), run_id, reason).reason}")
