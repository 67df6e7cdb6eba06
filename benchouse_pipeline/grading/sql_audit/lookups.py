"""Values that an agent copied from an earlier result, and what it would have copied on the twin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchouse_pipeline.grading.comparator import canonical
from benchouse_pipeline.grading.sql_audit.grids import Grid, read_number
from benchouse_pipeline.grading.sql_audit.places import Observation
from benchouse_pipeline.grading.sql_audit.sql_text import Literal, literals, with_literals

# Whole numbers up to this are mostly the SQL's own, as in round(x, 2) or 100 * x.
COMMON_NUMBERS = 100
MAX_SINGLE_CHANGES = 3
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Lookup:
    literal: Literal
    # What the twin's result has in the same place, if that is something else.
    on_twin: str | None
    # The twin's result does not have the value at all, so the SQL as written may mean nothing there.
    stale: bool


def find_lookups(sql: str, question: str, earlier: Sequence[Observation]) -> list[Lookup]:
    """The literals that an earlier result shows and the question does not.

    Of several results that show one, the shortest is its likeliest source, and then the latest.
    """
    latest_first = earlier[::-1]
    sources = sorted(latest_first, key=lambda seen: len(seen.real.rows))
    found = []
    for literal in literals(sql):
        given = re.search(rf"(?<!\w){re.escape(literal.text)}(?!\w)", question, re.IGNORECASE)
        if not given and literal.text not in ("0", "1"):
            found.append(next(filter(None, (_lookup(literal, seen) for seen in sources)), None))
    return [lookup for lookup in found if lookup]


def rebound(sql: str, lookups: Sequence[Lookup]) -> list[str]:
    """The SQL as the agent might have written it on the twin, likeliest first.

    A literal can also equal an earlier value by accident, so it is tried both ways.
    """
    known = [lookup for lookup in lookups if lookup.on_twin]
    choices = [[lookup for lookup in known if lookup.stale], known]
    choices += [[other for other in known if other is not lookup] for lookup in known[:MAX_SINGLE_CHANGES]]
    choices += [[lookup] for lookup in known[:MAX_SINGLE_CHANGES]]
    texts = (with_literals(sql, {c.literal: str(c.on_twin) for c in choice}) for choice in choices if choice)
    return list(dict.fromkeys(texts))


def _lookup(literal: Literal, seen: Observation) -> Lookup | None:
    twin_columns = {column for column, _ in _copies(literal, seen.twin)}
    for column, row in _copies(literal, seen.real):
        # Even a small number is a real lookup when it was a query's whole answer.
        stale = column not in twin_columns and (not _is_common(literal) or len(seen.real.rows) == 1)
        # A value that the twin has too was picked only if the result was a list to pick from.
        if stale or seen.real.is_list_of(column):
            on_twin = _twin_text(literal, seen, column, row)
            if stale or on_twin:
                return Lookup(literal, on_twin, stale)
    return None


def _copies(literal: Literal, grid: Grid) -> Iterator[tuple[int, int]]:
    """(column, row) of each cell that the literal could be a copy of."""
    value = canonical(literal.text)
    yield from grid.cells_by_value.get(value, [])
    if _DAY.fullmatch(literal.text):
        yield from grid.cells_by_day.get(literal.text, [])
    # Rounded or cut short, and without its minus sign. Long ids are too exact for floats.
    if literal.is_number and isinstance(value, int | float) and value < 2**53 and not _is_common(literal):
        unit = 10.0 ** -len(literal.text.partition(".")[2])
        for whole in (int(value), int(value) - 1):
            for column, row in grid.cells_by_whole_part.get(whole, []):
                if -unit / 2 <= abs(grid.numbers[column][row]) - value < 0.999 * unit:
                    yield column, row


def _twin_text(literal: Literal, seen: Observation, column: int, row: int) -> str | None:
    twin_row = _twin_row(seen, column, row)
    cell = None if twin_row is None else seen.twin.rows[twin_row][column]
    if cell is None or cell == seen.real.rows[row][column]:
        return None
    if not literal.is_number:
        text = str(cell)[: len(literal.text)] if _DAY.fullmatch(literal.text) else str(cell)
        return None if text == literal.text else text
    number = cell if type(cell) is int else read_number(cell)
    return None if number is None else str(-number if seen.real.numbers[column].get(row, 0) < 0 else number)


def _twin_row(seen: Observation, column: int, row: int) -> int | None:
    """A figure is found by its row's key. A key was picked for leading some column, or for its position."""
    if column not in seen.key and row in seen.twin_rows and not seen.real.has_names(column):
        return seen.twin_rows[row]
    leaders = (rows for measure in seen.measures if measure != column for rows in seen.extreme_rows(measure))
    by_position = row if row < len(seen.twin.rows) else None
    picks = (twin for real, twin in leaders if real == row)
    return min(picks, key=lambda twin: twin != row, default=by_position)


def _is_common(literal: Literal) -> bool:
    number = read_number(literal.text)
    return literal.is_number and number is not None and number.is_integer() and number <= COMMON_NUMBERS
