"""A report for a terminal."""

from collections.abc import Iterator
from math import ceil, floor

from benchouse_pipeline.evals.baseline import Change, Changes
from benchouse_pipeline.evals.report import Report, some
from benchouse_pipeline.evals.scores import EvalResult, Tally, by_dashboard, tally_of
from benchouse_pipeline.text import printable

NAME_WIDTH = 40
IDS_LISTED = 20
_CHANGES_LISTED: tuple[Change, ...] = ("lost", "gained", "edited", "new")
_SQL = {True: "SQL verified", False: "SQL not verified", None: ""}


def report_lines(report: Report, *, with_rows: bool) -> list[str]:
    lines = [*_by_eval(report, with_rows), "", *summary_lines(report)]
    return [printable(line).rstrip() for line in lines]


def summary_lines(report: Report) -> Iterator[str]:
    groups = {name: tally_of(results) for name, results in by_dashboard(report.results).items()}
    rows = [*groups.items(), ("All", tally_of(report.results))]
    width = min(max(len("Dashboard"), *map(len, groups)), NAME_WIDTH)
    yield f"{'Dashboard':<{width}}  {'Passed':>11}  Share  95% interval"
    for name, tally in rows:
        yield f"{name:<{width}}  {f'{tally.right} of {tally.total}':>11}  {tally.share:>5.0%}  {_interval(tally)}"
    if inconsistent := [result.id for result in report.results if result.inconsistent]:
        yield ""
        yield f"Inconsistent, so the fault may be the eval's: {some(inconsistent, IDS_LISTED)}"
    if report.changes:
        yield ""
        yield from _changes(report.changes)
    yield ""
    cost = f", {report.cost.removesuffix(' so far')}" if report.cost else ""
    yield f"Agent {report.agent}, judge {report.judge}{cost}. 'benchouse view' shows run {report.run_id}."


def _by_eval(report: Report, with_rows: bool) -> Iterator[str]:
    width = min(max(len(result.id) for result in report.results), NAME_WIDTH)
    for result in report.results:
        notes = (_SQL[result.sql_verified], "inconsistent" * result.inconsistent, "draft" * result.file.eval.draft)
        counts = f"{result.tally.right}/{result.repeats}"
        yield f"{result.status:<10} {result.id:<{width}}  {counts}  {', '.join(filter(None, notes))}"
        yield from criterion_lines(result, with_rows=with_rows, indent=" " * 4)


def criterion_lines(result: EvalResult, *, with_rows: bool, indent: str = "") -> Iterator[str]:
    for criterion in result.criteria if result.grades else ():
        yield f"{indent}{criterion.tally.right}/{result.repeats}  {criterion.text}"
        yield from (f"{indent}       - {reason}" for reason in criterion.reasons(with_rows=with_rows))


def _changes(changes: Changes) -> Iterator[str]:
    if paired := changes.comparison:
        points = (
            f"{100 * paired.difference:+.0f} points ({floor(100 * paired.ci_low):+} to {ceil(100 * paired.ci_high):+})"
        )
        shares = f"{paired.before:.0%} to {paired.after:.0%} on {paired.questions:,} evals"
        yield f"Since the baseline: {shares}, {points}: {paired.finding}"
    else:
        yield "Since the baseline: no eval is the same on both sides"
    kinds = {str(kind): changes.having(kind) for kind in _CHANGES_LISTED} | {"removed": changes.removed}
    yield from (f"  {kind}: {some(ids, IDS_LISTED)}" for kind, ids in kinds.items() if ids)


def _interval(tally: Tally) -> str:
    """Rounded outwards."""
    low, high = tally.interval
    return f"{floor(100 * low)}–{ceil(100 * high)}%"
