"""The real MetricFlow engine over a layer's folder, giving SQL that the gateway can run."""

import json
import logging
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlClient, SqlEngine
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.layers.files import Folder
from benchouse_pipeline.layers.formats.metricflow_project import Definitions, Entry, read_project
from benchouse_pipeline.layers.models import JINJA
from benchouse_pipeline.layers.neutral import READING_ERRORS, Layer, reason_of
from benchouse_pipeline.layers.views import Views

MAX_ERROR_CHARACTERS = 2000
_SCHEMA = "layer_tables"
# For a layer without one of its own.
_SPINE = {
    "table": "(select range::date as date_day from range(date '2000-01-01', date '2051-01-01', interval 1 day))",
    "primary_column": {"name": "date_day", "time_granularity": "day"},
}
_FIELDS = {
    "semantic_models": ("name", "description", "defaults", "primary_entity", "entities", "dimensions", "measures"),
    "metrics": ("name", "description", "label", "type", "type_params", "filter", "time_granularity"),
    "saved_queries": ("name", "description", "label", "query_params"),
    "time_spines": ("primary_column", "custom_granularities"),
}
_INPUTS = ("numerator", "denominator", "metrics", "metric", "base_metric", "conversion_metric")
_ARGUMENTS = r"""\((?:[\s,\[\]]|\w+\s*=|'\w*'|"\w*"|True|False)*+\)"""
_PLAIN_CALL = re.compile(
    rf"\{{\{{\s*(?:Dimension|TimeDimension|Entity|Metric)\s*{_ARGUMENTS}(?:\.(?:grain|date_part){_ARGUMENTS})*\s*\}}\}}"
)
# MetricFlow numbers its aliases from one counter, and nothing says that two engines may plan at once.
_PLANNING = threading.Lock()

for _name in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class PlanningClient:
    """The engine only plans, so this is all that it asks of a client."""

    sql_engine_type = SqlEngine.DUCKDB
    sql_plan_renderer = DuckDbSqlPlanRenderer()


@dataclass(frozen=True)
class MetricEngine:
    # For listing metrics and their dimensions. Its own SQL names tables that do not exist.
    engine: MetricFlowEngine
    # The semantic manifest that it was given. `views` has the tables that this names.
    manifest: dict[str, Any]
    views: Views
    # Files and entries that could not be read, and so are not in the engine.
    unreadable: dict[str, str]

    def sql(
        self,
        metrics: Sequence[str] = (),
        group_by: Sequence[str] = (),
        where: Sequence[str] = (),
        order_by: Sequence[str] = (),
        limit: int | None = None,
        saved_query: str | None = None,
    ) -> str:
        """One SELECT on the raw warehouse, or a QueryError. Any thread may call it."""
        for template in where:
            check_filter(template)
        with _PLANNING:
            try:
                request = MetricFlowQueryRequest.create(
                    saved_query_name=saved_query,
                    metric_names=list(metrics) or None,
                    group_by_names=list(group_by) or None,
                    where_constraints=list(where) or None,
                    order_by_names=list(order_by) or None,
                    limit=limit,
                )
                planned = self.engine.explain(request).sql_statement.sql
            except Exception as error:  # Its errors have no common class.
                raise QueryError(str(error).strip()[:MAX_ERROR_CHARACTERS] or type(error).__name__) from None
            try:
                return self.views.inline(planned)
            except READING_ERRORS as error:
                raise QueryError(f"The layer cannot be run: {reason_of(error)}") from None


def _with_named_inputs(value: object, is_input: bool = False) -> object:
    """dbt lets a metric's input be only a name, and spells it out before MetricFlow sees it."""
    if isinstance(value, dict):
        return {key: _with_named_inputs(item, key in _INPUTS) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_named_inputs(item, is_input) for item in value]
    return {"name": value} if is_input and isinstance(value, str) else value


def _semantic_manifest(found: Definitions, layer: Layer) -> dict[str, Any]:
    def kept(kind: str, index: int, entry: Entry) -> Entry:
        fields = {key: entry[key] for key in _FIELDS[kind] if key in entry}
        if "type_params" in entry:
            fields["type_params"] = _with_named_inputs(entry["type_params"])
        if "table" in entry:
            alias = f"{kind}_{index}"
            layer.views[_SCHEMA, alias] = f"select * from {entry['table']}"
            fields["node_relation"] = {"alias": alias, "schema_name": _SCHEMA}
        return fields

    found.time_spines = found.time_spines or [_SPINE]
    lists = {kind: [kept(kind, *each) for each in enumerate(getattr(found, kind))] for kind in _FIELDS}
    return {"project_configuration": {"time_spines": lists.pop("time_spines")}} | lists


def open_engine(path: Path) -> MetricEngine:
    """`path` is a MetricFlow layer's folder, exported or written by hand. None of its Jinja runs in this process."""
    layer = Layer()
    found = read_project(Folder(path, layer))
    if not found.semantic_models:
        reasons = [f"{name}: {reason}" for name, reason in layer.unreadable.items()]
        raise BadInput(f"{path}: {reasons[0] if reasons else 'it has no MetricFlow semantic model'}")
    manifest = _semantic_manifest(found, layer)
    try:
        for template in _filters_in(manifest):
            check_filter(template)
        with _PLANNING:
            lookup = SemanticManifestLookup(
                parse_manifest_from_dbt_generated_manifest(json.dumps(manifest, default=str))
            )
            engine = MetricFlowEngine(lookup, cast(SqlClient, PlanningClient()))
    except Exception as error:  # As above.
        cause = " ".join(str(error).split())[:MAX_ERROR_CHARACTERS]
        raise BadInput(f"{path}: MetricFlow does not accept it: {cause}") from None
    return MetricEngine(engine, manifest, Views(layer.views), layer.unreadable)


def _filters_in(value: object, is_filter: bool = False) -> list[str]:
    if isinstance(value, dict):
        return [
            text for key, item in value.items() for text in _filters_in(item, is_filter or key in ("filter", "where"))
        ]
    if isinstance(value, list):
        return [text for item in value for text in _filters_in(item, is_filter)]
    return [value] if is_filter and isinstance(value, str) else []


def check_filter(template: str) -> None:
    """MetricFlow renders filters as Jinja, in this process and without limits. So they may only name fields."""
    if JINJA.search(_PLAIN_CALL.sub(" ", template)):
        raise QueryError(
            "A filter may use Jinja only to name a field, as in {{ Dimension('orders__country') }}, "
            "{{ TimeDimension('metric_time', 'month') }} or {{ Entity('orders') }}."
        )
