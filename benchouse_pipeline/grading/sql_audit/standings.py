"""Whether one result gives a label, ranking or table: by the figures in a column, or by names alone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from benchouse_pipeline.bank.questions import Figures
from benchouse_pipeline.grading.comparator import FLOAT_NOISE, same_result, within
from benchouse_pipeline.grading.sql_audit.grids import READABLE_ROWS, Grid
from benchouse_pipeline.grading.sql_audit.labels import Candidates
from benchouse_pipeline.grading.sql_audit.matching import MAX_ROUNDING, half_unit, shows, signed_scales
from benchouse_pipeline.grading.sql_audit.places import Observation

TOTAL_ROWS = {"total", "all", "overall", "grand total"}


@dataclass(frozen=True)
class Standing:
    """One draw's candidates with their figures, and those that the golden names."""

    figures: Figures
    _names_by_grid: dict[Grid, list[set[str]]] = field(default_factory=dict)

    @cached_property
    def winners(self) -> list[str]:
        golden = self.figures.golden
        assert golden.kind == "label" or golden.kind == "ranking" or golden.kind == "table"
        return [golden.value] if golden.kind == "label" else list(golden.value)

    @property
    def is_table(self) -> bool:
        return self.figures.golden.kind == "table"

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates([*self.figures.values, *self.winners])

    @cached_property
    def scales(self) -> list[float]:
        """The usual units, then each figure as a share of them all."""
        golden, total = self.figures.golden, sum(self.figures.values.values()) or 1
        if golden.kind == "table":
            return signed_scales(golden.unit)
        return [*signed_scales(None), 1 / total, 100 / total]

    def fitting_scales(self, grid: Grid, column: int, *, by_name: bool = True) -> set[int]:
        """The indexes of the scales at which a column gives the winners' figures."""
        numbers = grid.numbers[column]
        if not (possible := self._possible_scales(sorted(numbers.values()))):
            return set()
        names = self._names(grid) if by_name else [set() for _ in grid.rows]
        # Rows that are no candidates may be left out: other years, a total, orders with no country.
        choices = [[r for r in numbers if names[r]], [r for r in numbers if not _is_total(grid, r)]]
        reading = _Reading(self, numbers, names, half_unit(list(numbers.values())))
        fits = reading.lists if self.is_table else reading.ranks
        return {n for n in possible if any(fits(rows, self.scales[n]) for rows in choices)}

    def _possible_scales(self, ascending: list[float]) -> list[int]:
        """Those at which every winner has a number nearby. Most columns have none, and are read no further."""
        reach = max(self.figures.tolerance, MAX_ROUNDING) + FLOAT_NOISE

        def nearby(figure: float) -> bool:
            margin = reach * abs(figure)
            return bisect_left(ascending, figure - margin) < bisect_right(ascending, figure + margin)

        figures = self.figures.values
        return [
            n
            for n, scale in enumerate(self.scales)
            if all(winner in figures and nearby(scale * figures[winner]) for winner in self.winners)
        ]

    def _names(self, grid: Grid) -> list[set[str]]:
        if grid not in self._names_by_grid:
            self._names_by_grid[grid] = [self.candidates.named_in(row) for row in grid.rows]
        return self._names_by_grid[grid]

    def mislabelled(self, grid: Grid) -> bool:
        """Some column has every winner's figure, but beside other candidates' names."""
        return any(
            self.fitting_scales(grid, column, by_name=False) and not self.fitting_scales(grid, column)
            for column in range(grid.width)
        )

    def leads(self, grid: Grid, column: int) -> bool:
        """Whether a column starts with the winners' names, in order. Ties may swap.

        Any sample of a table may start with the commonest name, so the result must be a list of names that
        either stops at the winners or is sorted by a figure.
        """
        if not grid.is_list_of(column):
            return False
        if len(grid.rows) != len(self.winners) and not any(map(grid.is_sorted, range(grid.width))):
            return False
        named = [self.candidates.named_in([row[column]]) for row in grid.rows[: len(self.winners)]]
        return same_result(
            [[winner] for winner in self.winners],
            [[min(names, default=None)] for names in named],
            ranked_by=[self.figures.values.get(winner, winner) for winner in self.winners],
        )


