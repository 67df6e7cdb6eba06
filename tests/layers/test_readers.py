"""Each format as people write it. The toy warehouse has 60 orders worth 1,845 dollars, and 120 lines of 300 units."""

import json
import random

import duckdb
import pytest
import yaml

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.layers.formats.lightdash_reader import filter_condition
from benchouse_pipeline.layers.formats.lookml_filters import condition
from benchouse_pipeline.layers.measuring import compile_layer
from benchouse_pipeline.layers.neutral import Unreadable

# 8 orders, worth 254 dollars and with 40 units, are cancelled.
EXPECTED = {"paid": 1591, "paid_units": 260, "per_unit": 1591 / 260}
MODELS = {
    "models/o.sql": "with o as (select * from {{ source('shopify', 'order') }}) select * from o;",
    "models/l.sql": "-- Lines.\nselect *, date '2026-01-01' as day from shopify.order_line",
}
PAID = "{{ Dimension('sale__status') }} = 'paid'"
OLDER_FORM = f"""
semantic_models:
  - name: o
    model: ref("o")
    defaults: {{agg_time_dimension: created_at}}
    entities: [{{name: sale, type: primary, expr: id}}]
    dimensions: [{{name: status, type: categorical}}, {{name: created_at, type: time, type_params: {{time_granularity: day}}}}]
    measures: [{{name: amount, agg: sum}}]
  - name: l
    model: ref('l')
    defaults: {{agg_time_dimension: day}}
    entities: [{{name: line, type: primary, expr: id}}, {{name: sale, type: foreign, expr: order_id}}]
    dimensions: [{{name: day, type: time, type_params: {{time_granularity: day}}}}]
    measures: [{{name: units, agg: sum, expr: quantity, create_metric: true}}]
metrics:
  - {{name: paid, type: simple, type_params: {{measure: amount}}, filter: "{PAID}"}}
  - {{name: paid_units, type: derived, type_params: {{expr: u, metrics: [{{name: units, alias: u, filter: "{PAID}"}}]}}}}
  - {{name: per_unit, type: ratio, type_params: {{numerator: paid, denominator: units}}, filter: ["{PAID}"]}}
"""  # noqa: E501
NEWER_FORM = f"""
models:
  - name: o
    semantic_model: true
    agg_time_dimension: created_at
    columns:
      - {{name: id, entity: {{type: primary, name: sale}}}}
      - {{name: created_at, granularity: day, dimension: {{type: time}}}}
    derived_semantics:
      dimensions: [{{name: status, type: categorical, expr: lower(status)}}]
    metrics: [{{name: paid, type: simple, agg: sum, expr: amount, filter: "{PAID}"}}]
  - name: l
    semantic_model: {{enabled: true, name: lines}}
    agg_time_dimension: day
    columns:
      - {{name: id, entity: {{type: primary, name: line}}}}
      - {{name: order_id, entity: {{type: foreign, name: sale}}}}
      - {{name: day, granularity: day, dimension: time}}
    metrics: [{{name: units, type: simple, agg: sum, expr: quantity}}]
metrics:
  - {{name: paid_units, type: derived, expr: u, input_metrics: [{{name: units, alias: u, filter: "{PAID}"}}]}}
  - {{name: per_unit, type: ratio, numerator: paid, denominator: paid_units}}
"""


@pytest.mark.parametrize("form", [OLDER_FORM, NEWER_FORM], ids=["older", "newer"])
def test_metricflow_yaml_reads_as_the_real_engine_runs_it(values, prober, tmp_path, form):
    from benchouse_pipeline.layers.metric_engine import open_engine

    assert values("metricflow", MODELS | {"models/a.yml": form}) == (EXPECTED | {"units": 300}, {})
    assert prober.rows(0, open_engine(tmp_path / "0").sql(list(EXPECTED))) == [list(EXPECTED.values())]


