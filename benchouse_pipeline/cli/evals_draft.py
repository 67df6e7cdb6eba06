"""`benchouse evals draft`."""

from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, print_json, printable
from benchouse_pipeline.errors import CheckFailed

if TYPE_CHECKING:
    from benchouse_pipeline.evals.drafting.draft import Drafted

app = typer.Typer()


@app.command()
def draft(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="YAML lists of charts, Tableau workbooks, Lightdash folders, CSV exports or screenshots.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder of evals. Each dashboard gets one in it.")
    ] = Path("evals"),
    warehouse: Annotated[str | None, typer.Option(metavar="FILE|URL", help="Where charts' queries are run.")] = None,
    dashboard: Annotated[str | None, typer.Option(metavar="NAME", help="Put all the charts under this name.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The dashboard's address.")] = None,
    period: Annotated[
        str | None, typer.Option(metavar="DATES", help="For charts without dates, such as 2026-06.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The day of the export or the data. By default, today.")
    ] = None,
    locale: Annotated[
        str | None, typer.Option(metavar="NAME", help="How numbers and dates are written, such as de_DE.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of CSV that is not Unicode, such as cp1252.")
    ] = None,
    models: Annotated[Path | None, typer.Option(metavar="DIR", help="The models behind Lightdash's charts.")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="ID", help="The Claude model to send screenshots to. This costs money.")
    ] = None,
    max_cost: Annotated[float, typer.Option(metavar="USD", help="The most that screenshots may cost.")] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Draft evals and a skill from a dashboard's verified numbers."""
    from dataclasses import asdict

    from benchouse_pipeline.evals.drafting import draft as drafting
    from benchouse_pipeline.evals.drafting.database import LIMITS, Database
    from benchouse_pipeline.evals.drafting.options import checked_options
    from benchouse_pipeline.gateway.gateway import Gateway
    from benchouse_pipeline.gateway.warehouse import find_warehouse

    options = checked_options(date.today(), as_of, period, locale, encoding, dashboard, url, models)
    vision = None
    if model:
        from benchouse_pipeline.evals.drafting.screenshots import Vision
        from benchouse_pipeline.home import Home

        vision = Vision(model, max_cost, Home.from_env().cache / "screenshots")
    with ExitStack() as stack:
        database = Database(stack.enter_context(Gateway(find_warehouse(warehouse), LIMITS))) if warehouse else None
        if vision:
            stack.callback(lambda: typer.echo(f"Reading screenshots cost ${vision.spent_usd:.4f}.", err=True))
        results = drafting.draft(sources, out, options, database, vision)
    if as_json:
        print_json(
            [asdict(each) | {"skipped": [{"chart": a, "reason": b} for a, b in each.skipped]} for each in results]
        )
    else:
        for each in results:
            _show(each)
    if short := [each.dashboard for each in results if len(each.evals) < drafting.FEWEST]:
        raise CheckFailed(f"fewer than {drafting.FEWEST} evals could be drafted for: {', '.join(short)}")


def _show(drafted: "Drafted") -> None:
    lines = [f"{drafted.dashboard}: {len(drafted.evals)} evals in {drafted.folder}"]
    lines += [f"  {name}: {outcome}" for name, outcome in drafted.evals.items()]
    lines += [f"  skill.md: {drafted.skill}"] if drafted.skill else []
    lines += [f"  skipped {title!r}: {reason}" for title, reason in drafted.skipped]
    for line in lines:
        print(printable(line))
