"""From the values on a chart back to the questions that they answer."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from math import isclose
from typing import Literal, TypeVar

from pydantic import JsonValue

from benchouse_pipeline.evals.criteria.labels import Label
from benchouse_pipeline.evals.criteria.offline import read_form
from benchouse_pipeline.evals.criteria.values import Value
from benchouse_pipeline.evals.drafting import wording
from benchouse_pipeline.evals.drafting.chart import PERCENT, Chart, Skipped
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.evals.drafting.periods import Period
from benchouse_pipeline.evals.drafting.points import Point, can_be_named
from benchouse_pipeline.evals.lints import clock_readings, relative_dates
from benchouse_pipeline.layers.neutral import quoted, text_literal
from benchouse_pipeline.storage import digest

MAX_CRITERION_CHARACTERS = 400

Kind = Literal["value", "highest", "lowest"]
T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    chart: Chart
    kind: Kind
    # For a highest or lowest, the point that is.
    point: Point
    what: str

    @property
    def key(self) -> str:
        """The same for as long as it asks the same thing, whatever the answer and whichever chart shows it."""
        about = [(wording.noun(column), text * (self.kind == "value")) for column, text in self.point.labels]
        return digest(self.kind, self.what, repr(about), self.point.period.span)

    @property
    def label(self) -> str | None:
        """The answer, where that is a name."""
        return None if self.kind == "value" else self.point.labels[0][1]

    @property
    def _thing(self) -> str:
        return wording.noun(self.point.labels[0][0])

    @property
    def title(self) -> str:
        if self.kind == "value":
            words = ", ".join([self.what, *(text for _, text in self.point.labels)])
        else:
            words = f"{self._thing} with the {self.kind} {self.what}"
        return f"{words[0].upper()}{words[1:]}, {self.point.period.name}"

    @property
    def text(self) -> str:
        point, what, variety = self.point, self.what, int(self.key, 16)
        when, is_count = point.period.words(spelt_out=variety % 3 == 0), wording.is_count(what, point.figure)
        if self.kind != "value":
            extreme = {"highest": "most", "lowest": "fewest"}[self.kind] if is_count else self.kind
            return f"Which {self._thing} had the {extreme} {what} {when}?"
        scope, unit = wording.scope(point.labels), wording.asked_in(point.figure)
        if is_count:
            forms = (f"How many {what} did we have{scope} {when}?", f"What was the number of {what}{scope} {when}?")
        else:
            verb = "were" if re.search(r"[^su]s$", what) and " of " not in what and " per " not in what else "was"
            forms = (
                f"What {verb} our {what}{scope} {when}{unit}?",
                f"What did our {what}{scope} come to {when}{unit}?",
            )
        return forms[variety % 2]

    @property
    def rubric(self) -> list[str]:
        point = self.point
        if self.kind == "value":
            claim = f"for {point.period.name} as {wording.amount(point.figure)}."
            scoped = f"The answer reports {self.what}{wording.scope(point.labels)} {claim}"
            # A label may hold a number or an "and", which the offline judge would not know what to make of.
            criteria = [scoped if read_form(scoped) else f"The answer reports {self.what} {claim}"]
        else:
            end = "top" if self.kind == "highest" else "bottom"
            criteria = [f'The answer names "{self.label}" as the {end} {self._thing}.']
        # Of several tables an agent may rightly need only some.
        if len(tables := self.chart.tables) == 1 and re.fullmatch(r"(?:\w+\.)?\w+", tables[0]):
            criteria.append(f"The tool-calling trace contains SQL queries to the table {tables[0].split('.')[-1]}.")
        return criteria

    @property
    def sql(self) -> str | None:
        """The chart's own query, cut down to the answer."""
        if self.chart.sql is None:
            return None
        shown = measure = quoted(self.point.measure)
        keys, order = dict(self.point.keys), ""
        if self.kind != "value":
            del keys[self.point.labels[0][0]]
            shown = quoted(self.point.labels[0][0])
            order = f"\norder by {measure} {'desc' if self.kind == 'highest' else 'asc'} nulls last\nlimit 1"
        where = " and ".join(f"{quoted(name)} = {_literal(value)}" for name, value in keys.items())
        return f"select {shown}\nfrom {self.chart.sql} as chart" + f"\nwhere {where}" * bool(where) + order

    def is_confirmed(self, database: Database | None) -> bool:
        """Whether its own SQL gives its answer. Rows beyond a chart's limit may change which is the highest."""
        if self.sql is None or database is None:
            return True
        try:
            rows = database.run(self.sql).rows
        except Skipped:
            return False
        if len(rows) != 1 or self.label is not None:
            return [str(row[0]) for row in rows] == [self.label]
        value, expected = rows[0][0], float(self.point.figure.value)
        scales = (1, 100) if self.point.figure.unit == PERCENT else (1,)
        return isinstance(value, int | float) and any(
            abs(value * by - expected) <= 1e-9 * abs(expected) for by in scales
        )

    def agrees_with(self, other: "Question") -> bool:
        if self.label is not None:
            return self.label == other.label
        ours, theirs = self.point.figure, other.point.figure
        return abs(ours.value - theirs.value) <= max(ours.step, theirs.step, abs(ours.value) / 10**6)

    @property
    def is_sound(self) -> bool:
        """Whether `evals list` would pass it, and the offline judge reads its answer as it is meant."""
        form, figure = read_form(criterion := self.rubric[0]), self.point.figure
        if self.label is None:
            is_read = isinstance(form, Value) and isclose(form.figure, figure.value, rel_tol=0.001)
        else:
            is_read = isinstance(form, Label) and form.name == self.label
        moves = relative_dates(f"{self.text} {criterion}") or clock_readings(self.sql or "")
        return is_read and not moves and len(criterion) < MAX_CRITERION_CHARACTERS


