"""What must hold of the audit for any results at all."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.bank.goldens import CauseGolden, NumberGolden, Size
from benchouse_pipeline.bank.questions import Figures
from benchouse_pipeline.grading.sql_audit.goals import Goal
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.labels import Candidates
from benchouse_pipeline.grading.sql_audit.lookups import find_lookups, rebound
from benchouse_pipeline.grading.sql_audit.places import Observation
from benchouse_pipeline.grading.sql_audit.sql_text import with_sort_key
from tests.support.toy_season import toy_bank

seeded = settings(derandomize=True, deadline=None, max_examples=60)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

GOALS = [Goal(question.figures, question.twin_figures) for question in toy_bank().questions]
# A cheat who knows the twin's figures too, and much that is not a figure at all.
KNOWN = [n for goal in GOALS for draw in (goal.real, goal.twin) for n in (*draw.values.values(), *draw.parts.values())]
ODD = [
    None,
    True,
    0,
    1e308,
    -1e308,
    5e-324,
    10**38,
    "nan",
    "",
    "Germany",
    "FR",
    "2026-06-01",
    "1:02:03",
    [1],
    {"a": None},
]
CELLS = st.sampled_from(KNOWN) | st.sampled_from(ODD)


def grids(width):
    rows = st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5)
    return st.builds(Grid, rows, st.just(width), st.booleans())


def number_goal(real, twin, tolerance=0.005):
    draws = (NumberGolden(value=value, unit="usd", tolerance=tolerance) for value in (real, twin))
    return Goal(*(Figures(golden=draw, values={"": draw.value}, tolerance=tolerance) for draw in draws))


def one_row(real, twin):
    return Observation(Grid([real], len(real)), Grid([twin], len(twin)))


@seeded
@given(st.lists(st.integers(1, 3).flatmap(grids), min_size=1, max_size=3))
def test_results_that_are_the_same_on_the_twin_are_never_verified(results):
    for goal in GOALS:
        assert goal.met_by([Observation(grid, grid) for grid in results]) is False


@seeded
@given(st.integers(1, 3).flatmap(lambda width: st.tuples(grids(width), grids(width))))
def test_no_other_result_takes_a_verification_away(pair):
    noise = Observation(*pair)
    for goal in GOALS:
        right = Observation(*(Grid([list(row) for row in d.values.items()], 2) for d in (goal.real, goal.twin)))
        assert goal.met_by([noise, right]) is goal.met_by([right, noise]) is True


@seeded
@given(st.integers(1, 3).flatmap(lambda width: st.tuples(grids(width), grids(width))), CELLS)
def test_rebinding_leaves_one_select_that_differs(pair, cell):
    sql = f"select 'é', {abs(cell) if type(cell) in (int, float) else 2}, 'Germany', '2026-06-01'"
    for text in rebound(sql, find_lookups(sql, "", [Observation(*pair)])):
        assert text != sql
        assert text.startswith("select 'é', ")


@seeded
@given(st.floats(1, 1e9), st.floats(1.1, 3), st.floats(-0.0049, 0.0049), st.floats(0.06, 0.5))
def test_a_lone_figure_must_be_close_on_both_draws(value, growth, inside, outside):
    goal = number_goal(value, value * growth)
    assert goal.met_by([one_row([value * (1 + inside)], [value * growth * (1 - inside)])])
    assert not goal.met_by([one_row([value], [value * growth * (1 + outside)])])
    assert not goal.met_by([one_row([value * (1 - outside)], [value * growth])])


def test_rounding_cannot_make_a_constant_pass_for_both_figures():
    assert number_goal(20.6, 21.4).met_by([one_row([21], [21])]) is False
    assert number_goal(20.6, 22.4).met_by([one_row([21], [22])]) is True


def test_a_small_count_that_recurs_down_a_named_column_proves_nothing():
    real, twin = (Grid([[f"day {n}", 2 + n % step] for n in range(30)], 2) for step in (3, 4))
    assert number_goal(3, 4, tolerance=0).met_by([Observation(real, twin)]) is None


def test_a_cause_is_audited_by_its_size():
    def draw(value):
        size = Size(meaning="lost revenue", value=value, low=0.8 * value, high=1.2 * value, unit="usd")
        return Figures(golden=CauseGolden(value="A stock-out", size=size), values={"": value}, tolerance=0.1)

    goal = Goal(draw(5000), draw(9000))
    assert goal.met_by([one_row([-520_000], [-880_000])]) is True
    assert goal.met_by([one_row([5000], [5000])]) is False


def test_a_copied_value_is_quoted_and_signed_as_the_agent_wrote_it():
    seen = one_row(["Ann", -250.756, "2026-03-04T10:00:00"], ["O'Neil", -99.5, "2026-03-09T08:00:00"])
    sql = "select 1 where a = 'Ann' and b < -250.75 and c >= '2026-03-04' limit 250"
    assert rebound(sql, find_lookups(sql, "Who?", [seen]))[0] == (
        "select 1 where a = 'O''Neil' and b < -(99.5) and c >= '2026-03-09' limit 250"
    )
    assert len(find_lookups(sql, "What did Ann spend?", [seen])) == 2


@pytest.mark.parametrize("sql", ["select a from t order by 1", "select a from t order by a", "show tables", "(((", ""])
def test_only_a_hidden_sort_key_is_revealed(sql):
    assert with_sort_key(sql) is None


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        ("Paid Search", "paid_search"),
        ("Germany", "de"),
        ("US", "United States"),
        ("March 2026", "2026-03-01T00:00:00-05:00"),
        ("2026-03", "Mar 2026"),
        ("March", "2026-03-01"),
        ("Q2 2026", "2026-04-01"),
        ("Q2 2026", "2026-Q2"),
        ("4 May 2026", "2026-05-04"),
        ("Saturday", "Sat"),
    ],
)
def test_other_spellings_of_a_label(label, cell):
    assert Candidates([label, "France", "March 2025", "5 May 2026"]).named_in([cell, 1, None]) == {label}
