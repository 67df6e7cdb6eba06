"""Whether two query results say the same thing. Every suite compares results here."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import groupby
from typing import TypeGuard

from benchouse_pipeline.errors import CheckFailed

# What adding the same floats in another order can change, as a fraction of the value.
FLOAT_NOISE = 1e-9
MAX_COLUMNS = 200
MAX_COLUMN_PAIRINGS = 20_000
# No leading zero: 00501 is a postcode, and another one than 501.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,38})(\.\d+)?([eE][+-]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)

Rows = Sequence[Sequence[object]]
Cells = tuple[Hashable, ...]


def canonical(value: object) -> Hashable:
    """Equal for equal values of any type: 1, 1.0, "1" and true; a date and its midnight; one instant."""
    if isinstance(value, Decimal | date):
        value = str(value)
    if isinstance(value, str):
        return _read_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, list | tuple):
        return tuple(canonical(item) for item in value)
    if isinstance(value, dict):
        return frozenset((key, canonical(item)) for key, item in value.items())
    return value if isinstance(value, Hashable) else str(value)


def within(actual: float, expected: float, tolerance: float) -> bool:
    """`tolerance` is a fraction of `expected`. Two whole numbers get no allowance for float noise."""
    noise = 0 if actual == round(actual) and expected == round(expected) else FLOAT_NOISE
    return abs(actual - expected) <= (tolerance + noise) * abs(expected)


def same_value(expected: object, actual: object, tolerance: float = 0) -> bool:
    """NULL equals only NULL. Text is compared exactly."""
    return _same_cell(canonical(expected), canonical(actual), tolerance)


def same_result(
    expected: Rows, actual: Rows, *, tolerance: float = 0, ranked_by: Sequence[object] | None = None
) -> bool:
    """Whether some of `actual`'s columns, in some order, hold `expected`'s rows, each as many times.

    Row order matters only with `ranked_by`, the sort key of each expected row. Equal keys may swap.
    """
    if len(expected) != len(actual):
        return False
    if expected and len(expected[0]) > MAX_COLUMNS:
        raise CheckFailed(f"cannot compare a result of more than {MAX_COLUMNS} columns")
    ties = groupby(range(len(expected)), key=lambda row: canonical(ranked_by[row]) if ranked_by else None)
    blocks = [list(rows) for _, rows in ties]
    return _ColumnSearch(_columns(expected), _columns(actual), blocks, tolerance).extends([])


class _ColumnSearch:
    """Gives each expected column an actual one, backing up as soon as the rows cannot match."""

    def __init__(self, wanted: list[Cells], offered: list[Cells], blocks: list[list[int]], tolerance: float):
        self.wanted, self.blocks, self.tolerance = wanted, blocks, tolerance
        # Identical columns are tried once, not in every order.
        self.unused = Counter(offered)
        self.tries = 0

    def extends(self, chosen: list[Cells]) -> bool:
        if len(chosen) == len(self.wanted):
            return True
        for column in self._fitting(chosen):
            self.unused[column] -= 1
            if self.extends([*chosen, column]):
                return True
            self.unused[column] += 1
        return False

    def _fitting(self, chosen: list[Cells]) -> Iterator[Cells]:
        wanted = self.wanted[: len(chosen) + 1]
        for column in list(+self.unused):
            self.tries += 1
            if self.tries > MAX_COLUMN_PAIRINGS:
                raise CheckFailed(f"gave up comparing results after {MAX_COLUMN_PAIRINGS:,} column pairings")
            if self._match(wanted[-1:], [column]) and (not chosen or self._match(wanted, [*chosen, column])):
                yield column

    def _match(self, wanted: list[Cells], offered: list[Cells]) -> bool:
        tolerances = [0 if _is_key(w, o) else self.tolerance for w, o in zip(wanted, offered, strict=True)]
        expected, actual = list(zip(*wanted, strict=True)), list(zip(*offered, strict=True))
        return all(
            _same_rows([expected[row] for row in block], [actual[row] for row in block], tolerances)
            for block in self.blocks
        )


def _is_key(wanted: Cells, offered: Cells) -> bool:
    """The same whole numbers on both sides, as years are: 2025's row must not pass for 2026's."""
    return all(not isinstance(c, float) or c.is_integer() for c in wanted) and set(wanted) == set(offered)


def _same_rows(expected: list[Cells], actual: list[Cells], tolerances: list[float]) -> bool:
    if Counter(expected) == Counter(actual):
        return True
    # Rows can pair only if they agree in all but their numbers.
    groups: dict[Cells, tuple[list[Cells], list[Cells]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((expected, actual)):
        for row in rows:
            groups[tuple(... if _is_number(cell) else cell for cell in row)][side].append(row)
    return all(len(ours) == len(theirs) and _pair_up(ours, theirs, tolerances) for ours, theirs in groups.values())


def _pair_up(expected: list[Cells], actual: list[Cells], tolerances: list[float]) -> bool:
    def same(ours: Cells, theirs: Cells) -> bool:
        return all(map(_same_cell, ours, theirs, tolerances))

    if all(map(same, sorted(expected), sorted(actual))):
        return True
    if len(expected) == 1 or sum(map(_is_number, expected[0])) == 1:
        return False
    # Nearness is not transitive, so with two numbers in a row, sorting can miss a pairing that exists.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    fits = csr_array([[same(ours, theirs) for theirs in actual] for ours in expected])
    return -1 not in maximum_bipartite_matching(fits)


def _same_cell(expected: Hashable, actual: Hashable, tolerance: float) -> bool:
    if _is_number(expected) and _is_number(actual):
        return within(actual, expected, tolerance)
    return expected == actual


def _is_number(cell: Hashable) -> TypeGuard[float]:
    return isinstance(cell, int | float)


def _columns(rows: Rows) -> list[Cells]:
    return [tuple(map(canonical, column)) for column in zip(*rows, strict=True)]


def _read_text(text: str) -> Hashable:
    if number := _NUMBER.fullmatch(text):
        return canonical(float(text)) if any(number.groups()) else int(text)
    if _DATE.match(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return text
