"""A MetricFlow layer's files, in either YAML form or as dbt compiled them, in the shape of a semantic manifest."""

import json
from dataclasses import dataclass, field
from typing import Any

from benchouse_pipeline.layers.files import SEMANTIC_MANIFEST, Folder, items_under, named
from benchouse_pipeline.layers.models import SCHEMA, read_models, relation
from benchouse_pipeline.layers.neutral import Unreadable, quoted

Entry = dict[str, Any]
_CUMULATIVE = ("window", "grain_to_date", "period_agg")
_CONVERSION = ("entity", "calculation", "base_metric", "conversion_metric", "window", "constant_properties")


@dataclass
class Definitions:
    """Each semantic model and time spine also has `table`: what may follow FROM."""

    semantic_models: list[Entry] = field(default_factory=list)
    metrics: list[Entry] = field(default_factory=list)
    saved_queries: list[Entry] = field(default_factory=list)
    time_spines: list[Entry] = field(default_factory=list)


def _only(entry: Entry, *keys: str) -> Entry:
    return {key: entry[key] for key in keys if entry.get(key) is not None}


def _is_enabled(entry: Entry) -> bool:
    config = entry.get("config")
    return not isinstance(config, dict) or config.get("enabled") is not False


def _newer_metric(metric: Entry, semantic_model: str | None = None) -> Entry:
    """The newer form has no measures and no type_params."""
    if "type_params" in metric:
        return metric
    kind = str(metric.get("type", "simple")).lower()
    params = _only(metric, "expr", "numerator", "denominator", "fill_nulls_with", "join_to_timespine")
    if kind == "simple":
        if semantic_model is None:
            raise Unreadable("a simple metric needs type_params, or to be listed under its model")
        aggregation = _only(metric, "agg_time_dimension") | {"semantic_model": semantic_model, "agg": metric["agg"]}
        if "percentile" in metric:
            is_discrete = str(metric.get("percentile_type")).lower() == "discrete"
            aggregation["agg_params"] = {"percentile": metric["percentile"], "use_discrete_percentile": is_discrete}
        if partial := metric.get("non_additive_dimension"):
            choice = {
                "window_choice": partial.get("window_agg", "min"),
                "window_groupings": partial.get("group_by", []),
            }
            aggregation["non_additive_dimension"] = {"name": partial["name"]} | choice
        params["metric_aggregation_params"] = aggregation
    elif kind == "derived":
        params["metrics"] = metric["input_metrics"]
    elif kind == "cumulative":
        params["cumulative_type_params"] = _only(metric, *_CUMULATIVE) | {"metric": metric["input_metric"]}
    elif kind == "conversion":
        params["conversion_type_params"] = _only(metric, *_CONVERSION)
    params["is_private"] = bool(metric.get("hidden"))
    return _only(metric, "name", "label", "description", "filter") | {"type": kind, "type_params": params}


def _newer_dimension(dimension: Entry) -> Entry:
    grain = {"type_params": {"time_granularity": dimension["granularity"]}} if "granularity" in dimension else {}
    return _only(dimension, "name", "type", "expr", "description") | grain


def _newer_model(model: Entry, folder: Folder, found: Definitions) -> None:
    settings = model["semantic_model"] if isinstance(model["semantic_model"], dict) else {}
    if settings.get("enabled") is False:
        return
    layer, name, derived = folder.layer, str(settings.get("name", model["name"])), model.get("derived_semantics", {})
    entities = named(derived.get("entities"), f"table:{name}", layer)
    dimensions = named(derived.get("dimensions"), f"table:{name}", layer)
    for column in named(model.get("columns"), f"table:{name}", layer):
        for key, entries in (("entity", entities), ("dimension", dimensions)):
            if given := column.get(key):
                inherited = _only(column, "name", "description", "granularity") | {"expr": column["name"]}
                entries.append(inherited | (given if isinstance(given, dict) else {"type": given}))
    found.semantic_models.append(
        _only(model, "description", "primary_entity")
        | {
            "name": name,
            "table": f"{SCHEMA}.{quoted(model['name'])}",
            "defaults": _only(model, "agg_time_dimension"),
            "entities": [_only(entity, "name", "type", "expr") for entity in entities],
            "dimensions": [_newer_dimension(dimension) for dimension in dimensions],
        }
    )
    for metric in filter(_is_enabled, named(model.get("metrics"), f"table:{name}", layer)):
        with layer.reading(f"metric:{metric['name']}"):
            found.metrics.append(_newer_metric(metric, name))


def _time_spine(model: Entry) -> Entry:
    column = model["time_spine"]["standard_granularity_column"]
    grains = [each["granularity"] for each in model.get("columns", []) if each["name"] == column]
    return {
        "table": f"{SCHEMA}.{quoted(model['name'])}",
        "primary_column": {"name": column, "time_granularity": grains[0] if grains else "day"},
        "custom_granularities": model["time_spine"].get("custom_granularities", []),
    }


def _from_yaml(folder: Folder) -> Definitions:
    # In dbt_project.yml these keys hold settings.
    documents = [(file, document) for file, document in folder.documents if file.path.name != "dbt_project.yml"]
    layer, found = folder.layer, Definitions()

    def entries(key: str) -> list[Entry]:
        return list(filter(_is_enabled, items_under(documents, key, layer)))

    for model in entries("semantic_models"):
        with layer.reading(f"table:{model['name']}"):
            found.semantic_models.append(model | {"table": relation(model["model"], folder)})
    for model in entries("models"):
        with layer.reading(f"table:{model['name']}"):
            if model.get("semantic_model"):
                _newer_model(model, folder, found)
            if "time_spine" in model:
                found.time_spines.append(_time_spine(model))
    for metric in entries("metrics"):
        with layer.reading(f"metric:{metric['name']}"):
            found.metrics.append(_newer_metric(metric))
    found.saved_queries = entries("saved_queries")
    return found


def _from_manifest(text: str, folder: Folder, where: str) -> Definitions:
    try:
        manifest = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not JSON: line {error.lineno}: {error.msg}") from None

    def with_table(entry: Entry) -> Entry:
        node = entry["node_relation"]
        return entry | {"table": f"{quoted(node['schema_name'])}.{quoted(node['alias'])}"}

    models, metrics, queries = (
        named(manifest.get(key), where, folder.layer) for key in ("semantic_models", "metrics", "saved_queries")
    )
    spines = (manifest.get("project_configuration") or {}).get("time_spines") or []
    return Definitions(list(map(with_table, models)), metrics, queries, list(map(with_table, spines)))


def read_project(folder: Folder) -> Definitions:
    """Also adds the models to the folder's layer. The YAML wins over a compiled manifest, which may be stale."""
    read_models(folder, is_dbt=True)
    found = _from_yaml(folder)
    if not found.semantic_models:
        for file, text in folder.texts(".json").items():
            if file.path.name == SEMANTIC_MANIFEST or len(folder.files) == 1:
                with folder.layer.reading(file.id):
                    return _from_manifest(text, folder, file.id)
    return found
