"""Cube's YAML data model, one cube a file."""

from typing import Any

from benchouse_pipeline.layers.manifest import Manifest, Metric, Table
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.writing import (
    CREATE_VIEWS,
    Export,
    as_yaml,
    conditions,
    description,
    formula,
    kept_metrics,
    views_sql,
    within_one_table,
)

_LOADING = f"""{CREATE_VIEWS}

Then start Cube in this folder, which has its `model/`, with `CUBEJS_DB_TYPE=duckdb` and
`CUBEJS_DB_DUCKDB_DATABASE_PATH=warehouse.duckdb`. Dates are the shop's already, so query in the time zone UTC."""
_SPANNING = "Its parts are dated in different cubes, and Cube gives all the parts of a measure one time dimension."
_TYPES = {"text": "string", "date": "time"}
_ROW = "{CUBE}."


def _measure(name: str, metric: Metric) -> dict[str, Any]:
    head = {"name": name, "description": description(metric)}
    where = conditions(metric, "{{{}}}".format)
    if metric.formula:
        # Cube pastes a measure's SQL in without brackets.
        return head | {"type": "number", "sql": formula(metric, "({{{}}})".format)}
    if metric.agg == "median":
        clause = f" filter (where {' and '.join(where)})" if where else ""
        return head | {"type": "number", "sql": f"median({metric.operand(_ROW)}){clause}"}
    measure: dict[str, Any] = head | {"type": "avg" if metric.agg == "average" else metric.agg}
    measure |= {"sql": metric.operand(_ROW)} if metric.of else {}
    return measure | ({"filters": [{"sql": each} for each in where]} if where else {})


def _cube(manifest: Manifest, name: str, table: Table, left_out: dict[str, str]) -> dict[str, Any]:
    key_type = "string" if table.is_text(table.key) else "number"
    key = {"name": table.key, "sql": _ROW + table.key, "type": key_type, "primary_key": True}
    dimensions = [
        {
            "name": column,
            "description": each.means,
            "sql": _ROW + column + "::timestamp" * (each.type == "date"),
            "type": _TYPES.get(each.type, each.type),
        }
        for column, each in table.dimensions.items()
    ]
    joins = [
        {"name": other, "relationship": "many_to_one", "sql": f"{_ROW}{own} = {{{other}}}.{manifest.tables[other].key}"}
        for other, own in table.joins.items()
    ]
    return {
        "name": name,
        "description": table.means,
        "sql_table": f"{SCHEMA}.{table.model}",
        **({"joins": joins} if joins else {}),
        "dimensions": [key, *dimensions],
        "measures": [_measure(*each) for each in kept_metrics(table, left_out).items()],
    }


def write(manifest: Manifest) -> Export:
    left_out = within_one_table(manifest, _SPANNING)
    files = {
        f"model/cubes/{name}.yml": as_yaml({"cubes": [_cube(manifest, name, table, left_out)]})
        for name, table in manifest.tables.items()
    }
    return Export(files | {"views.sql": views_sql(manifest)}, _LOADING, left_out)
