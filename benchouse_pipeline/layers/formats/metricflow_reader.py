"""dbt MetricFlow: measures count only through metrics, and entities of one name are joins."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from benchouse_pipeline.layers.files import Folder, named
from benchouse_pipeline.layers.formats.metricflow_project import Entry, read_project
from benchouse_pipeline.layers.neutral import Field, Join, Layer, Query, Unreadable, aggregate, field_id, listed
from benchouse_pipeline.layers.views import parse, to_sql

_CALL = re.compile(r"\{\{-?\s*(\w+)\s*\((.*?)\)\s*-?\}\}", re.DOTALL)
_TEXT = re.compile(r"""['"]([^'"]*)['"]""")
_GRAINS = {"second", "minute", "hour", "day", "week", "month", "quarter", "year"}
_SINGLE = ("primary", "unique")
MAX_METRIC_DEPTH = 30


def _entry(given: object) -> Entry:
    """An input may be only a name."""
    return {key: value for key, value in given.items() if value} if isinstance(given, dict) else {"name": given}


def _filters(given: Any) -> list[str]:
    if isinstance(given, dict):
        return [each["where_sql_template"] for each in given["where_filters"]]
    return [str(each) for each in listed(given)]


@dataclass
class _Reader:
    layer: Layer
    # All by name, in lower case.
    models: dict[str, Entry] = field(default_factory=dict)
    measures: dict[str, tuple[str, Entry]] = field(default_factory=dict)
    metrics: dict[str, Entry] = field(default_factory=dict)
    # The semantic models that have each entity, and as which type.
    entities: dict[str, dict[str, str]] = field(default_factory=dict)
    # The hidden field that stands for a metric under given filters.
    made: dict[tuple[str, tuple[str, ...]], str] = field(default_factory=dict)

    def add_model(self, model: Entry) -> None:
        layer, table = self.layer, model["name"].lower()
        layer.add_table(table, model["table"])
        self.models[table] = model
        if "primary_entity" in model:
            self.entities.setdefault(str(model["primary_entity"]).lower(), {})[table] = "virtual"
        for entity in named(model.get("entities"), f"table:{table}", layer):
            with layer.reading(field_id("entity", table, entity["name"])):
                name, sql = entity["name"].lower(), str(entity.get("expr", entity["name"]))
                layer.add(Field(table, f"{name}__entity", "dimension", sql, is_hidden=True))
                self.entities.setdefault(name, {})[table] = entity["type"].lower()
        for dimension in named(model.get("dimensions"), f"table:{table}", layer):
            with layer.reading(field_id("dimension", table, dimension["name"])):
                sql = str(dimension.get("expr", dimension["name"]))
                grain = str((dimension.get("type_params") or {}).get("time_granularity")).lower()
                if dimension["type"].lower() == "time" and grain in _GRAINS:
                    sql = f"date_trunc('{grain}', {sql}\n)"
                layer.add(Field(table, dimension["name"], "dimension", sql))
        for measure in named(model.get("measures"), f"table:{table}", layer):
            self.measures[measure["name"].lower()] = table, measure

    def add_joins(self) -> None:
        for entity, tables in self.entities.items():
            real = {table: kind for table, kind in tables.items() if kind != "virtual"}
            for left, right in ((a, b) for a in real for b in real if a != b and real[b] != "foreign"):
                with self.layer.reading(f"join:{left}->{right}"):
                    if real[right] not in _SINGLE:
                        raise Unreadable(f"a join to an entity of type {real[right]!r} depends on a query's dates")
                    if real[left] not in _SINGLE or left < right:
                        on = f"${{{entity}__entity}} = ${{{right}.{entity}__entity}}"
                        self.layer.add_join(
                            Join(left, right, on, "one_to_one" if real[left] in _SINGLE else "many_to_one")
                        )

    def locate(self, path: str, table: str, dated_by: object) -> tuple[tuple[str, str], str]:
        """The field that `entity__dimension__grain` names from one semantic model, and the grain if there is one."""
        parts = path.lower().split("__")
        grain = parts.pop() if len(parts) > 1 and parts[-1] in _GRAINS else ""
        *entities, name = parts
        if name == "metric_time":
            return (table, str(dated_by).lower()), grain
        kinds = self.entities.get(entities[-1], {}) if entities else {table: "primary"}
        owners = sorted((each for each, kind in kinds.items() if kind != "foreign"), key=lambda each: each != table)
        keys = [(owner, each) for owner in owners for each in (name, f"{name}__entity")]
        if (key := next((key for key in keys if key in self.layer.fields), None)) is None:
            raise Unreadable(f"it refers to {path}, which is missing or cannot be read")
        return key, grain

    def condition(self, template: str, table: str, dated_by: object) -> str:
        def reference(call: re.Match[str]) -> str:
            if call[1] not in ("Dimension", "TimeDimension", "Entity"):
                raise Unreadable(f"{call[1]}() in a filter is not read")
            path, *rest = _TEXT.findall(call[2])
            (owner, name), grain = self.locate(path, table, dated_by)
            grain = next((each.lower() for each in rest if each.lower() in _GRAINS), grain)
            if "date_part" in call[2]:
                raise Unreadable("date_part in a filter is not read")
            return f"date_trunc('{grain}', ${{{owner}.{name}}})" if grain else f"${{{owner}.{name}}}"

        return _CALL.sub(reference, template)

    def hidden(self, table: str, sql: str, variant: str = "") -> str:
        name = f"input__{len(self.layer.fields)}"
        self.layer.add(Field(table, name, "metric", sql, is_hidden=True, variant=variant))
        return f"${{{table}.{name}}}" if table else f"${{{name}}}"

    def aggregated(self, table: str, measure: Entry, filters: tuple[str, ...]) -> str:
        if measure.get("non_additive_dimension"):
            raise Unreadable("a measure with a non_additive_dimension depends on a query's dates")
        dated_by = measure.get("agg_time_dimension") or (self.models[table].get("defaults") or {}).get(
            "agg_time_dimension"
        )
        function, params = measure["agg"].lower(), measure.get("agg_params") or {}
        if function == "percentile" and params.get("use_discrete_percentile"):
            function = "discrete_percentile"
        conditions = [self.condition(each, table, dated_by) for each in filters]
        operand = str(measure.get("expr") or measure["name"])
        return self.hidden(table, aggregate(function, operand, conditions, share=params.get("percentile")))

    def of_measure(self, given: object, filters: tuple[str, ...]) -> str:
        entry = _entry(given)
        if (name := str(entry["name"]).lower()) not in self.measures:
            raise Unreadable(f"it refers to the measure {name}, which is missing")
        return self.aggregated(*self.measures[name], (*filters, *_filters(entry.get("filter"))))

    def of_metric(self, given: object, filters: tuple[str, ...], depth: int) -> str:
        entry = _entry(given)
        key = str(entry["name"]).lower(), (*filters, *_filters(entry.get("filter")))
        if key[0] not in self.metrics:
            raise Unreadable(f"it refers to the metric {key[0]}, which is missing or cannot be read")
        if depth > MAX_METRIC_DEPTH:
            raise Unreadable(f"{key[0]} refers to itself, or through more than {MAX_METRIC_DEPTH} other metrics")
        if key not in self.made:
            self.made[key] = self.hidden("", *self.definition(self.metrics[key[0]], key[1], depth + 1))
        shift = entry.get("offset_window") or entry.get("offset_to_grain")
        return self.hidden("", self.made[key], f"shifted by {shift}") if shift else self.made[key]

    def definition(self, metric: Entry, filters: tuple[str, ...] = (), depth: int = 0) -> tuple[str, str]:
        """Its SQL and its variant. A metric's filter holds for all of its inputs."""
        kind, params = metric["type"].lower(), _entry(metric["type_params"])
        filters = (*filters, *_filters(metric.get("filter")))
        if kind == "simple" and "measure" in params:
            return self.of_measure(params["measure"], filters), ""
        if kind == "simple":
            measure = params["metric_aggregation_params"] | {"name": metric["name"], "expr": params.get("expr")}
            return self.aggregated(measure["semantic_model"].lower(), measure, filters), ""
        if kind == "ratio":
            above, below = (self.of_metric(params[side], filters, depth) for side in ("numerator", "denominator"))
            return f"{above} / nullif({below}, 0)", ""
        if kind == "derived":
            entries = [_entry(each) for each in params["metrics"]]
            inputs = {str(e.get("alias", e["name"])).lower(): self.of_metric(e, filters, depth) for e in entries}
            tree = exp.paren(parse(str(params["expr"])))
            for column in list(tree.find_all(exp.Column)):
                if column.name.lower() not in inputs:
                    raise Unreadable(f"its expr uses {column.name}, which is not among its input metrics")
                column.replace(exp.Var(this=inputs[column.name.lower()]))
            return to_sql(tree), ""
        if kind == "cumulative":
            along = params | _entry(params.get("cumulative_type_params") or {})
            inner = self.of_measure(params["measure"], filters) if "measure" in params else None
            span = along.get("window") or along.get("grain_to_date") or "all time"
            return inner or self.of_metric(along["metric"], filters, depth), f"cumulative over {span}"
        raise Unreadable(f"a metric of type {kind!r} is not one that Benchouse can run")

    def add_query(self, query: Entry) -> None:
        params = _entry(query["query_params"])
        fields = [("", str(name).lower()) for name in listed(params["metrics"])]
        for grouping in listed(params.get("group_by")):
            path = next(iter(_TEXT.findall(grouping)), grouping)
            if not path.startswith("metric_time") and path.lower() not in self.entities:
                fields.append(self.locate(path, "", None)[0])
        detail = json.dumps({key: params.get(key) for key in ("group_by", "where", "order_by", "limit")}, default=str)
        self.layer.add_query(query["name"], Query(fields=tuple(fields), detail=detail))


def read(folder: Folder) -> None:
    layer, project = folder.layer, read_project(folder)
    reader = _Reader(layer)
    for model in project.semantic_models:
        with layer.reading(f"table:{model['name']}"):
            reader.add_model(model)
    reader.add_joins()
    declared = {metric["name"].lower() for metric in project.metrics}
    metrics = project.metrics + [
        {"name": measure["name"], "type": "simple", "type_params": {"measure": name}}
        for name, (_, measure) in reader.measures.items()
        if measure.get("create_metric") and name not in declared
    ]
    reader.metrics = {metric["name"].lower(): metric for metric in reversed(metrics)}
    for metric in metrics:
        with layer.reading(f"metric:{metric['name']}"):
            sql, variant = reader.definition(metric)
            is_private = bool(metric["type_params"].get("is_private"))
            layer.add(Field("", metric["name"], "metric", sql, is_hidden=is_private, variant=variant))
    for query in project.saved_queries:
        with layer.reading(f"query:{query['name']}"):
            reader.add_query(query)
