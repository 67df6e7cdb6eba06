"""`benchouse evals run` and `benchouse evals list`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli import evals_draft
from benchouse_pipeline.cli.terminal import AsJson, MaxCost, MaxEpisodes, print_json, printable, progress_bars
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.evals.report import Report

app = typer.Typer(help="Your own benchmark, from your own dashboards.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(evals_draft.app)

Evals = Annotated[Path, typer.Argument(metavar="PATH", help="A folder of evals, or one eval's file.")]
Warehouse = Annotated[
    str | None, typer.Option(metavar="FILE|URL", help="A DuckDB or SQLite file, or a PostgreSQL URL. Only read.")
]
RowsInReports = Annotated[bool, typer.Option("--rows-in-reports", help="Let reasons quote answers and results.")]


@contextmanager
def _faults_listed(junit: Path | None = None, *, with_rows: bool = False) -> Iterator[None]:
    """A line for each fault."""
    from benchouse_pipeline.evals.checking import Refused

    try:
        yield
    except (CheckFailed, KeyboardInterrupt):
        _write_refusal(junit, "incomplete", ["the run stopped before it could be graded"])
        raise
    except BadInput as error:
        refused = error if isinstance(error, Refused) else Refused("bad_input", [str(error)], [])
        _write_refusal(junit, refused.kind, refused.faults if with_rows else refused.reportable)
        if len(refused.faults) == 1:
            raise
        print(*map(printable, refused.faults), sep="\n", file=sys.stderr)
        raise BadInput(f"{len(refused.faults):,} faults, listed above; no agent was asked") from None


def _write_refusal(junit: Path | None, kind: str, faults: list[str]) -> None:
    if junit:
        from benchouse_pipeline.evals.junit import write_refusal

        write_refusal(junit, kind, faults)


def _share(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        share = float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise BadInput(f"--threshold: give a share such as 0.9 or 90%, not {text!r}")
    return share


def _require_writable(option: str, path: Path | None) -> None:
    """Before anything is spent."""
    if path and (path.is_dir() or any(parent.is_file() for parent in path.parents)):
        raise BadInput(f"{option}: {path} cannot be written as a file")


@app.command()
def run(
    path: Evals,
    agent: Annotated[str, typer.Option(metavar="FILE", help="An agent's file.")],
    warehouse: Warehouse = None,
    skill: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Markdown to add to the handbook. May be repeated.")
    ] = None,
    judge: Annotated[str, typer.Option(metavar="NAME", help="'offline' or a model id.")] = "offline",
    repeats: Annotated[int, typer.Option(min=1, max=20, help="An eval passes if most of them do.")] = 3,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="Episodes at once. By default 8.")] = None,
    max_cost: MaxCost = None,
    max_episodes: MaxEpisodes = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the last run's answers, and ask the rest.")] = False,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Compare with these earlier results.")] = None,
    save_baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as a baseline.")] = None,
    threshold: Annotated[
        str | None, typer.Option(metavar="SHARE", help="The share of evals that must pass. By default, all.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    rows_to_judge: Annotated[bool, typer.Option("--rows-to-judge", help="Show result rows to a model judge.")] = False,
    rows_in_reports: RowsInReports = False,
    as_json: AsJson = False,
) -> None:
    """Ask an agent every eval, afresh, and report by eval, criterion and dashboard.

    Exit status 1 is a wrong, undecided or incomplete eval. 2 is bad input, found before anything is spent.
    """
    from benchouse_pipeline.evals.printing import report_lines
    from benchouse_pipeline.evals.running import Cost, Order, run_evals

    _require_writable("--junit", junit)
    cost = Cost()
    with _faults_listed(junit, with_rows=rows_in_reports), progress_bars(cost) as watcher:
        _require_writable("--save-baseline", save_baseline)
        order = Order(
            path=path.expanduser(),
            agent=agent,
            warehouse=warehouse,
            skills=tuple(skill or ()),
            judge=judge,
            repeats=repeats,
            concurrency=concurrency,
            max_cost=max_cost,
            max_episodes=max_episodes,
            resume=resume,
            baseline=baseline,
            threshold=_share(threshold),
            rows_to_judge=rows_to_judge,
        )
        report = run_evals(Home.from_env(), order, watcher, cost)
    if junit:
        from benchouse_pipeline.evals.junit import write_junit

        write_junit(junit, report, with_rows=rows_in_reports)
    if as_json:
        print_json(report.as_json(with_rows=rows_in_reports))
    else:
        print(*report_lines(report, with_rows=rows_in_reports), sep="\n")
    _conclude(report, save_baseline)


def _conclude(report: "Report", save_baseline: Path | None) -> None:
    from benchouse_pipeline.evals.baseline import write_baseline

    failures = report.failures()
    if report.stop:
        failures.append(f"the run stopped, and --resume goes on with it: {report.stop}")
    if save_baseline and report.is_whole:
        write_baseline(save_baseline, report.agent, report.judge, report.results)
    elif save_baseline:
        failures.append("no baseline was saved")
    if failures:
        raise CheckFailed("; ".join(failures))


@app.command("list")
def list_evals(
    path: Evals,
    warehouse: Warehouse = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if an eval needs mending.")] = False,
    rows_in_reports: RowsInReports = False,
    as_json: AsJson = False,
) -> None:
    """Check the files, calling no model.

    It flags relative dates, duplicate ids and compound criteria, and with --warehouse, rubric values that their
    sql no longer gives.
    """
    from benchouse_pipeline.evals.checking import checked
    from benchouse_pipeline.evals.listing import NOTES, flags_of, listing_json, listing_lines

    with _faults_listed(), checked(path.expanduser(), warehouse) as found:
        found.guides()
        ids = Counter(file.eval.id for file in found.folder.files)
        listed = [
            (file, flags_of(file, found.references.get(file.eval.id), is_duplicate=ids[file.eval.id] > 1))
            for file in found.folder.files
        ]
        if as_json:
            print_json(listing_json(listed, with_rows=rows_in_reports))
        elif listed:
            print(*listing_lines(listed, with_rows=rows_in_reports, ran_sql=bool(found.gateway)), sep="\n")
        found.require_sound()
    if strict and (flagged := sum(any(flag.kind not in NOTES for flag in flags) for _, flags in listed)):
        raise CheckFailed(f"{flagged:,} of {len(listed):,} evals need mending")