def test_metricflow_semantic_manifest(values):
    model = {
        "name": "o",
        "node_relation": {"alias": "order", "schema_name": "shopify", "database": "elsewhere"},
        "entities": [{"name": "sale", "type": "primary", "expr": "id", "role": None}],
        "dimensions": [{"name": "status", "type": "categorical", "expr": None, "type_params": None}],
        "measures": [{"name": "middle", "agg": "percentile", "expr": "amount", "agg_params": {"percentile": 0.5}}],
    }
    where = {"where_filters": [{"where_sql_template": "{{ Entity('sale') }} < 5004"}]}
    metric = {
        "name": "m",
        "type": "simple",
        "filter": where,
        "type_params": {"measure": {"name": "middle"}, "expr": None},
    }
    manifest = json.dumps({"semantic_models": [model], "metrics": [metric]})
    assert values("metricflow", {"target/semantic_manifest.json": manifest}) == ({"m": 2.25}, {})


CUBE = """
cubes:
  - name: base
    sql: select * from shopify."order" where {FILTER_PARAMS.base.created.filter('created_at')}
    dimensions:
      - name: state
        type: string
        case:
          when: [{sql: "${CUBE}.status = 'paid'", label: Paid}]
          else: {label: Other}
    measures:
      - {name: paid, type: sum, sql: amount, public: false, filters: [{sql: "{state} = 'Paid'"}]}
  - name: o
    extends: base
    joins: [{name: l, relationship: hasMany, sql: "{CUBE}.id = {l}.order_id"}]
    measures:
      - {name: per_unit, type: number, sql: "{paid} / {l.paid_units}"}
      {% for kind in ['phone', 'pc'] %}
      - {name: on_{{ kind }}, type: count, filters: [{sql: "device.kind = '{{ kind }}'"}]}
      {% endfor %}
      - {name: with_tents, type: count, filters: [{sql: "{l}.quantity > 1"}]}
  - name: l
    sql: select lines.* from shopify.order_line lines join {base.sql()} as b on b.id = order_id
    measures:
      - {name: paid_units, type: sum, sql: quantity, filters: [{sql: "{o.state} = 'Paid'"}]}
"""


def test_cube(values):
    found, unreadable = values("cube", {"a.yml": CUBE})
    assert found == {"per_unit": 1591 / 260, "on_phone": 30, "on_pc": 30, "paid_units": 260}
    assert list(unreadable) == ["metric:o.with_tents"]


LOOKML = """
view: base {
  extension: required
  dimension: id { primary_key: yes type: number }
  measure: total { type: average sql: ${amount} ;; }
}
view: o {
  extends: [base]
  derived_table: { sql: select * from shopify."order" where {% condition x %} id {% endcondition %} ;; }
  dimension: amount { type: number }
  dimension: is_paid { type: yesno sql: ${TABLE}.status = 'paid' ;; }
  dimension_group: created { type: time sql: ${TABLE}.created_at ;; }
  measure: total { type: sum }
  measure: first_days { type: count filters: [created_date: "2026-01-01 to 2026-01-03", amount: ">2"] }
  measure: by_user { type: sum sql: {% parameter which %} ;; }
}
view: l {
  derived_table: { sql: select l.*, o.amount
    from shopify.order_line l join ${o.SQL_TABLE_NAME} o on o.id = order_id ;; }
  measure: paid_units { type: sum sql: ${TABLE}.quantity ;; }
  measure: paid { type: sum_distinct sql_distinct_key: ${TABLE}.order_id ;; sql: ${TABLE}.amount ;; }
  dimension: order_id {}
}
view: +l { measure: per_unit { type: number sql: ${paid} / ${paid_units} ;; } }
view: native { derived_table: { explore_source: o {} } measure: rows { type: count } }
explore: o {}
explore: sold { from: l }
explore: +sold {
  sql_always_where: ${o.is_paid} ;;
  join: o { sql_on: ${sold.order_id} = ${o.id} ;; }
}
"""


