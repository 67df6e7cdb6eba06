from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading import comparator
from benchouse_pipeline.grading.comparator import same_result, same_value

seeded = settings(derandomize=True, deadline=None)
CELLS = st.none() | st.integers(-3, 3) | st.floats(-1e6, 1e6) | st.sampled_from(["a", "A", "", "2026-06-01"])


def tables(cells=CELLS, width=4, height=6):
    rows = lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1, max_size=height)  # noqa: E731
    return st.integers(1, width).flatmap(rows)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (12.5, Decimal("12.50")),
        (12.5, "12.50"),
        (True, 1),
        (0.1 + 0.2, 0.3),
        (None, None),
        (float("nan"), "nan"),
        (date(2026, 6, 1), "2026-06-01T00:00:00"),
        (datetime(2026, 6, 1, 4), "2026-06-01 00:00:00-04:00"),
        ([1, {"a": "2"}], (1.0, {"a": 2})),
    ],
)
def test_equal_values_of_different_types_are_equal(one, other):
    assert same_value(one, other)
    assert same_value(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (None, 0),
        (None, ""),
        (None, "nan"),
        (0, 1e-12),
        ("00501", 501),
        ("a", "A"),
        (2**62, 2**62 + 1),
        ("2026-06-01", "2026-06-01T00:00:01"),
        ([1, 2], [2, 1]),
    ],
)
def test_different_values_differ(one, other):
    assert not same_value(one, other)
    assert not same_value(other, one)


@seeded
@given(st.floats(1e-6, 1e12), st.sampled_from([1, -1]), st.sampled_from([1, -1]), st.floats(1e-4, 0.5))
def test_tolerance_is_relative(size, sign, direction, tolerance):
    assert same_value(sign * size, sign * size * (1 + direction * tolerance * 0.99), tolerance)
    assert not same_value(sign * size, sign * size * (1 + direction * tolerance * 1.01), tolerance)


@seeded
@given(tables(), st.data())
def test_row_order_column_order_and_extra_columns_do_not_matter(rows, data):
    wider = [[*row, data.draw(CELLS), row[0]] for row in rows]
    order = data.draw(st.permutations(range(len(wider[0]))))
    assert same_result(rows, [[row[column] for column in order] for row in data.draw(st.permutations(wider))])


@seeded
@given(tables(), st.data())
def test_a_changed_cell_a_lost_row_and_a_lost_column_all_matter(rows, data):
    changed = [list(row) for row in rows]
    data.draw(st.sampled_from(changed))[data.draw(st.integers(0, len(rows[0]) - 1))] = "other"
    assert not same_result(rows, changed, tolerance=0.1)
    assert not same_result(rows, rows[1:])
    assert not same_result(rows, [row[1:] for row in rows])


@seeded
@given(st.data())
def test_it_agrees_with_trying_every_order_of_rows_and_columns(data):
    # Neighbours are within 5% of each other, and the ends are not, so that pairing them is a real puzzle.
    cells = st.sampled_from([None, 1.5, 1.56, 1.62])
    expected = data.draw(tables(cells, width=2, height=4))
    nudged = st.sampled_from([1.5, 1.56, 1.62])
    actual = [[c and data.draw(nudged) for c in [*reversed(row), 1.5]] for row in data.draw(st.permutations(expected))]
    by_force = any(
        all(
            same_value(cell, row[c], 0.05)
            for ours, row in zip(expected, rows, strict=True)
            for cell, c in zip(ours, columns, strict=True)
        )
        for rows, columns in product(permutations(actual), permutations(range(len(actual[0])), len(expected[0])))
    )
    assert same_result(expected, actual, tolerance=0.05) == by_force


@seeded
@given(st.lists(st.sampled_from("ab"), max_size=5), st.lists(st.sampled_from("ab"), max_size=5))
def test_duplicates_count(ours, theirs):
    assert same_result([[c] for c in ours], [[c] for c in theirs]) == (Counter(ours) == Counter(theirs))


@seeded
@given(st.lists(st.integers(0, 3), min_size=1, max_size=6).map(sorted), st.data())
def test_in_a_ranking_only_ties_may_swap(scores, data):
    order = data.draw(st.permutations(range(len(scores))))
    expected, actual = ([[f"name{n}"] for n in rows] for rows in (range(len(scores)), order))
    assert same_result(expected, actual, ranked_by=scores) == ([scores[n] for n in order] == scores)


def test_values_stay_with_their_rows():
    assert not same_result([["a", 1], ["b", 2]], [["a", 2], ["b", 1]])
    assert not same_result([[2025, 10.5], [2026, 20.5]], [[2025, 20.5], [2026, 10.5]], tolerance=0.01)
    assert same_result([[2025, 1000], [2026, 2000]], [[2026, 2001], [2025, 999]], tolerance=0.01)


def test_rows_that_sorting_would_mispair_still_match():
    assert same_result([[1.001, 5.5], [1.002, 9.5]], [[1.003, 5.5], [1.0, 9.5]], tolerance=0.01)


def test_identical_columns_are_not_tried_in_every_order():
    assert not same_result([[None] * 30 + [1]], [[None] * 40])


def test_a_result_too_wide_to_compare_is_refused():
    assert same_result([list(range(200))], [list(range(200))])
    with pytest.raises(CheckFailed, match="200 columns"):
        same_result([list(range(201))], [list(range(201))])


def test_a_hopeless_search_stops_with_a_reason(monkeypatch):
    monkeypatch.setattr(comparator, "MAX_COLUMN_PAIRINGS", 100)
    with pytest.raises(CheckFailed, match="100 column pairings"):
        same_result([[100.5] * 8 + ["x"]], [[100.5 + n / 100 for n in range(9)]], tolerance=0.01)
