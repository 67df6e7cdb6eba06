"""With no rubric, an answer is graded against its reference query's result."""

import json
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.evals.criteria.figures import (
    as_dollars,
    currency_in,
    judge_case,
    judge_value,
    unit_for,
    unless_in_another_unit,
)
from benchouse_pipeline.evals.criteria.labels import rivals
from benchouse_pipeline.evals.criteria.rulings import Attempt, Ruling, from_judgement, together
from benchouse_pipeline.evals.criteria.values import Value
from benchouse_pipeline.evals.reference import Reference
from benchouse_pipeline.grading.claims import Case, Judgement
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.periods import MONTHS

CRITERION = "The answer agrees with the result of the reference query."
TOLERANCE = 0.005
# A small figure may be given to one decimal place, as long as that moves it by no more than this.
WIDEST_TOLERANCE = 0.05
MAX_ROWS = 100
_WHAT = "the reference's result"
_SHAPE = Ruling(None, "the offline judge cannot read a result of this shape; add a rubric, or use --rows-to-judge")
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:T00:00:00(?:\+00:00)?)?")


def spelt_out(reference: Reference) -> str:
    """The criterion for a model that may see rows."""
    order = "in this order, ties aside" if reference.ranked_by is not None else "in any order"
    result = json.dumps({"columns": reference.result.columns, "rows": reference.result.rows}, ensure_ascii=False)
    return (
        f"What the answer gives for the question agrees with this result, {order}. Figures may be rounded, or off "
        f"by {TOLERANCE:.1%}, but counts must be exact. Columns that the question does not ask for may be left out. "
        + result
    )


def number_case(reference: Reference, attempt: Attempt) -> Case | None:
    """For a result of one figure, which either judge can grade without being shown it."""
    result, query = reference.result, attempt.eval.query
    if len(result.rows) != 1 or len(result.columns) != 1 or not _are_numbers(figures := result.rows[0]):
        return None
    figure: Any = figures[0]
    unit, tolerance = _terms([figure], result.columns[0], query)
    golden = NumberGolden(value=figure, unit=unit, tolerance=tolerance)
    answer = as_dollars(attempt.episode.answer, currency_in(query))
    return Case(question=as_dollars(query, None), golden=golden, answer=answer)


def number_ruling(case: Case, judgement: Judgement) -> Ruling:
    golden = case.golden
    assert isinstance(golden, NumberGolden)
    judgement = unless_in_another_unit(judgement, golden.value, golden.unit, golden.tolerance, case.answer)
    return from_judgement(judgement, _WHAT)


def judge_result(reference: Reference, attempt: Attempt) -> Ruling:
    """A figure, a name, a ranking, one row of figures, or a figure for each of some names."""
    if case := number_case(reference, attempt):
        return number_ruling(case, judge_case(case))
    rows = reference.result.rows
    if not 0 < len(rows) <= MAX_ROWS:
        return _SHAPE
    columns = list(zip(reference.result.columns, zip(*rows, strict=True), strict=True))
    named = [column for column in columns if not _are_numbers(column[1])]
    if not named and len(rows) == 1:
        return _judge_figures({name: cells[0] for name, cells in columns}, attempt)
    # Years or ids that name the rows.
    named = named or columns[:1]
    figures = [column for column in columns if column not in named]
    names = _names(named[0][1])
    if len(named) > 1 or len(figures) > 1 or not names:
        return _SHAPE
    table = _judge_table(names, *figures[0], attempt) if figures else None
    if reference.ranked_by is None and (table or len(rows) > 1):
        return from_judgement(table, _WHAT) if table else _SHAPE
    return _judge_ranking(names, reference, table, attempt)


def _judge_figures(figures: dict[str, Any], attempt: Attempt) -> Ruling:
    query, values = attempt.eval.query, []
    for name, figure in figures.items():
        _, tolerance = _terms([figure], name, query)
        values.append(Value(name.replace("_", " "), figure, None, "", tolerance, tolerance))
    ruling = together(judge_value(v, [w for w in values if w is not v], query, attempt.episode.answer) for v in values)
    return from_judgement(Judgement(ruling.holds, ruling.detail), _WHAT)


def _judge_table(names: list[str], column: str, figures: Sequence[Any], attempt: Attempt) -> Judgement:
    unit, tolerance = _terms(figures, column, attempt.eval.query)
    return _judged(TableGolden(value=dict(zip(names, figures, strict=True)), unit=unit, tolerance=tolerance), attempt)


def _judge_ranking(names: list[str], reference: Reference, table: Judgement | None, attempt: Attempt) -> Ruling:
    """The figures beside the names need not be given, but must not be wrong."""
    others = rivals(names, attempt.episode)
    golden = RankingGolden(value=names, others=others) if len(names) > 1 else LabelGolden(value=names[0], others=others)
    order, keys = _judged(golden, attempt), list(reference.ranked_by or ())
    if order.correct is False and any(keys.count(key) > 1 for key in keys):
        return Ruling(True if table and table.correct else None, "the reference's ranking has ties", order.reason)
    has_figures = any(not each.in_words for s in attempt.sentences for each in read_quantities(s.text))
    if order.correct and table and not table.correct and has_figures:
        order = Judgement(False if table.correct is False and table.claim else None, table.reason)
    return from_judgement(order, _WHAT)


def _judged(golden: LabelGolden | RankingGolden | TableGolden, attempt: Attempt) -> Judgement:
    query = attempt.eval.query
    answer = as_dollars(attempt.episode.answer, currency_in(query))
    return judge_case(Case(question=as_dollars(query, None), golden=golden, answer=answer))


def _terms(figures: Sequence[Any], column: str, query: str) -> tuple[Any, float]:
    """The unit and the tolerance."""
    largest = max(map(abs, figures))
    unit = unit_for(largest, column, query)
    if unit == "count" or not largest:
        return unit, 0
    shown = largest * 100 if unit == "ratio" and largest < 1 else largest
    return unit, min(max(TOLERANCE, 0.05 / shown), WIDEST_TOLERANCE)


def _are_numbers(cells: Sequence[object]) -> bool:
    return all(isinstance(cell, int | float) and not isinstance(cell, bool) for cell in cells)


def _names(cells: Sequence[object]) -> list[str] | None:
    """As an answer would write them: the first days of months stand for the months."""
    if any(not isinstance(cell, str | int) or isinstance(cell, bool) for cell in cells) or len(set(cells)) < len(cells):
        return None
    found = [_DAY.fullmatch(str(cell)) for cell in cells]
    if not all(found):
        return list(map(str, cells))
    try:
        days = [date.fromisoformat(each[1]) for each in found if each]
    except ValueError:
        return None
    # The offline judge reads dates only to the month.
    return [f"{MONTHS[day.month - 1]} {day.year}" for day in days] if all(day.day == 1 for day in days) else None