def test_lookml(values):
    found, unreadable = values("lookml", {"a.lkml": LOOKML})
    assert found == EXPECTED | {"total": 1845, "first_days": 8}
    assert unreadable.keys() == {"metric:o.by_user", "metric:native.rows"}


SNOWFLAKE = """
name: older model
tables:
  - name: o
    base_table: {definition: "SELECT *, IFF(status = 'paid', 1, 0) AS flag FROM raw.shopify.\\"ORDER\\""}
    dimensions:
      - {name: status, expr: UPPER(status)}
    measures:
      - {name: paid_amount, expr: "IFF(status = 'PAID', amount, NULL)", default_aggregation: sum}
    metrics:
      - {name: paid, expr: SUM(o.paid_amount)}
      - {name: on_phone, expr: "COUNT_IF(device:kind::string = 'phone')"}
      - {name: span, expr: "DATEDIFF(day, MIN(created_at), MAX(created_at))", access_modifier: private_access}
      - {name: weeks, expr: span / 7}
  - name: l
    base_table: {database: RAW, schema: SHOPIFY, table: '"ORDER_LINE"'}
    metrics:
      - {name: paid_units, expr: SUM(quantity * o.flag)}
relationships:
  - name: l_o
    left_table: l
    right_table: o
    join_type: left_outer
    relationship_type: many_to_one
    relationship_columns: [{left_column: order_id, right_column: id}]
metrics:
  - {name: per_unit, expr: o.paid / l.paid_units}
verified_queries:
  - {name: a, sql: SELECT * FROM SEMANTIC_VIEW(v METRICS o.paid DIMENSIONS status)}
  - {name: b, sql: "SELECT status, SUM(paid_amount) FROM o GROUP BY 1"}
  - {name: b again, sql: "SELECT status AS s, SUM(paid_amount) AS p FROM __o GROUP BY s ORDER BY s"}
  - {name: c, sql: SELECT * FROM SEMANTIC_VIEW(v METRICS o.nothing)}
  - {name: d, sql: DELETE FROM o}
custom_instructions: Round to cents.
"""


def test_snowflake(values, scored):
    more = {"paid_amount (sum)": 1591, "on_phone": 30, "weeks": 12 / 7}
    assert values("snowflake", {"a.yaml": SNOWFLAKE}) == (EXPECTED | more, {})
    score = scored("snowflake", {"a.yaml": SNOWFLAKE})
    assert [name for name in score.extra if name[0] in "qi"] == [
        "instruction:custom_instructions",
        "query:a",
        "query:b",
    ]
    assert [problem.name for problem in score.unreadable] == ["query:c", "query:d"]


LIGHTDASH = {
    "o.yml": """
type: model/v1
name: o
sql_from: shopify."order"
sql_filter: ${TABLE}.status = 'paid'
dimensions:
  - {name: id, type: number, sql: "${TABLE}.id"}
  - {name: status, type: string, sql: status}
  - {name: created, type: timestamp, sql: created_at}
  - name: amount
    type: number
    sql: ${TABLE}.amount
    metrics: {paid: {type: sum}, first_day: {type: count, filters: [created_day: "2026-01-01"]}}
""",
    "l.yml": """
type: model
name: l
sql_from: select * from shopify.order_line
dimensions: [{name: order_id, type: number, sql: order_id}]
joins: [{join: o, alias: sale, sql_on: "${sale.id} = ${l.order_id}"}]
metrics:
  paid_units: {type: sum, sql: quantity, filters: [sale.status: "!cancelled"]}
  per_unit: {type: number, sql: "${sale.paid} / ${paid_units}"}
  filtered_ratio: {type: number, sql: "${paid_units}", filters: [order_id: 1]}
""",
}


def test_lightdash(values):
    found, unreadable = values("lightdash", LIGHTDASH)
    assert found == EXPECTED | {"first_day": 4}
    assert list(unreadable) == ["metric:l.filtered_ratio"]


