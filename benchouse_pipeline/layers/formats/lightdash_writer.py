"""Lightdash's standalone YAML, one model a file."""

from typing import Any

from benchouse_pipeline.layers.manifest import Manifest, Metric, Table
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.writing import (
    CREATE_VIEWS,
    Export,
    as_yaml,
    description,
    formula,
    kept_metrics,
    views_sql,
    within_one_table,
)

_LOADING = f"""{CREATE_VIEWS}

Then run `lightdash deploy --create --no-warehouse-credentials` in this folder, and connect the new project to that
database. The models need no dbt project."""
_SPANNING = "Its parts are dated in different models, and an explore gives all its metrics one time dimension."
_ROW = "${TABLE}."


def _metric(table: Table, metric: Metric) -> dict[str, Any]:
    head = {"description": description(metric)}
    if metric.formula:
        return head | {"type": "number", "sql": formula(metric, "${{{}}}".format)}
    filters = {"filters": [{name: value} for name, value in metric.where.items()]} if metric.where else {}
    return head | {"type": metric.agg, "sql": metric.operand(_ROW) if metric.of else _ROW + table.key} | filters


def _model(manifest: Manifest, name: str, table: Table, left_out: dict[str, str]) -> dict[str, Any]:
    ids = [
        {"name": column, "type": "string" if table.is_text(column) else "number", "sql": _ROW + column, "hidden": True}
        for column in table.id_columns
    ]
    dimensions = [
        {"name": column, "description": each.means, "type": each.type.replace("text", "string"), "sql": _ROW + column}
        for column, each in table.dimensions.items()
    ]
    joins = [
        {
            "join": other,
            "relationship": "many-to-one",
            "sql_on": f"${{{name}.{own}}} = ${{{other}.{manifest.tables[other].key}}}",
        }
        for other, own in table.joins.items()
    ]
    return {
        "type": "model",
        "name": name,
        "description": table.means,
        "sql_from": f"{SCHEMA}.{table.model}",
        "primary_key": table.key,
        **({"joins": joins} if joins else {}),
        "dimensions": ids + dimensions,
        "metrics": {metric: _metric(table, each) for metric, each in kept_metrics(table, left_out).items()},
    }


def write(manifest: Manifest) -> Export:
    left_out = within_one_table(manifest, _SPANNING)
    files = {
        f"lightdash/models/{name}.yml": as_yaml(_model(manifest, name, table, left_out))
        for name, table in manifest.tables.items()
    }
    files |= {"lightdash.config.yml": as_yaml({"warehouse": {"type": "duckdb"}}), "views.sql": views_sql(manifest)}
    return Export(files, _LOADING, left_out)
