"""A Snowflake semantic view, as YAML, over copies of the layer's tables."""

from typing import Any

from benchouse_pipeline.layers.manifest import Manifest, Metric, Table, join_name
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.writing import (
    CREATE_VIEWS,
    Export,
    as_yaml,
    conditions,
    description,
    formula,
    unload_sql,
    views_sql,
)

DATABASE = "BENCHOUSE"
_PLACE = f"{DATABASE}.{SCHEMA.upper()}"
_LOADING = f"""{CREATE_VIEWS}

The views are DuckDB's SQL, so Snowflake gets their rows. Write those as Parquet, and load them into `{_PLACE}`:

```sh
duckdb warehouse.duckdb < unload.sql
snow sql -f load.sql
```

Then call `SYSTEM$CREATE_SEMANTIC_VIEW_FROM_YAML('{_PLACE}', $$ ... $$)` with the text of `semantic_view.yml`."""
_SECOND_PATH = "Another join leads to the same table, and a semantic view needs one path from a metric to a dimension."
_TYPES = {"text": "VARCHAR", "number": "NUMBER", "boolean": "BOOLEAN", "date": "DATE"}
_FUNCTIONS = {
    "count": "COUNT(",
    "count_distinct": "COUNT(DISTINCT ",
    "sum": "SUM(",
    "average": "AVG(",
    "median": "MEDIAN(",
}


def _metric(manifest: Manifest, table: Table, name: str, metric: Metric) -> dict[str, str]:
    if metric.formula:
        expr = formula(metric, lambda part: f"{manifest.homes[part]}.{part}")
    else:
        operand = metric.operand() if metric.of else table.key
        if where := conditions(metric, str):
            operand = f"CASE WHEN {' AND '.join(where)} THEN {operand} END"
        expr = f"{_FUNCTIONS[str(metric.agg)]}{operand})"
    return {"name": name, "description": description(metric), "expr": expr}


def _table(manifest: Manifest, name: str, table: Table) -> dict[str, Any]:
    groups: dict[str, list[dict[str, Any]]] = {"dimensions": [], "time_dimensions": []}
    for column, each in table.dimensions.items():
        dimension = {"name": column, "description": each.means, "expr": column, "data_type": _TYPES[each.type]}
        labels = {"labels": ["filter"]} if each.type == "boolean" else {}
        groups["time_dimensions" if each.type == "date" else "dimensions"].append({**dimension, **labels})
    own = {metric: each for metric, each in table.metrics.items() if manifest.tables_behind(metric) == {name}}
    return {
        "name": name,
        "description": table.means,
        "base_table": {"database": DATABASE, "schema": SCHEMA.upper(), "table": table.model.upper()},
        "primary_key": {"columns": [table.key]},
        **{group: dimensions for group, dimensions in groups.items() if dimensions},
        "metrics": [_metric(manifest, table, *each) for each in own.items()],
    }


def _load_sql(manifest: Manifest) -> str:
    lines = [
        "-- Snowflake SQL.",
        f"create database if not exists {DATABASE};",
        f"create schema if not exists {_PLACE};",
        f"use schema {_PLACE};",
        "create or replace file format layer_parquet type = parquet use_logical_type = true;",
        "create or replace stage layer_files file_format = layer_parquet;",
    ]
    for model in (table.model for table in manifest.tables.values()):
        schema = (
            f"infer_schema(location => '@layer_files/{model}/', file_format => 'layer_parquet', ignore_case => true)"
        )
        lines += [
            f"\nput file://{model}.parquet @layer_files/{model}/;",
            f"create or replace table {model} using template (",
            f"    select array_agg(object_construct(*)) from table({schema})\n);",
            f"copy into {model} from @layer_files/{model}/ match_by_column_name = case_insensitive;",
        ]
    return "\n".join(lines) + "\n"


def write(manifest: Manifest) -> Export:
    tables, left_out, relationships = manifest.tables, {}, []
    for name, table in tables.items():
        for other, column in table.joins.items():
            if any(other in tables[between].joins for between in table.joins):
                left_out[f"join:{join_name(name, other)}"] = _SECOND_PATH
                continue
            columns = [{"left_column": column, "right_column": tables[other].key}]
            ends = {"left_table": name, "right_table": other, "relationship_columns": columns}
            relationships.append({"name": f"{name}_to_{other}", **ends})
    view = {
        "name": "benchouse_layer",
        "tables": [_table(manifest, *each) for each in tables.items()],
        "relationships": relationships,
        "metrics": [
            _metric(manifest, tables[manifest.homes[name]], name, metric)
            for name, metric in manifest.metrics.items()
            if len(manifest.tables_behind(name)) > 1
        ],
    }
    files = {"views.sql": views_sql(manifest), "unload.sql": unload_sql(manifest), "load.sql": _load_sql(manifest)}
    return Export({"semantic_view.yml": as_yaml(view)} | files, _LOADING, left_out)