ODD = [None, 7, True, "", "((", "${a.b}", "select 1", "*", [], [None], [["a"]], {}, {"name": 1}, {"a": {"b": []}}]
SAMPLES = {
    "metricflow": [OLDER_FORM, NEWER_FORM],
    "cube": ["".join(line for line in CUBE.splitlines(keepends=True) if "{%" not in line and "{{" not in line)],
    "snowflake": [SNOWFLAKE],
    "lightdash": list(LIGHTDASH.values()),
}


def damaged(text, draws):
    """With one value, at any depth, swapped for something odd."""
    document = yaml.safe_load(text)
    slots, nodes = [], [document]
    for node in nodes:
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            slots.append((node, key))
            nodes.append(node[key])
    node, key = draws.choice(slots)
    node[key] = draws.choice(ODD)
    return yaml.safe_dump(document)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_value_of_the_wrong_shape_never_crashes_a_reader(read, name):
    draws, listed = random.Random(name), 0
    for _ in range(15):
        views = {"v.sql": "create view o as from shopify.order; create view l as from shopify.order_line"}
        try:
            listed += bool(
                compile_layer(
                    read(name, views | {"a.yml": damaged(draws.choice(SAMPLES[name]), draws)})
                ).layer.unreadable
            )
        except BadInput:
            continue
    assert listed


def kept(sql, rows):
    return [row for (row,) in duckdb.execute(f"select x from unnest(?) as t(x) where {sql}", [rows]).fetchall()]


WORDS, NUMBERS = ["foo", "food", "a,b", "", None], [1, 5, 7, 10, None]


@pytest.mark.parametrize(
    ("kind", "expression", "rows"),
    [
        ("string", "foo, food", ["foo", "food"]),
        ("string", "-foo,-food", ["a,b", "", None]),
        ("string", "foo%,-food", ["foo"]),
        ("string", "a^,b", ["a,b"]),
        ("string", "EMPTY", ["", None]),
        ("string", "-NULL", WORDS[:4]),
        ("string", "", WORDS),
        ("number", "1, 7", [1, 7]),
        ("number", "NOT 1, 7", [5, 10, None]),
        ("number", "NOT NULL", NUMBERS[:4]),
        ("number", ">1 AND <10", [5, 7]),
        ("number", "<=1 OR >=10", [1, 10]),
        ("number", "5 to 7", [5, 7]),
        ("number", "[5, 10), 1", [1, 5, 7]),
        ("number", "(5, inf)", [7, 10]),
        ("date", "2026", ["2026-01-01", "2026-02-01"]),
        ("date", "2026/01", ["2026-01-01"]),
        ("date", "before 2026-01-01", ["2025-12-31"]),
        ("date", "after 2026-02-01", ["2026-02-01"]),
    ],
)
def test_looker_filter_expressions(kind, expression, rows):
    among = {"string": WORDS, "number": NUMBERS, "date": ["2025-12-31", "2026-01-01", "2026-02-01"]}[kind]
    assert kept(condition("x", kind, expression), among) == rows


@pytest.mark.parametrize(("kind", "expression"), [("number", "1; select 2"), ("date", "7 days"), ("yesno", "maybe")])
def test_a_looker_filter_that_is_not_understood_is_not_guessed(kind, expression):
    with pytest.raises(Unreadable):
        condition("x", kind, expression)


@pytest.mark.parametrize(
    ("value", "among", "rows"),
    [
        ("!foo", WORDS, WORDS[1:]),
        (["foo", "a,b"], WORDS, ["foo", "a,b"]),
        ("%oo%", WORDS, ["foo", "food"]),
        ("!null", WORDS, WORDS[:4]),
        (None, WORDS, [None]),
        ("> 5", NUMBERS, [7, 10]),
        ("between 5 and 7", NUMBERS, [5, 7]),
        (False, [True, False, None], [False]),
    ],
)
def test_lightdash_filter_values(value, among, rows):
    assert kept(filter_condition("x", value), among) == rows
