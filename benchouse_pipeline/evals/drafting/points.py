"""The values on a chart that can be asked about: each with its labels and a period that is over."""

import re
from dataclasses import dataclass
from datetime import date

from pydantic import JsonValue

from benchouse_pipeline.evals.drafting.chart import Chart, Column, Figure, Options, Skipped
from benchouse_pipeline.evals.drafting.periods import Period
from benchouse_pipeline.evals.drafting.text_table import is_total


@dataclass(frozen=True)
class Point:
    measure: str
    figure: Figure
    period: Period
    # Each label's column and text.
    labels: tuple[tuple[str, str], ...]
    # What the query gave in the other columns of its row.
    keys: tuple[tuple[str, JsonValue], ...]


def _period(chart: Chart, dated: dict[str, Column], row: int) -> Period | None:
    cells = {role: column.cells[row] for role, column in dated.items()}
    if None in cells.values():
        return None
    if not cells or "period" in cells:
        return period if isinstance(period := cells.get("period"), Period) else chart.period
    parts = {role: int(str(cell)) for role, cell in cells.items()}
    if "year" not in parts:
        if not chart.period or chart.period.first.year != chart.period.last.year:
            raise Skipped("its months or quarters are of no one year")
        parts["year"] = chart.period.first.year
    grain = next(role for role in ("month", "quarter", "year") if role in parts)
    return Period.around(date(parts["year"], parts.get("month") or 3 * parts.get("quarter", 1), 1), grain)


def _row_periods(chart: Chart, options: Options) -> list[Period | None]:
    columns = [column for column in chart.columns if column.role not in ("measure", "label")]
    dated: dict[str, Column] = {column.role: column for column in columns}
    if len(dated) < len(columns):
        raise Skipped("it has several columns of dates")
    if not dated and not chart.period:
        raise Skipped("it names no dates, so its values would move as data arrives; give --period")
    periods = [_period(chart, dated, row) for row in range(len(chart.columns[0].cells))]
    over = options.as_of
    if dated and not chart.sql and not options.is_as_of_given:
        # An export does not say when it was made, and its latest period may have been under way.
        over = min(over, max((period.last for period in periods if period), default=over))
    covered = chart.days if chart.days is not None else [chart.period] if chart.period else None
    usable = {
        period
        for period in set(periods)
        if period and period.last < over and (covered is None or any(days.holds(period) for days in covered))
    }
    if not usable:
        hint = "" if chart.sql or options.is_as_of_given else "; give the day of the export as --as-of"
        raise Skipped(f"it shows no whole period that is known to have ended before {options.as_of}{hint}")
    return [period if period in usable else None for period in periods]


def points_of(chart: Chart, options: Options) -> list[Point]:
    measures = [column for column in chart.columns if column.role == "measure"]
    if not measures:
        raise Skipped("it shows no numbers")
    named = [column for column in chart.columns if column.role == "label"]
    others = [column for column in chart.columns if column.role != "measure" and column.raw]
    points: dict[object, Point] = {}
    for row, period in enumerate(_row_periods(chart, options)):
        labels = tuple((column.name, str(column.cells[row] or "")) for column in named)
        if period is None or any(not text or is_total(text) for _, text in labels):
            continue
        keys = tuple((column.name, column.raw[row]) for column in others)
        for measure in measures:
            if isinstance(figure := measure.cells[row], Figure) and figure.value.is_finite():
                point = Point(measure.name, figure, period, labels, keys)
                if points.setdefault((measure.name, period, labels), point) is not point:
                    raise Skipped(f"it has several values of {measure.name!r} for one label and period")
    return list(points.values())


def can_be_named(label: str) -> bool:
    """Whether a question can quote it, and an agent could know what it means."""
    is_remainder = re.fullmatch(r"\(?(all )?others?\)?|rest|unknown", label, re.IGNORECASE)
    return (
        len(label) <= 80
        and label == " ".join(label.split())
        and label.isprintable()
        and not (is_remainder or re.search('["“”]', label))
    )
