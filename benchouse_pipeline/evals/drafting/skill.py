"""A dashboard's skill: a guide to its tables, metrics and filters, without the answers."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from benchouse_pipeline.evals.drafting import text_numbers, wording
from benchouse_pipeline.evals.drafting.chart import Chart, Dashboard, Figure
from benchouse_pipeline.evals.drafting.questions import Question, mentions
from benchouse_pipeline.evals.drafting.text_dates import without_dates
from benchouse_pipeline.text import printable

# Prose rounds: "about 1.2M" gives away 1,249,000.
NEAR = Decimal("0.05")
_FIGURE = re.compile(r"(?<![\w.])(\d(?:[\d.,]*\d)?) ?(k\b|m\b|b\b|bn\b|thousand|million|billion)?", re.IGNORECASE)
_POWERS = {"": 0, "k": 3, "t": 3, "m": 6, "b": 9}


def gives_away(text: str, question: Question) -> bool:
    if question.label is not None:
        return mentions(text, question.label)
    answer = abs(question.point.figure.value)
    return any(
        abs(figure.value.scaleb(_POWERS[scale[:1].lower()]) - answer) <= NEAR * answer
        for digits, scale in _FIGURE.findall(re.sub(r"\d{4}-\d\d-\d\d", "", text))
        for figure in text_numbers.readings(digits).values()
    )


def definitions_of(dashboard: Dashboard) -> str:
    """What the skill cannot leave out. A question whose answer stands here is not asked."""
    parts = [dashboard.name, dashboard.url or ""]
    for chart in dashboard.charts:
        parts += [*chart.tables, *chart.joins, *chart.filters, *chart.date_columns]
        parts += [*chart.definitions, *chart.definitions.values(), *(column.name for column in chart.columns)]
    return "\n".join(dict.fromkeys(parts))


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|~&!])", r"\\\1", " ".join(printable(text).split()))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def _listed(name: str, items: Iterable[str]) -> list[str]:
    return [f"- {name}: {joined}"] if (joined := ", ".join(map(_code, items))) else []


def _section(number: int, chart: Chart, questions: Sequence[Question]) -> list[str]:
    def is_safe(text: str) -> bool:
        return not any(gives_away(text, question) for question in questions)

    def defined(name: str) -> str:
        return _code(name) + (f" is {_code(chart.definitions[name])}" if name in chart.definitions else "")

    title = without_dates(chart.title).strip(" ,:-–")
    lines = [f"### {_text(title) if title and is_safe(title) else f'Chart {number}'}", ""]
    sentences = filter(is_safe, re.split(r"(?<=[.!?])\s+", chart.description))
    if description := _text(" ".join(sentences)):
        lines += [f"Its description: {description}", ""]
    lines += _listed("Tables", chart.tables) + _listed("Joins", chart.joins)
    for column in chart.columns:
        if column.role == "measure":
            figure = next((cell for cell in column.cells if isinstance(cell, Figure)), None)
            lines.append(f"- Metric: {defined(column.name)}{wording.asked_in(figure) if figure else ''}")
    lines += [f"- Split by: {defined(each.name)}" for each in chart.columns if each.role != "measure" and each.name]
    shown = {column.name for column in chart.columns}
    lines += [f"- Along the way: {defined(name)}" for name in chart.definitions if name not in shown]
    lines += _listed("Dates are filtered on", chart.date_columns)
    lines += [f"- Filter: {_code(condition)}" for condition in chart.filters]
    return [*lines, ""]


def skill_of(dashboard: Dashboard, questions: Sequence[Question]) -> str:
    """Titles and sentences that hold an answer to one of `questions` are left out."""
    lines = [f"# Dashboard: {_text(dashboard.name)}", ""]
    lines += ["How this dashboard computes its numbers. To match one, use its chart's tables, metric and filters.", ""]
    if dashboard.url:
        lines += [f"Its address is {_code(dashboard.url)}.", ""]
    if tables := sorted({table for chart in dashboard.charts for table in chart.tables}):
        lines += ["## Tables", "", *(f"- {_code(table)}" for table in tables), ""]
    lines += ["## Metrics and filters", ""]
    for number, chart in enumerate(dashboard.charts, 1):
        lines += _section(number, chart, questions)
    return "\n".join(lines)
