"""A query's result, read as columns of numbers and names."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from pydantic import JsonValue

from benchouse_pipeline.grading.comparator import canonical

# A breakdown that a reader can take in: two years by month, a year by week. More rows are a dump or a list.
READABLE_ROWS = 60
LIST_WIDTH = 5
_FORMATTED = re.compile(r"(-?)\$?(-?(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?:\.\d+)?) ?(?:%|USD)?", re.ASCII)
_INTERVAL = re.compile(r"(?:(-?\d{1,9}) days?, )?(\d\d?):(\d\d):(\d\d(?:\.\d+)?)", re.ASCII)

# (column, row) of the cells that share a key.
CellIndex = dict[Hashable, list[tuple[int, int]]]


def read_number(cell: JsonValue) -> float | None:
    """Also "$1,234.50" and "7.4%", as SQL may format them, and an interval as its seconds."""
    if isinstance(cell, str):
        if formatted := _FORMATTED.fullmatch(cell.strip()):
            return float(formatted[2].replace(",", "")) * (-1 if formatted[1] else 1)
        if interval := _INTERVAL.fullmatch(cell):
            days, hours, minutes, seconds = (float(part or 0) for part in interval.groups())
            return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else None


@dataclass(frozen=True, eq=False)
class Grid:
    rows: list[list[JsonValue]]
    width: int
    cut: bool = False

    @property
    def readable(self) -> bool:
        return not self.cut and len(self.rows) <= READABLE_ROWS

    @cached_property
    def cells(self) -> list[list[Hashable]]:
        """By column, in a form that is equal for equal values."""
        return [[canonical(row[column]) for row in self.rows] for column in range(self.width)]

    @cached_property
    def numbers(self) -> list[dict[int, float]]:
        """By column: the number in each row that has one."""
        read = ([read_number(row[column]) for row in self.rows] for column in range(self.width))
        return [{row: n for row, n in enumerate(column) if n is not None} for column in read]

    @cached_property
    def cells_by_value(self) -> CellIndex:
        return self._index(lambda column, row: self.cells[column][row])

    @cached_property
    def cells_by_day(self) -> CellIndex:
        return self._index(lambda column, row: str(self.rows[row][column])[: len("YYYY-MM-DD")])

    @cached_property
    def cells_by_whole_part(self) -> CellIndex:
        return self._index(lambda c, row: int(abs(self.numbers[c][row])) if row in self.numbers[c] else None)

    def _index(self, key: Callable[[int, int], Hashable]) -> CellIndex:
        index = defaultdict(list)
        for column in range(self.width):
            for row in range(len(self.rows)):
                index[key(column, row)].append((column, row))
        return index

    def is_list_of(self, column: int) -> bool:
        """A short, narrow result with a row for each of the column's values, unlike a sample of a table."""
        return self.readable and self.width <= LIST_WIDTH and len(set(self.cells[column])) == len(self.rows)

    def is_sorted(self, column: int) -> bool:
        numbers = list(self.numbers[column].values())
        return len(set(numbers)) > 1 and sorted(numbers) in (numbers, numbers[::-1])

    def has_names(self, column: int) -> bool:
        """Text, dates or flags, as opposed to numbers and NULLs alone."""
        return any(row[column] is not None and n not in self.numbers[column] for n, row in enumerate(self.rows))

    def is_whole(self, column: int) -> bool:
        return all(number.is_integer() for number in self.numbers[column].values())

    def only(self, rows: list[int]) -> "Grid":
        return Grid([self.rows[row] for row in rows], self.width)