def _literal(value: JsonValue) -> str:
    return str(value).lower() if isinstance(value, bool | int | float) else text_literal(value)


def in_turn(lists: Iterable[Iterable[T]]) -> list[T]:
    """The first of each, then the second of each, and so on."""
    return [item for items in zip_longest(*lists) for item in items if item is not None]


def questions_of(chart: Chart, points: list[Point], dashboard: str) -> list[Question]:
    """Best first: the latest periods, with measures and kinds of question taking turns."""
    by_measure: dict[str, dict[Period, list[Point]]] = {point.measure: {} for point in points}
    for point in sorted(points, key=lambda point: (point.period, point.figure.value, point.labels), reverse=True):
        by_measure[point.measure].setdefault(point.period, []).append(point)
    lists = []
    for measure, by_period in by_measure.items():
        if what := wording.measure_noun(chart, measure, dashboard):
            # Each period starts at another label, so that not every question is about the largest.
            turned = (
                group[n % len(group) :] + group[: n % len(group)] for n, group in enumerate(by_period.values(), 1)
            )
            values = [Question(chart, "value", point, what) for point in in_turn(turned) if _can_be_asked(point)]
            extremes = [found for group in by_period.values() for found in _extremes(chart, group, what)]
            lists.append(in_turn([extremes, values]))
    if points and not lists:
        raise Skipped("neither its title nor its columns say what it measures")
    if not (found := in_turn(lists)):
        raise Skipped("its values are all empty, zero or rounded too coarsely")
    return found


def _can_be_asked(point: Point) -> bool:
    """An agent that finds nothing says zero too."""
    is_precise = point.figure.value != 0 and wording.tolerance(point.figure) <= wording.MOST_TOLERANCE
    return is_precise and all(can_be_named(text) for _, text in point.labels)


def _extremes(chart: Chart, falling: list[Point], what: str) -> Iterator[Question]:
    if len(falling) < 2 or len(falling[0].labels) != 1 or not wording.noun(falling[0].labels[0][0]):
        return
    ends: list[tuple[Kind, list[Point]]] = []
    if chart.is_whole or not re.search(r"bottom|lowest|worst|least|smallest", chart.title, re.IGNORECASE):
        ends.append(("highest", falling))
    if chart.is_whole and len(falling) > 2:
        ends.append(("lowest", falling[::-1]))
    for kind, (winner, second, *_) in ends:
        label = winner.labels[0][1]
        is_clear = abs(winner.figure.value - second.figure.value) > abs(winner.figure.value) / 10**6
        question = Question(chart, kind, winner, what)
        if is_clear and can_be_named(label) and label not in ("True", "False") and not mentions(question.text, label):
            yield question


def mentions(text: str, label: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", text, re.IGNORECASE))
