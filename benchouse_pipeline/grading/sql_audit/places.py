"""What "the same place" is in one query's results on the warehouse and on the twin."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from benchouse_pipeline.grading.sql_audit.grids import Grid

# The share of a column's values that must recur on the twin for it to be trusted first as a row's key.
STABLE_SHARE = 0.8

# What one place holds on the warehouse and on the twin.
Pair = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Observation:
    """One query's two results."""

    real: Grid
    twin: Grid

    @property
    def readable(self) -> bool:
        return self.real.readable and not self.twin.cut

    @property
    def single_row(self) -> bool:
        return len(self.real.rows) == len(self.twin.rows) == 1

    @cached_property
    def key(self) -> list[int]:
        """The columns that say which row is which, such as a month or a country."""
        recurring = {column: self._recurring_share(column) for column in range(self.real.width)}
        named = {column: self.real.has_names(column) for column in recurring}
        able = [c for c, share in recurring.items() if share and (named[c] or self.real.is_whole(c))]
        key: list[int] = []
        told_apart, rows = self._distinct(key), len(self.real.rows) + len(self.twin.rows)
        for column in sorted(able, key=lambda c: (recurring[c] < STABLE_SHARE, not named[c], c)):
            if told_apart < rows and (more := self._distinct([*key, column])) > told_apart:
                key, told_apart = [*key, column], more
        return key

    @property
    def measures(self) -> list[int]:
        return [c for c in range(self.real.width) if self.real.numbers[c] and c not in self.key]

    @cached_property
    def twin_rows(self) -> dict[int, int]:
        """For each row that has one, the twin's row with the same key."""
        if self.single_row:
            return {0: 0}
        real, twin = (_unique_rows(grid, self.key) for grid in (self.real, self.twin))
        return {row: twin[key] for key, row in real.items() if key in twin}

    def keyed(self, column: int) -> dict[int, Pair]:
        """By the warehouse's row."""
        real, twin = self.real.numbers[column], self.twin.numbers[column]
        return {r: (real[r], twin[t]) for r, t in self.twin_rows.items() if r in real and t in twin}

    def extreme_rows(self, column: int) -> Iterator[tuple[int, int]]:
        """The rows of a column's largest and smallest number. In a long result, only if the SQL put it first."""
        real, twin = self.real.numbers[column], self.twin.numbers[column]
        for pick in (max, min) if real and twin else ():
            rows = pick(real, key=real.__getitem__), pick(twin, key=twin.__getitem__)
            if self.readable or rows == (0, 0):
                yield rows

    def summaries(self) -> Iterator[Pair]:
        """What a reader takes from a result as a whole: its length, totals, extremes and leading row."""
        if self.readable:
            yield len(self.real.rows), len(self.twin.rows)
        extremes = {column: list(self.extreme_rows(column)) for column in range(self.real.width)}
        is_sorted = any((0, 0) in extremes[column] for column in self.measures)
        for column, rows in extremes.items():
            real, twin = self.real.numbers[column], self.twin.numbers[column]
            yield from ((real[r], twin[t]) for r, t in rows)
            if is_sorted and 0 in real and 0 in twin:
                yield real[0], twin[0]
            if self.readable and real and twin:
                yield sum(real.values()), sum(twin.values())

    def _recurring_share(self, column: int) -> float:
        real, twin = set(self.real.cells[column]), set(self.twin.cells[column])
        return len(real & twin) / max(1, min(len(real), len(twin)))

    def _distinct(self, columns: list[int]) -> int:
        return sum(len(set(_keys(grid, columns))) for grid in (self.real, self.twin))


def _keys(grid: Grid, columns: list[int]) -> list[Hashable]:
    return list(zip(*(grid.cells[column] for column in columns), strict=True)) or [()] * len(grid.rows)


def _unique_rows(grid: Grid, columns: list[int]) -> dict[Hashable, int]:
    keys = _keys(grid, columns)
    counts = Counter(keys)
    return {key: row for row, key in enumerate(keys) if counts[key] == 1}