@dataclass(frozen=True)
class _Reading:
    """One column of numbers, with the names in its rows."""

    standing: Standing
    numbers: dict[int, float]
    names: list[set[str]]
    rounding: float

    def lists(self, rows: list[int], scale: float) -> bool:
        """Each winner has a row. A long result must name them, or any dump would have them all."""
        usable = [row for row in rows if self.names[row] or len(rows) <= READABLE_ROWS]
        winners = self.standing.winners
        return len(usable) >= len(winners) and all(
            any(self._is(row, winner, scale) for row in usable) for winner in winners
        )

    def ranks(self, rows: list[int], scale: float) -> bool:
        """Sorted by this column, the winners come first: no other row may overtake them."""
        winners, figures = self.standing.winners, self.standing.figures.values
        if len(rows) < len(winners):
            return False
        first, last = figures[winners[0]], list(figures.values())[-1]
        best = sorted(rows, key=self.numbers.__getitem__, reverse=(first >= last) == (scale > 0))
        return all(self._is(row, winner, scale) for row, winner in zip(best, winners, strict=False))

    def _is(self, row: int, winner: str, scale: float) -> bool:
        """The row has the winner's figure, under its name, a tied candidate's, or one that we cannot read."""
        figures = self.standing.figures
        figure = figures.values[winner]
        if not shows(self.numbers[row], scale * figure, figures.tolerance, self.rounding):
            return False
        tied = (within(figures.values[name], figure, 0) for name in self.names[row])
        return not self.names[row] or any(tied)


def gives_figures(seen: Observation, real: Standing, twin: Standing) -> bool:
    """One column has the winners' figures on both draws, in the whole result or in one slice of it."""
    for part in (seen, *_slices(seen)):
        if _is_anonymous(part, real.winners == twin.winners):
            continue
        for column in range(part.real.width):
            scales = real.fitting_scales(part.real, column)
            # Rounding can make a constant column look like both draws' figures.
            if not scales or (real is not twin and part.real.cells[column] == part.twin.cells[column]):
                continue
            if scales & twin.fitting_scales(part.twin, column):
                return True
    return False


def gives_names(seen: Observation, real: Standing, twin: Standing) -> bool:
    """One column starts with the winners' names on both draws."""
    return not real.is_table and any(
        real.leads(seen.real, column) and twin.leads(seen.twin, column) for column in range(seen.real.width)
    )


def _is_anonymous(seen: Observation, same_winners: bool) -> bool:
    """One row of figures, with no name or id to say whose they are."""
    if not seen.single_row or any(map(seen.real.has_names, range(seen.real.width))):
        return False
    has_id = any(ours == theirs for ours, theirs in zip(seen.real.rows[0], seen.twin.rows[0], strict=True))
    return seen.real.width == 1 or (same_winners and not has_id)


def _slices(seen: Observation) -> Iterator[Observation]:
    """A breakdown by year and country, one year at a time."""
    for column in seen.key if len(seen.key) > 1 and not seen.real.cut else []:
        real, twin = _rows_by_value(seen.real, column), _rows_by_value(seen.twin, column)
        if len(real) <= READABLE_ROWS:
            for value in real.keys() & twin.keys():
                yield Observation(seen.real.only(real[value]), seen.twin.only(twin[value]))


def _rows_by_value(grid: Grid, column: int) -> dict[Hashable, list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(grid.cells[column]):
        rows[value].append(row)
    return rows


def _is_total(grid: Grid, row: int) -> bool:
    cells = grid.rows[row]
    return cells[0] is None or any(isinstance(cell, str) and cell.lower() in TOTAL_ROWS for cell in cells)
