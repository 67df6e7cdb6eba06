"""Lightdash's charts as code, against values worked out in Python and against its own schemas and filter compiler."""

import json
import subprocess
from dataclasses import replace

import pytest
import yaml

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import lightdash
from benchouse_pipeline.evals.drafting.draft import draft
from benchouse_pipeline.evals.drafting.lightdash_filters import condition
from tests.support.drafting import AS_OF, OPTIONS, evals_in, total, values_of

TYPES = {"day": "date", "channel": "string", "store": "number", "units": "number", "is_test": "boolean"}
METRICS = {
    "revenue": {"type": "sum", "sql": "${TABLE}.amount", "format": "eur"},
    "web_revenue": {"type": "sum", "sql": "${TABLE}.amount", "filters": [{"channel": "web"}]},
    "web_share": {"type": "number", "sql": "${web_revenue} / ${revenue}", "format": "percent"},
    "running": {"type": "running_total", "sql": "${revenue}"},
}
JOIN = {"join": "stores", "sql_on": "${sales.store} = ${stores.id}", "relationship": "many-to-one"}


def model(name, types, **more):
    dimensions = [{"name": each, "type": kind, "sql": f"${{TABLE}}.{each}"} for each, kind in types.items()]
    return {"type": "model", "name": name, "sql_from": f"main.{name}", "dimensions": dimensions} | more


def rule(field, operator, *values, **more):
    return {"target": {"fieldId": field}, "operator": operator, "values": list(values)} | more


MAY = rule("sales_day_month", "equals", "2026-05")
COMMON = {"name": "Takings", "slug": "takings", "spaceSlug": "shop", "version": 1}


def chart(dimensions=(), metrics=("sales_revenue",), rules=(MAY,), **more):
    query = {"exploreName": "sales", "dimensions": list(dimensions), "metrics": list(metrics), "sorts": []}
    query |= {"filters": {"dimensions": {"and": list(rules)}}, "limit": 500, "tableCalculations": []}
    return COMMON | {"tableName": "sales", "chartConfig": {"type": "table"}, "metricQuery": query | more}


def board(*rules, kind="saved_chart"):
    tile = {"type": kind, "x": 0, "y": 0, "h": 3, "w": 6, "properties": {"chartSlug": "takings"}}
    filters = [each | {"target": each["target"] | {"tableName": "sales"}} for each in rules]
    return COMMON | {
        "name": "Trading",
        "slug": "trading",
        "tabs": [],
        "tiles": [tile],
        "filters": {"dimensions": filters},
    }


def project(folder, content, dashboard=None, **sales):
    files = {
        "charts/takings.yml": content,
        "dashboards/trading.yml": dashboard or board(),
        "models/sales.yml": model("sales", TYPES, **{"metrics": METRICS, "joins": [JOIN]} | sales),
        "models/stores.yml": model(
            "stores", {"id": "number", "region": "string"}, metrics={"n": {"type": "count", "sql": "${id}"}}
        ),
    }
    for name, document in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(yaml.safe_dump(document))
    return replace(OPTIONS, models=folder / "models")


@pytest.fixture
def values(tmp_path, database):
    def of(*arguments, on=database, **more):
        [dashboard] = lightdash.read(tmp_path, project(tmp_path, *arguments, **more), on)
        return values_of(dashboard, on)

    return of


def test_metrics_dimensions_and_joins(values, sqlite):
    web = total(5, keep=lambda sale: sale.channel == "web")
    assert values(chart(metrics=["sales_web_share"])) == {
        ("web_share", "May 2026"): pytest.approx(100 * web / total(5))
    }
    query = chart(["sales_day_month", "stores_region"], rules=[])
    for found in (values(query), values(query, on=sqlite)):
        assert found["revenue", "April 2026", "South"] == total(4, keep=lambda sale: sale.store == 2)


