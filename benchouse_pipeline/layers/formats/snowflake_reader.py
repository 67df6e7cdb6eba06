"""Snowflake's YAML: semantic views, and the older semantic models. Their SQL is translated into DuckDB's."""

from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from benchouse_pipeline.layers.files import Folder, named
from benchouse_pipeline.layers.models import read_models
from benchouse_pipeline.layers.neutral import Field, Join, Layer, Query, Unreadable, aggregate, field_id, quoted
from benchouse_pipeline.layers.views import parse, to_sql

Entry = dict[str, Any]
_ROW_LEVEL = ("dimensions", "time_dimensions", "facts", "measures", "filters")


def _name(given: object) -> str:
    return str(given).strip('"').lower()


def _parse(sql: object) -> exp.Expr:
    tree = exp.paren(parse(str(sql), "snowflake"))
    # Casting a VARIANT's string gives the text in Snowflake, and the text in quotes in DuckDB.
    for path in list(tree.find_all(exp.JSONExtract)):
        if isinstance(path.parent, exp.Cast):
            path.replace(exp.JSONExtractScalar(this=path.this, expression=path.expression))
    return tree


@dataclass
class _View:
    layer: Layer
    # For each table, and for "" at the top: its declared names, and whether each is a metric.
    declared: dict[str, dict[str, bool]] = field(default_factory=dict)

    def sql(self, expr: object, table: str, own_name: str = "") -> str:
        """A declared name hides the physical column, except in its own definition."""
        tree = _parse(expr)
        is_metric = self.declared[table].get(own_name, False)
        for column in list(tree.find_all(exp.Column)):
            owner, name = column.table.lower() or table, column.name.lower()
            if owner not in self.declared or column.find_ancestor(exp.Query):
                continue
            names_metric = self.declared[owner].get(name)
            can_be_metric = is_metric and not column.find_ancestor(exp.AggFunc)
            if names_metric is None or (owner, name) == (table, own_name) or (names_metric and not can_be_metric):
                column.replace(exp.Var(this=f"${{{owner}.TABLE}}.{quoted(name)}" if owner else quoted(name)))
            else:
                column.replace(exp.Var(this=f"${{{owner}.{name}}}" if owner else f"${{{name}}}"))
        return to_sql(tree)

    def add_metric(self, table: str, metric: Entry) -> None:
        with self.layer.reading(field_id("metric", table, metric["name"])):
            if metric.get("non_additive_dimensions"):
                raise Unreadable("a metric with non_additive_dimensions depends on a query's dates")
            sql = self.sql(metric["expr"], table, _name(metric["name"]))
            self.layer.add(Field(table, metric["name"].strip('"'), "metric", sql, _is_private(metric)))

    def add_row_level(self, table: str, group: str, entry: Entry, keys: set[str]) -> None:
        """A fact is a building block, unless it is labelled a filter. An older measure is also its default metric."""
        name = entry["name"].strip('"')
        sql = self.sql(entry.get("expr", name), table, name.lower())
        is_fact = group in ("facts", "measures") and "filter" not in map(_name, entry.get("labels", []))
        is_key = not keys.isdisjoint(map(_name, (name, entry.get("expr"))))
        self.layer.add(Field(table, name, "dimension", sql, is_fact or _is_private(entry), is_key))
        if function := _name(entry.get("default_aggregation", "")):
            self.layer.add(Field(table, f"{name} ({function})", "metric", aggregate(function, f"${{{name}}}")))

    def add_table(self, table: Entry, members: dict[str, list[Entry]]) -> None:
        name, base = _name(table["name"]), table["base_table"]
        if "definition" in base:
            self.layer.add_table(name, to_sql(_parse(base["definition"]).this))
        else:
            self.layer.add_table(name, f"{quoted(_name(base['schema']))}.{quoted(_name(base['table']))}")
        keys = set(map(_name, table.get("primary_key", {}).get("columns", [])))
        for group in _ROW_LEVEL:
            for entry in members[group]:
                with self.layer.reading(field_id("dimension", name, entry["name"])):
                    self.add_row_level(name, group, entry, keys)
        for metric in members["metrics"]:
            self.add_metric(name, metric)

    def add_relationship(self, relationship: Entry) -> None:
        left, right, pairs = _name(relationship["left_table"]), _name(relationship["right_table"]), []
        if missing := [table for table in (left, right) if table not in self.declared]:
            raise Unreadable(f"there is no table {missing[0]!r}")
        for pair in relationship["relationship_columns"]:
            if "type" in pair:
                raise Unreadable(f"a relationship of type {pair['type']} is not read")
            pairs.append(f"{self.sql(pair['left_column'], left)} = {self.sql(pair['right_column'], right)}")
        self.layer.add_join(
            Join(left, right, " and ".join(pairs), _name(relationship.get("relationship_type", "many_to_one")))
        )

    def add_query(self, query: Entry) -> None:
        tree = _parse(query["sql"]).this
        if not (semantic := tree.find(exp.SemanticView)):
            return self.layer.add_query(query["name"], Query(to_sql(tree)))
        asked = [each for group in ("metrics", "dimensions") for each in semantic.args.get(group) or []]
        fields = []
        for column in (column for each in asked for column in each.find_all(exp.Column)):
            owners = (table for table, names in self.declared.items() if column.name.lower() in names)
            fields.append((column.table.lower() or next(owners, ""), column.name.lower()))
        return self.layer.add_query(query["name"], Query(fields=tuple(fields), detail=tree.sql("snowflake").lower()))


def _is_private(entry: Entry) -> bool:
    return _name(entry.get("access_modifier")) == "private_access"


def _read_view(layer: Layer, document: Entry, where: str) -> None:
    tables, metrics = (named(document.get(key), f"{where}, {key}", layer) for key in ("tables", "metrics"))
    view = _View(layer, {"": {_name(metric["name"]): True for metric in metrics}})
    members = [
        {group: named(table.get(group), f"table:{table['name']}, {group}", layer) for group in (*_ROW_LEVEL, "metrics")}
        for table in tables
    ]
    for table, groups in zip(tables, members, strict=True):
        names = {_name(entry["name"]): group == "metrics" for group, entries in groups.items() for entry in entries}
        view.declared.setdefault(_name(table["name"]), names)
    for table, groups in zip(tables, members, strict=True):
        with layer.reading(f"table:{table['name']}"):
            view.add_table(table, groups)
    for metric in metrics:
        view.add_metric("", metric)
    for relationship in named(document.get("relationships"), f"{where}, relationships", layer):
        with layer.reading(f"join:{relationship['name']}"):
            view.add_relationship(relationship)
    for query in named(document.get("verified_queries"), f"{where}, verified_queries", layer):
        with layer.reading(f"query:{query['name']}"):
            view.add_query(query)
    layer.add_instruction("custom_instructions", document.get("custom_instructions"))
    for module, text in (document.get("module_custom_instructions") or {}).items():
        layer.add_instruction(module, text)


def read(folder: Folder) -> None:
    read_models(folder)
    for file, document in folder.documents:
        if "tables" in document:
            with folder.layer.reading(file.id):
                _read_view(folder.layer, document, file.id)
