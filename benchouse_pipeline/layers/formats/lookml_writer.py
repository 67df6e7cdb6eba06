"""A LookML project: a view and an explore for each table."""

from typing import Any

import lkml

from benchouse_pipeline.layers.manifest import Dimension, Manifest, Metric, Table
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.writing import (
    CREATE_VIEWS,
    Export,
    description,
    formula,
    kept_metrics,
    unload_sql,
    views_sql,
    within_one_table,
)

_LOADING = f"""{CREATE_VIEWS}

The views are DuckDB's SQL, so the database that Looker reads gets their rows. `duckdb warehouse.duckdb < unload.sql`
writes each as a Parquet file. Load those into a schema called `{SCHEMA}`, name the connection `benchouse`, and add
the `.lkml` files to a project."""
_SPANNING = "Its parts are dated in different views, and an explore gives all its measures one time dimension."
_TYPES = {"text": "string", "number": "number", "boolean": "yesno"}
_TIME = {
    "type": "time",
    "timeframes": ["date", "week", "month", "quarter", "year"],
    "datatype": "date",
    "convert_tz": "no",
}
_ROW = "${TABLE}."


def _dimension(name: str, dimension: Dimension) -> dict[str, Any]:
    kind = _TIME if dimension.type == "date" else {"type": _TYPES[dimension.type]}
    return {"name": name, "description": dimension.means, **kind, "sql": _ROW + name}


def _id(table: Table, column: str) -> dict[str, Any]:
    key = {"primary_key": "yes"} if column == table.key else {}
    kind = "string" if table.is_text(column) else "number"
    return {"name": column, **key, "hidden": "yes", "type": kind, "sql": _ROW + column}


def _measure(name: str, metric: Metric) -> dict[str, Any]:
    measure: dict[str, Any] = {"name": name, "description": description(metric), "type": metric.agg or "number"}
    if metric.formula or metric.of:
        measure["sql"] = formula(metric, "${{{}}}".format) if metric.formula else metric.operand(_ROW)
    if metric.where:
        words: dict[bool | str, str] = {True: "yes", False: "no"}
        measure["filters__all"] = [[{column: words.get(value, value)} for column, value in metric.where.items()]]
    return measure


def _view(name: str, table: Table, left_out: dict[str, str]) -> dict[str, Any]:
    dates = {column for column, each in table.dimensions.items() if each.type == "date"}
    dimensions = {column: _dimension(column, each) for column, each in table.dimensions.items()}
    return {
        "name": name,
        "sql_table_name": f"{SCHEMA}.{table.model}",
        "dimensions": [_id(table, column) for column in table.id_columns]
        + [each for column, each in dimensions.items() if column not in dates],
        "dimension_groups": [each for column, each in dimensions.items() if column in dates],
        "measures": [_measure(*each) for each in kept_metrics(table, left_out).items()],
    }


def _explore(manifest: Manifest, name: str, table: Table) -> dict[str, Any]:
    joins = [
        {
            "name": other,
            "type": "left_outer",
            "relationship": "many_to_one",
            "sql_on": f"${{{name}.{own}}} = ${{{other}.{manifest.tables[other].key}}}",
        }
        for other, own in table.joins.items()
    ]
    return {"name": name, "description": table.means, "joins": joins}


def write(manifest: Manifest) -> Export:
    left_out = within_one_table(manifest, _SPANNING)
    explores = [_explore(manifest, *each) for each in manifest.tables.items()]
    documents = {
        "benchouse.model.lkml": {"connection": "benchouse", "includes": ["/views/*.view.lkml"], "explores": explores}
    }
    documents |= {
        f"views/{name}.view.lkml": {"views": [_view(name, t, left_out)]} for name, t in manifest.tables.items()
    }
    files = {path: f"{lkml.dump(document)}\n" for path, document in documents.items()}
    return Export(files | {"views.sql": views_sql(manifest), "unload.sql": unload_sql(manifest)}, _LOADING, left_out)
