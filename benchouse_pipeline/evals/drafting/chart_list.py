"""A plain YAML list of charts with their SQL."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationError

from benchouse_pipeline.evals.drafting.chart import FRACTION, MAX_CHARTS, PERCENT, Chart, Dashboard, Options
from benchouse_pipeline.evals.drafting.text_dates import period_from
from benchouse_pipeline.evals.drafting.text_numbers import CURRENCIES, SIGNS
from benchouse_pipeline.evals.files import BadFiles
from benchouse_pipeline.evals.model import Line, Sentence, Text
from benchouse_pipeline.user_files import UserModel, causes, parse_document, read_small

_UNITS = {unit.lower(): unit for unit in (*CURRENCIES, PERCENT, FRACTION)} | SIGNS | {"count": "", "none": ""}


def _unit(typed: str) -> str:
    if typed.strip().lower() not in _UNITS:
        raise ValueError("write a currency such as USD, or percent (7.4), fraction (0.074) or count")
    return _UNITS[typed.strip().lower()]


def _dates(typed: str) -> str:
    period_from(typed)
    return typed


Unit = Annotated[str, AfterValidator(_unit)]


class _Chart(UserModel):
    title: Line
    sql: Text
    description: Text = ""
    unit: Unit | None = None
    # By column, for a chart of several measures.
    units: dict[str, Unit] = {}
    # For SQL whose dates cannot be told from its WHERE.
    period: Annotated[str, AfterValidator(_dates)] | None = None


class _File(UserModel):
    dashboard: Line | None = None
    url: Sentence | None = None
    charts: list[_Chart] = Field(min_length=1, max_length=MAX_CHARTS)


def read(path: Path, options: Options) -> list[Dashboard]:
    document = parse_document(read_small(path), path)
    is_bare = isinstance(document.content, list)
    fields = {"charts": document.content} if is_bare else document.fields()
    if isinstance(charts := fields.get("charts"), list):
        fields["charts"] = [
            {str(name).strip().lower(): value for name, value in chart.items() if value is not None}
            if isinstance(chart, dict)
            else chart
            for chart in charts
        ]
    try:
        found = _File.model_validate(fields)
    except ValidationError as error:
        faults = causes(_File, error)
        raise BadFiles(
            [f"{path}: line {document.line(*place[is_bare:])}: {cause}" for place, cause in faults]
        ) from None
    name = options.dashboard or found.dashboard or path.stem
    return [Dashboard(name, found.url, [_chart(chart, path) for chart in found.charts])]


def _chart(chart: _Chart, path: Path) -> Chart:
    units = chart.units if chart.unit is None else {"": chart.unit} | chart.units
    period = period_from(chart.period) if chart.period else None
    return Chart(chart.title, path, chart.description, chart.sql, units=units, period=period)
