"""Matching by meaning, on the toy. Layers are written in Cube's YAML where the format does not matter."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.layers.formats import FORMATS
from benchouse_pipeline.layers.units import SCALES, scale_between, without_unit
from tests.support.layers import TOY, renamed

REAL = "not test and tag <> 'staff'"
SALE = f"{REAL} and status <> 'cancelled'"


def cube(name="o", source='shopify."order"', measures=None, dimensions=None, **more):
    """Each measure is whole aggregate SQL."""
    members = {
        "measures": [{"name": key, "type": "number", "sql": sql} for key, sql in (measures or {}).items()],
        "dimensions": [{"name": key, "type": "string", "sql": sql} for key, sql in (dimensions or {}).items()],
    }
    return {"name": name, "sql_table": source, **members, **more}


def join(other, sql, relationship="many_to_one"):
    return [{"name": other, "sql": sql, "relationship": relationship}]


@pytest.fixture
def cubes(scored):
    return lambda *each: scored("cube", {"model.yml": yaml.safe_dump({"cubes": list(each)})})


def of_kind(score, kind):
    return {atom.partition(":")[2]: name.rpartition(".")[2] for atom, name in score.matched.items() if kind in atom}


@pytest.mark.parametrize("name", FORMATS)
def test_a_renamed_export_scores_its_baseline(scored, name):
    score = scored(name, FORMATS[name].write(renamed(TOY)).files)
    assert (score.coverage, score.extra, score.unreadable) == (score.baseline, [], [])
    assert score.missing == list(FORMATS[name].write(TOY).left_out)


def test_a_metric_is_known_by_its_value_in_any_unit_and_never_by_its_name(cubes):
    measures = {
        "takings": f"sum(amount * 100) filter ({SALE})",
        "basket": f"round(avg(amount) filter ({SALE}), 2)",
        "order_count": f"count(*) filter ({REAL})",
        "doubled": f"2 * sum(amount) filter ({SALE})",
    }
    score = cubes(cube(measures=measures))
    assert of_kind(score, "metric") == {"net_sales": "takings", "order_value": "basket"}
    assert score.extra == ["metric:o.doubled", "metric:o.order_count"]


def test_a_value_that_agrees_by_chance_is_no_match(cubes):
    # 8 orders of the warehouse are cancelled, and 11 of the twin.
    right = f"count(*) filter ({REAL} and status = 'cancelled')"
    assert of_kind(cubes(cube(measures={"m": right})), "metric") == {"cancelled_orders": "m"}
    only_here = cube(measures={"m": "max(8)"})
    elsewhere = cube("l", "shopify.order_line", {"m": "if(count(*) = 120, 8, 11)"})
    score = cubes(only_here, elsewhere)
    assert (score.matched, score.enrichment) == ({}, 2)


def test_repeats_add_nothing(cubes):
    measures = {"a": "sum(amount)", "b": "sum(amount + 0)", "cents": "sum(amount) * 100"}
    measures |= {"sales": f"sum(amount) filter ({SALE})", "sales_again": f"sum(if({SALE}, amount, 0))"}
    dimensions = {"s": "note", "t": "upper(note)", "c": "country", "d": "lower(country)"}
    hints = {"meta": {"ai_context": "Be  careful."}}
    score = cubes(cube(measures=measures, dimensions=dimensions, **hints), cube("p", measures=measures, **hints))
    assert score.extra == ["dimension:o.s", "instruction:o", "metric:o.a"]


def test_a_metric_along_time_is_extra_and_known_by_its_parts(cubes):
    earlier = {"type": "number", "multi_stage": True, "time_shift": [{"interval": "1 year", "type": "prior"}]}
    model = cube(measures={f"{n}_growth": f"{{{n}}} / {{{n}_before}} - 1" for n in "ab"})
    for name, sql in {"a": f"sum(amount) filter ({SALE})", "b": "max(id)"}.items():
        model["measures"] += [{"name": name, "type": "number", "sql": sql, "public": False}]
        model["measures"] += [{"name": f"{name}_before", "sql": f"{{{name}}}", **earlier}]
    score = cubes(model)
    assert (of_kind(score, "metric"), score.enrichment) == ({}, 4)


def test_a_dimension_is_compared_on_the_rows_that_both_have(cubes):
    dimensions = {
        "local": "created_at - interval 8 hour",
        "utc": "created_at",
        "kept": "status <> 'cancelled'",
        # Wrong for one order in the twin, and right in all of the warehouse.
        "country": "if(id = 5081, 'Peru', country)",
        "swapped": "case country when 'Japan' then 'Canada' when 'Canada' then 'Japan' else country end",
    }
    score = cubes(cube(dimensions=dimensions))
    assert of_kind(score, "dimension") == {"orders.ordered_on": "local", "orders.is_cancelled": "kept"}
    assert score.extra == ["dimension:o.country", "dimension:o.swapped", "dimension:o.utc"]


def test_a_dimension_needs_most_rows_and_some_variety(cubes):
    few = cube("few", '(select * from shopify."order" where id < 5020)', dimensions={"country": "country"})
    paid = "(select * from shopify.\"order\" where status = 'paid')"
    score = cubes(few, cube("paid", paid, dimensions={"is_cancelled": "status = 'cancelled'", "place": "country"}))
    assert of_kind(score, "dimension") == {"orders.country": "place"}


def test_a_dimension_counts_through_a_join(cubes):
    products = cube("p", "shopify.product", dimensions={"name": "title"})
    assert cubes(products).matched == {}
    lines = cube("l", "shopify.order_line", joins=join("p", "{CUBE}.product_id = {p}.id"))
    score = cubes(products, lines)
    assert (score.matched, score.extra) == ({"dimension:lines.product": "dimension:p.name"}, ["join:l->p"])


@pytest.mark.parametrize(
    ("on", "relationship", "outcome"),
    [
        ("{CUBE}.id = {l}.order_id", "one_to_many", "matched"),
        ("{CUBE}.id + 1 = {l}.order_id", "one_to_many", "extra"),
        ("{CUBE}.id = {l}.id", "one_to_many", "it pairs no rows"),
        ("{CUBE}.id = {l}.order_id", "many_to_one", "that table repeats its key"),
    ],
)
def test_a_join_is_known_by_the_rows_that_it_pairs(cubes, on, relationship, outcome):
    score = cubes(cube(joins=join("l", on, relationship)), cube("l", "shopify.order_line"))
    found = ["matched"] * len(score.matched) + ["extra"] * score.enrichment + [p.reason for p in score.unreadable]
    assert len(found) == 1
    assert outcome in found[0]


@pytest.mark.parametrize(
    ("members", "rules", "extra"),
    [
        ({"measures": {"m": "sum(amount)"}, "dimensions": {"d": "created_at"}}, set(), 2),
        ({"measures": {"m": "max(amount) filter (not test)"}}, {"test_orders"}, 1),
        ({"measures": {"m": "max(case when not test and status = 'paid' then id end)"}}, {"test_orders"}, 1),
        ({"dimensions": {"is_staff": "tag = 'staff'"}}, {"staff_orders"}, 0),
        ({"dimensions": {"is_real": REAL}}, {"staff_orders", "test_orders"}, 0),
        # It drops the test orders, and many real ones.
        ({"dimensions": {"is_odd": "id % 2 = 1"}}, set(), 1),
        # The twin has other test orders.
        ({"dimensions": {"listed": "id in (5010, 5020, 5030, 5040, 5050, 5060)"}}, set(), 1),
        ({"dimensions": {"d": "created_at - interval 8 hour"}}, {"utc_timestamps"}, 0),
        ({"dimensions": {"d": "created_at - interval 12 hour"}}, set(), 1),
        # With no id to go by, its total is still just what missing one rule gives.
        (
            {
                "source": "(select amount from shopify.order where not test and status = 'paid')",
                "measures": {"m": "sum(amount)"},
            },
            {"test_orders"},
            1,
        ),
    ],
)
def test_a_rule_counts_where_a_definition_applies_it(cubes, members, rules, extra):
    score = cubes(cube(**members))
    assert (set(of_kind(score, "rule")), score.enrichment) == (rules, extra)


def test_a_broken_definition_hides_no_neighbour_and_counts_for_nothing(cubes):
    broken = {
        "no_column": "sum(nothing)",
        "bad_value": "sum(country::int)",
        "no_syntax": "sum(amount",
        "two_statements": "sum(amount); select 1",
        "no_aggregate": "amount",
        "circle": "{circle} + 1",
        "on_broken": "{no_column} / 2",
        "window": "sum(sum(amount)) over ()",
        "always_null": "sum(amount) filter (false)",
        "refused": "max((select count(*) from duckdb_settings()))",
    }
    good = {"good": f"count(*) filter ({SALE})"}
    score = cubes(cube(measures=broken | good), cube("gone", "shopify.nothing", {"a": "count(*)", "b": "max(id)"}))
    reasons = {problem.name.partition(".")[2]: problem.reason for problem in score.unreadable}
    assert reasons.keys() == {*broken, "a", "b"}
    assert "is not allowed" in reasons["refused"]
    assert (of_kind(score, "metric"), score.extra) == ({"order_count": "good"}, [])


@settings(derandomize=True, max_examples=40)
@given(st.floats(20, 1e9), st.floats(0.5, 2), st.sampled_from(["usd", "percent", "hours", "days"]), st.data())
def test_a_figure_is_itself_in_every_unit_and_not_when_slightly_off(value, ratio, unit, data):
    right, scale = [value, value * ratio], data.draw(st.sampled_from(SCALES[unit]))
    assert scale_between([each * scale for each in right], right, unit) == scale
    assert scale_between([right[0] * scale, right[1] * scale * 1.002], right, unit) is None
    assert scale_between([right[0] * scale, right[1] * scale * 100], right, unit) is None
    assert without_unit(right) != without_unit([right[0], right[1] * 100])