def test_an_inner_join_and_a_models_own_filter_hold(values):
    join = JOIN | {"type": "inner", "always": True, "sql_on": JOIN["sql_on"] + " and ${stores.id} > 1"}
    found = values(chart(), joins=[join], sql_filter="not ${is_test}")
    assert list(found.values()) == [total(5, keep=lambda sale: sale.store > 1 and not sale.is_test)]


FILTERS = [
    (rule("sales_channel", "notEquals", "web", "app"), lambda sale: sale.channel in ("shop", None)),
    (rule("sales_channel", "equals", "WEB", caseSensitive=False), lambda sale: sale.channel == "web"),
    (rule("sales_channel", "equals", "app", includeNull=True), lambda sale: sale.channel in ("app", None)),
    (rule("sales_channel", "doesNotInclude", "p"), lambda sale: sale.channel in ("web", None)),
    (rule("sales_channel", "startsWith", "s", "a"), lambda sale: sale.channel in ("shop", "app")),
    (rule("sales_channel", "isNull"), lambda sale: sale.channel is None),
    (rule("sales_units", "notInBetween", 2, 2), lambda sale: sale.units != 2),
    (rule("sales_units", "greaterThan", 2), lambda sale: sale.units > 2),
    (rule("sales_is_test", "notEquals", True), lambda sale: not sale.is_test),
]


@pytest.mark.parametrize(("tried", "keep"), FILTERS)
def test_filters(values, tried, keep):
    assert list(values(chart(rules=[MAY, tried])).values()) == [total(5, keep=keep)]


def test_groups_unset_rules_and_text_in_values(values):
    either = {"or": [rule("sales_store", "equals", 3), rule("sales_channel", "equals", "${revenue}' or '1")]}
    unset = [rule("sales_channel", "equals"), rule("sales_units", "equals", 1, disabled=True)]
    assert list(values(chart(rules=[MAY, either, *unset])).values()) == [total(5, keep=lambda sale: sale.store == 3)]


def test_a_filter_takes_the_whole_of_a_dimension(values):
    either = {"name": "odd", "type": "boolean", "sql": "${is_test} or ${store} = 3"}
    dimensions = [*model("sales", TYPES)["dimensions"], either]
    found = values(chart(rules=[MAY, rule("sales_odd", "equals", False)]), dimensions=dimensions)
    assert list(found.values()) == [total(5, keep=lambda sale: not sale.is_test and sale.store != 3)]


def test_relative_dates_are_pinned(values):
    def past(count, completed):
        return [rule("sales_day", "inThePast", count, settings={"unitOfTime": "months", "completed": completed})]

    assert values(chart(rules=past(1, True))) == {("revenue", "May 2026"): total(5)}
    assert [key[1] for key in values(chart(["sales_day_month"], rules=past(2, False)))] == ["May 2026"]
    assert "no whole period" in values(chart(rules=past(1, False)))


def test_a_dashboards_filters_apply_unless_the_tile_turns_them_off(values):
    real, elsewhere = rule("sales_is_test", "equals", False), rule("visits_page", "equals", "home")
    assert list(values(chart(), board(real, elsewhere)).values()) == [total(5, keep=lambda sale: not sale.is_test)]
    assert list(values(chart(), board(real | {"tileTargets": {"takings": False}})).values()) == [total(5)]
    assert "same field" in values(chart(), board(MAY))


@pytest.mark.parametrize(
    ("content", "sales", "reason"),
    [
        (chart(tableCalculations=[{"name": "x", "sql": "1"}]), {}, "table calculation"),
        (chart(metrics=["sales_running"]), {}, "after the query"),
        (chart(metrics=["stores_n"]), {}, "repeats the rows"),
        (chart(["stores_region"]), {"joins": [JOIN | {"relationship": "one-to-many"}]}, "repeats the rows"),
        (chart(["amount_bin"]), {}, "custom"),
        (chart(["sales_day_week"]), {}, "week"),
        (chart(rules=[rule("sales_day", "inTheCurrent")]), {}, "cannot be pinned"),
        (chart(rules=[{"operator": "equals", "values": [1]}]), {}, "target is missing"),
        (chart(timezone="Asia/Tokyo"), {}, "time zone"),
        (chart(), {"required_filters": [{"channel": "web"}]}, "required filters"),
        (chart(rules=[FILTERS[0][0]]), {"case_sensitive": False}, "case_sensitive"),
    ],
)
def test_what_cannot_be_rebuilt_is_skipped_with_its_reason(values, content, sales, reason):
    assert reason in values(content, **sales)


