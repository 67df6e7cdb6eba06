"""Lightdash: standalone models, and the same keys in a dbt project's `meta`."""

import re
from typing import Any

from benchouse_pipeline.layers.files import Folder, items_under, named
from benchouse_pipeline.layers.models import SCHEMA, read_models
from benchouse_pipeline.layers.neutral import (
    Field,
    Join,
    Layer,
    Unreadable,
    aggregate,
    field_id,
    listed,
    quoted,
    text_literal,
)

Entry = dict[str, Any]
_INTERVALS = ("day", "week", "month", "quarter", "year")
_AFTER_THE_QUERY = ("percent_of_total", "percent_of_previous", "running_total")


def _meta(entry: Entry) -> Entry:
    return {**(entry.get("meta") or {}), **((entry.get("config") or {}).get("meta") or {})}


def _from_dbt(model: Entry, layer: Layer) -> Entry:
    """In the standalone shape. Every column that the YAML lists is a dimension."""
    dimensions = []
    for column in named(model.get("columns"), f"table:{model['name']}", layer):
        with layer.reading(field_id("dimension", model["name"], column["name"])):
            meta = _meta(column)
            extra = {key: meta[key] for key in ("metrics", "additional_dimensions") if meta.get(key)}
            plain = {"name": column["name"], "sql": f"${{TABLE}}.{quoted(column['name'])}"}
            dimensions.append(plain | (meta.get("dimension") or {}) | extra)
    source = {"sql_from": f"{SCHEMA}.{quoted(model['name'])}"}
    return source | _meta(model) | {"name": model["name"], "dimensions": dimensions}


def filter_condition(field: str, value: object) -> str:
    if value is None or value in ("null", "NULL", "!null", "!NULL"):
        return f"{field} is {'not ' * str(value).startswith('!')}null"
    if not isinstance(value, str):
        return f"{field} in ({', '.join(map(text_literal, listed(value)))})"
    if found := re.fullmatch(r"\s*([<>]=?)\s*(-?[\d.]+)", value):
        return f"{field} {found[1]} {found[2]}"
    if found := re.fullmatch(r'\s*between\s+"?([\w:.-]+)"?\s+and\s+"?([\w:.-]+)"?', value, re.IGNORECASE):
        return f"{field} between {text_literal(found[1])} and {text_literal(found[2])}"
    if re.match(r"\s*(inThe(Past|Next|Current)|notInTheCurrent)", value):
        raise Unreadable(f"the filter {value!r} depends on the day on which it is run")
    text = value.removeprefix("!")
    test = f"{field} {'like' if '%' in (text[:1], text[-1:]) else '='} {text_literal(text.strip(chr(34)))}"
    # Unlike SQL's <>, Lightdash's negation keeps NULL.
    return f"({test}) is not true" if value.startswith("!") else test


def _add_metric(layer: Layer, table: str, name: str, metric: Entry, column_sql: str | None) -> None:
    kind, sql = metric["type"].lower(), str(metric["sql"] if column_sql is None else metric.get("sql", column_sql))
    where = [
        filter_condition(f"${{{field}}}", value)
        for each in listed(metric.get("filters"))
        for field, value in each.items()
    ]
    if kind not in ("number", "string", "date", "timestamp", "boolean", *_AFTER_THE_QUERY):
        keys = ", ".join(key if "${" in key else f"${{{key}}}" for key in listed(metric.get("distinct_keys")))
        share = metric.get("percentile", 50) / 100
        sql = aggregate(kind, sql, where, share=share, once_per=f"row({keys})" if keys else "")
    elif where:
        raise Unreadable(f"a metric of type {kind} cannot have filters")
    variant = kind if kind in _AFTER_THE_QUERY else ""
    layer.add(Field(table, name, "metric", sql, bool(metric.get("hidden")), variant=variant))
    layer.add_instruction(f"{table}.{name}", metric.get("ai_hint"))


def _add_metrics(layer: Layer, table: str, owner: Entry, column_sql: str | None = None) -> None:
    with layer.reading(f"table:{table}, metrics"):
        for name, metric in (owner.get("metrics") or {}).items():
            with layer.reading(field_id("metric", table, name)):
                _add_metric(layer, table, str(name), metric, column_sql)


def _add_dimension(layer: Layer, model: Entry, name: str, dimension: Entry) -> None:
    table, is_key = model["name"], name in listed(model.get("primary_key"))
    layer.add(Field(table, name, "dimension", str(dimension["sql"]), bool(dimension.get("hidden")), is_key))
    layer.add_instruction(f"{table}.{name}", dimension.get("ai_hint"))


def _add_intervals(layer: Layer, model: Entry) -> None:
    """The fields that Lightdash makes of each date, such as `ordered_month`, where some definition names them."""
    for name, interval in set(re.findall(rf"(\w+)_({'|'.join(_INTERVALS)}|raw)\b", str(model).lower())):
        table = model["name"].lower()
        if (table, name) in layer.fields and (table, f"{name}_{interval}") not in layer.fields:
            sql = f"${{{name}}}" if interval == "raw" else f"date_trunc('{interval}', ${{{name}}})"
            layer.add(Field(table, f"{name}_{interval}", "dimension", sql, is_hidden=True))


def _add_model(layer: Layer, model: Entry) -> None:
    table = model["name"]
    layer.add_table(table, str(model["sql_from"]))
    layer.add_instruction(table, model.get("ai_hint"))
    if always := model.get("sql_filter") or model.get("sql_where"):
        layer.always[table.lower()] = str(always)
    for dimension in named(model.get("dimensions"), f"table:{table}, dimensions", layer):
        with layer.reading(field_id("dimension", table, dimension["name"])):
            _add_dimension(layer, model, dimension["name"], dimension)
        _add_metrics(layer, table, dimension, f"${{{dimension['name']}}}")
        with layer.reading(field_id("dimension", table, dimension["name"])):
            for name, other in dimension.get("additional_dimensions", {}).items():
                with layer.reading(field_id("dimension", table, name)):
                    _add_dimension(layer, model, str(name), other)
    _add_metrics(layer, table, model)


def _add_joins(layer: Layer, model: Entry) -> None:
    for explore in (model, *(model.get("explores") or {}).values()):
        for join in listed(explore.get("joins")):
            with layer.reading(f"join:{model['name']}->{join.get('join') if isinstance(join, dict) else join}"):
                relationship = join.get("relationship", "").lower().replace("-", "_") or None
                layer.add_join(
                    Join(model["name"], str(join["join"]), str(join["sql_on"]), relationship), join.get("alias")
                )


def read(folder: Folder) -> None:
    layer, models = folder.layer, []
    read_models(folder)
    documents = [(file, document) for file, document in folder.documents if file.path.name != "dbt_project.yml"]
    for file, document in documents:
        if str(document.get("type")).startswith("model"):
            models += named(document, file.id, layer)
    for model in items_under(documents, "models", layer):
        with layer.reading(f"table:{model['name']}"):
            models.append(_from_dbt(model, layer))
    for step in (_add_model, _add_intervals, _add_joins):
        for model in models:
            with layer.reading(f"table:{model['name']}"):
                step(layer, model)
