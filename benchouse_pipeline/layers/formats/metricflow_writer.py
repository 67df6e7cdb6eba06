"""A dbt project with semantic models and metrics, in the YAML form that dbt 1.11 and 1.12 both parse."""

from typing import Any

from benchouse_pipeline.layers.manifest import Manifest, Metric, Table
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.writing import (
    Export,
    as_yaml,
    conditions,
    description,
    formula,
    model_sql,
    raw_tables,
    title,
)

_LOADING = """It is a dbt project. It builds its models as views, in a copy of the season's warehouse:

```sh
pip install 'dbt-core<1.12' dbt-duckdb dbt-metricflow
cp WAREHOUSE warehouse.duckdb
dbt build
mf query --metrics net_sales --group-by metric_time__month,orders__country
```"""
_PROJECT = {
    "name": "benchouse_layer",
    "profile": "benchouse_layer",
    "config-version": 2,
    "flags": {"send_anonymous_usage_stats": False},
}
_OUTPUT = {"type": "duckdb", "path": "warehouse.duckdb", "schema": SCHEMA, "settings": {"TimeZone": "UTC"}}
_SPINE = {
    "name": "time_spine",
    "time_spine": {"standard_granularity_column": "date_day"},
    "columns": [{"name": "date_day", "granularity": "day"}],
}
_SPINE_SQL = """with span as (
    select min(processed_at)::date - 1 as first_day, max(processed_at)::date + 1 as last_day
    from {{ source('shopify', 'order') }}
)

select unnest(generate_series(first_day, last_day, interval 1 day))::date as date_day
from span
"""


def _measure(name: str, metric: Metric) -> dict[str, Any]:
    measure = {"name": name, "agg": metric.agg, "expr": metric.operand() if metric.of else "1"}
    return measure | ({"agg_time_dimension": metric.dated_by} if metric.dated_by else {})


def _semantic_model(name: str, table: Table) -> dict[str, Any]:
    by_day = {"type": "time", "type_params": {"time_granularity": "day"}}
    return {
        "name": name,
        "description": table.means,
        "model": f"ref('{table.model}')",
        "defaults": {"agg_time_dimension": table.first_date},
        "entities": [
            {"name": name, "type": "primary", "expr": table.key},
            *({"name": other, "type": "foreign", "expr": column} for other, column in table.joins.items()),
        ],
        "dimensions": [
            {"name": column, "description": each.means} | (by_day if each.type == "date" else {"type": "categorical"})
            for column, each in table.dimensions.items()
        ],
        "measures": [_measure(metric, each) for metric, each in table.metrics.items() if each.agg],
    }


def _metric(table: str, name: str, metric: Metric) -> dict[str, Any]:
    head = {"name": name, "label": title(name), "description": description(metric)}
    if metric.formula:
        inputs = [{"name": each} for each in metric.inputs]
        return head | {"type": "derived", "type_params": {"expr": formula(metric, str), "metrics": inputs}}
    # Otherwise a day without refunds would have no revenue.
    filled = {"fill_nulls_with": 0} if metric.agg in ("sum", "count", "count_distinct") else {}
    where = conditions(metric, lambda column: f"{{{{ Dimension('{table}__{column}') }}}}")
    simple = {"type": "simple", "type_params": {"measure": {"name": name} | filled}}
    return head | simple | ({"filter": " and ".join(where)} if where else {})


def write(manifest: Manifest) -> Export:
    sources = [
        {"name": schema, "tables": [{"name": name} for name in names]} for schema, names in raw_tables(manifest).items()
    ]
    files = {
        "dbt_project.yml": as_yaml(_PROJECT),
        "profiles.yml": as_yaml({"benchouse_layer": {"target": "local", "outputs": {"local": _OUTPUT}}}),
        "models/sources.yml": as_yaml({"version": 2, "sources": sources}),
        "models/time_spine.sql": _SPINE_SQL,
        "models/time_spine.yml": as_yaml({"version": 2, "models": [_SPINE]}),
    }
    for model in manifest.models:
        sql = model_sql(model, "{{{{ ref('{}') }}}}".format, "{{{{ source('{}', '{}') }}}}".format)
        files[f"models/{'marts' if model.layer == 'semantic' else 'staging'}/{model.name}.sql"] = sql + "\n"
    for name, table in manifest.tables.items():
        metrics = [_metric(name, metric, each) for metric, each in table.metrics.items()]
        files[f"models/marts/{name}.yml"] = as_yaml(
            {"semantic_models": [_semantic_model(name, table)], "metrics": metrics}
        )
    return Export(files, _LOADING)