def test_sql_charts_need_no_models_and_metric_queries_do(tmp_path, database):
    sql = "select date_trunc('month', day) as month, sum(amount) as revenue from sales group by 1"
    project(tmp_path, COMMON | {"sql": sql, "limit": 500}, board(kind="sql_chart"))
    [result] = draft([tmp_path], tmp_path / "evals", OPTIONS, database)
    assert database.run(evals_in(result.folder)[0].sql).rows == [[total(5)]]
    project(tmp_path, chart())
    assert "--models" in values_of(lightdash.read(tmp_path / "charts" / "takings.yml", OPTIONS, database)[0])
    (tmp_path / "charts" / "broken.yml").write_text("name: a\nslug: [")
    with pytest.raises(BadInput, match=r"broken.yml: it is not YAML: line \d"):
        lightdash.read(tmp_path, OPTIONS, database)


def test_models_in_a_dbt_project_read_the_built_table(tmp_path, database):
    options = project(tmp_path, chart())
    columns = [
        {"name": "day"},
        {"name": "amount", "config": {"meta": {"metrics": {"revenue": {"type": "sum", "format": "gbp"}}}}},
    ]
    (tmp_path / "models/sales.yml").write_text(yaml.safe_dump({"models": [{"name": "sales", "columns": columns}]}))
    (tmp_path / "models/sales.sql").write_text("select * from elsewhere.raw_sales")
    [result] = draft([tmp_path], tmp_path / "evals", options, database)
    [found] = evals_in(result.folder)
    assert f"GBP {total(5):,}.00" in found.rubric[0]
    assert found.rubric[1].endswith("the table sales.")


THEIR_FILTERS = """
const compiler = require('./node_modules/@lightdash/common/dist/cjs/compiler/filtersCompiler.js');
const render = {
  string: compiler.renderStringFilterSql,
  number: compiler.renderNumberFilterSql,
  boolean: compiler.renderBooleanFilterSql,
};
const rules = JSON.parse(require('fs').readFileSync(0));
console.log(JSON.stringify(rules.map(([column, type, rule]) => render[type](column, rule, "'", rule.caseSensitive))));
"""


@pytest.mark.integration
def test_against_lightdashs_own_schemas_and_filter_compiler(database):
    import jsonschema

    from tests.support.outside_packages import npm_folder

    packages = npm_folder("lightdash", "@lightdash/common@1.167.4")
    schemas = packages / "node_modules/@lightdash/common/dist/cjs/schemas/json"
    documents = {
        "chart": chart(rules=[each for each, _ in FILTERS]),
        "dashboard": board(MAY | {"tileTargets": {"takings": False}}),
    }
    for kind, document in documents.items():
        jsonschema.validate(document, json.loads((schemas / f"{kind}-as-code-1.0.json").read_text()))
    rules = [(column := each["target"]["fieldId"].removeprefix("sales_"), TYPES[column], each) for each, _ in FILTERS]
    theirs = subprocess.check_output(["node", "-e", THEIR_FILTERS], cwd=packages, input=json.dumps(rules), text=True)
    for (column, _, each), their_sql in zip(rules, json.loads(theirs), strict=True):
        ours = condition(each, column, False, AS_OF)
        sums = [database.run(f"select sum(amount) from sales where {test}").rows for test in (ours, their_sql)]
        assert sums[0] == sums[1], each
