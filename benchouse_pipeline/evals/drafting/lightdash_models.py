"""A Lightdash metric query as SQL, from the models that the layer reader gives."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from sqlglot import exp

from benchouse_pipeline.evals.drafting import lightdash_filters
from benchouse_pipeline.evals.drafting.chart import FRACTION, Skipped
from benchouse_pipeline.evals.drafting.database import Database, select, tables_in
from benchouse_pipeline.evals.drafting.text_numbers import CURRENCIES
from benchouse_pipeline.layers.compiler import Compiler
from benchouse_pipeline.layers.files import Folder
from benchouse_pipeline.layers.formats import lightdash_reader
from benchouse_pipeline.layers.neutral import TABLES, Field, Layer, aggregate, listed, quoted
from benchouse_pipeline.layers.views import parse, to_sql

Entry = dict[str, Any]
_INTERVAL = re.compile(r"(.+)_(raw|day|week|month|quarter|year)")
_NEEDS_NO_BRACKETS = (exp.Column, exp.Paren, exp.AggFunc, exp.Filter)
_UNITS = {"percent": FRACTION} | {code.lower(): code for code in CURRENCIES}


@dataclass(frozen=True)
class Item:
    """A field as a query uses it."""

    field: Field
    sql: str
    tables: frozenset[str]
    grain: str = ""


def _settings(entry: Entry) -> Entry:
    """A dbt project keeps them under `meta`."""
    return entry | (entry.get("meta") or {}) | ((entry.get("config") or {}).get("meta") or {})


class Models:
    def __init__(self, path: Path, database: Database) -> None:
        self.layer, self.database = Layer(), database
        folder = Folder(path, self.layer)
        lightdash_reader.read(folder)
        # Lightdash queries the tables that dbt has built, and not the models' own SQL.
        self.layer.views = {key: sql for key, sql in self.layer.views.items() if key[0] == TABLES}
        self.by_id = {f"{table}_{name.replace('.', '__')}": field for (table, name), field in self.layer.fields.items()}
        documents = [document for _, document in folder.documents]
        # The reader keeps what scoring needs. The types of joins, and formats, are only in the files.
        entries = [each for document in documents for each in [document, *listed(document.get("models"))]]
        self.entries = {
            str(each["name"]).lower(): each for each in entries if isinstance(each, dict) and "name" in each
        }
        self.may_ignore_case = "'case_sensitive': False" in str(documents)

    def settings(self, table: str) -> Entry:
        return _settings(self.entries.get(self.layer.copies.get(table, table), {}))

    def metric_settings(self, field: Field) -> Entry:
        model = self.settings(field.key[0])
        owners = [model, *map(_settings, listed(model.get("columns")) + listed(model.get("dimensions")))]
        return next((each["metrics"][field.name] for each in owners if field.name in (each.get("metrics") or {})), {})

    def find(self, field_id: str) -> tuple[Field, str] | None:
        """With the interval, for the fields that Lightdash makes of each date."""
        dated = _INTERVAL.fullmatch(field_id.lower())
        field = self.by_id.get(field_id.lower())
        if dated and dated[1] in self.by_id and (field is None or field.is_hidden):
            return self.by_id[dated[1]], dated[2].replace("raw", "")
        return (field, "") if field else None

    def relation(self, table: str) -> str:
        if not isinstance(source := self.layer.views.get((TABLES, table)), str):
            raise Skipped(f"the models have no table {table!r} that can be read")
        tree = parse(str(self.layer.views[TABLES, self.layer.copies[table]]) if table in self.layer.copies else source)
        for each in tables_in(tree):
            found = exp.to_table(self.database.table(each.db, each.name), dialect="duckdb")
            for part in ("catalog", "db", "this"):
                each.set(part, found.args.get(part))
        plain = re.fullmatch(r'SELECT \* FROM ("[^"]*"(?:\."[^"]*")?)', sql := to_sql(tree))
        return f"{plain[1] if plain else f'({sql})'} as {quoted(table)}"


class MetricQuery:
    def __init__(self, models: Models, query: Entry, as_of: date) -> None:
        self._models, self._query, self._as_of = models, query, as_of
        self._base = str(query["exploreName"]).lower()
        self._joins = {
            str(join.get("alias", join["join"])).lower(): join
            for join in listed(models.settings(self._base).get("joins"))
        }
        self._layer = replace(models.layer, fields=dict(models.layer.fields))
        self._compiler = Compiler(self._layer)
        self._custom = {f"{each['table']}_{each['name']}": each for each in listed(query.get("additionalMetrics"))}
        self._used: list[Item] = []

    def reaches(self, field_id: str) -> bool:
        """Whether a dashboard's filter on that field applies to this chart."""
        tables = (self._base, *self._joins)
        if found := self._models.find(field_id):
            return found[0].key[0] in tables
        return field_id.lower().startswith(tuple(f"{table}_" for table in tables))

    def build(self, rules: list[Entry]) -> tuple[str, dict[str, str]]:
        """The SQL, with a dashboard's `rules` on top of the chart's own, and the unit of each metric."""
        query, filters = self._query, self._query.get("filters") or {}
        self._check()
        dimensions = [self._item(each) for each in listed(query.get("dimensions"))]
        metrics = [self._item(each) for each in listed(query.get("metrics"))]
        where, having = ([self._group(filters.get(kind) or {})] for kind in ("dimensions", "metrics"))
        for rule in rules:
            is_metric = self._item(rule["target"]["fieldId"]).field.kind == "metric"
            (having if is_metric else where).append(self._group(rule))
        if always := self._layer.always.get(self._base):
            where.append(self._compiled(Field(self._base, "$always", "dimension", always)).sql)
        named = [(item.grain or item.field.name, item.sql) for item in dimensions]
        measures = [(item.field.name, item.sql) for item in metrics]
        sql = select(named, measures, self._from(), list(filter(None, where)), list(filter(None, having)))
        formats = {each.field.name: str(self._models.metric_settings(each.field).get("format")) for each in metrics}
        return sql + self._order(), {name: _UNITS[style] for name, style in formats.items() if style in _UNITS}

    def _check(self) -> None:
        model = self._models.settings(self._base)
        if self._query.get("tableCalculations"):
            raise Skipped("it uses a table calculation")
        if self._query.get("timezone") not in (None, "UTC"):
            raise Skipped("it sets a time zone of its own")
        presets = listed(model.get("default_filters"))
        if model.get("required_filters") or any(preset.get("required") for preset in presets):
            raise Skipped("its model has required filters, which the server adds")

    def _item(self, field_id: str) -> Item:
        if custom := self._custom.get(field_id):
            if custom.get("filters") or custom.get("generationType"):
                raise Skipped(f"its custom metric {custom['name']!r} has filters or compares periods")
            sql = aggregate(custom["type"], custom["sql"], share=(custom.get("percentile") or 50) / 100)
            return self._compiled(Field(custom["table"], custom["name"], "metric", sql))
        if not (found := self._models.find(field_id)) or not self.reaches(field_id):
            raise Skipped(f"its field {field_id!r} is custom, or is not among the models' that can be read")
        item, grain = self._compiled(found[0]), found[1]
        return replace(item, sql=self._models.database.truncated(grain, item.sql), grain=grain) if grain else item

    def _compiled(self, field: Field) -> Item:
        self._layer.fields.setdefault(field.key, field)
        if field.kind == "metric" and self._compiler.variant(field.key):
            raise Skipped(f"its metric {field.name!r} is computed after the query")
        found = self._compiler.metric(field).whole if field.kind == "metric" else self._compiler.dimension(field)
        if found is None:
            raise Skipped(f"its metric {field.name!r} aggregates several tables")
        sql, tables = _with_plain_names(found.sql)
        self._used.append(item := Item(field, sql, tables | {field.key[0]}))
        return item

    def _group(self, group: Entry) -> str:
        for word in ("and", "or"):
            if word in group:
                tests = [test for each in listed(group[word]) if (test := self._group(each))]
                return tests[0] if len(tests) == 1 else f" {word} ".join(f"({test})" for test in tests)
        if not group or not lightdash_filters.is_set(group):
            return ""
        item = self._item(group["target"]["fieldId"])
        is_text = any(
            isinstance(value, str) and value.upper() != value.lower() for value in listed(group.get("values"))
        )
        if self._models.may_ignore_case and is_text and "caseSensitive" not in group:
            raise Skipped("its models set case_sensitive to false, and it filters on text")
        return lightdash_filters.condition(group, item.sql, bool(item.grain), self._as_of)

    def _from(self) -> str:
        needed = {table for item in self._used for table in item.tables} - {self._base}
        needed |= {name for name, join in self._joins.items() if join.get("always")}
        joins = {join.right.lower(): join for join in self._layer.joins.values() if join.left.lower() == self._base}
        metric_tables = {item.field.key[0] for item in self._used if item.field.kind == "metric"}
        clauses: dict[str, str] = {}
        while waiting := needed - clauses.keys():
            name = min(waiting)
            if name not in joins or name not in self._joins or name in self._layer.always:
                raise Skipped(f"its join to {name!r} cannot be read, or has an sql_filter")
            relationship, kind = joins[name].relationship, str(self._joins[name].get("type", "left"))
            # Lightdash's server then takes care that no row counts twice.
            if (
                relationship
                and relationship != "one_to_one"
                and (relationship != "many_to_one" or name in metric_tables)
            ):
                raise Skipped(f"its join to {name!r} repeats the rows of a metric")
            if kind not in ("left", "inner", "right", "full"):
                raise Skipped(f"its join to {name!r} is of the unknown type {kind!r}")
            on, tables = _with_plain_names(self._compiler.link(joins[name]).on)
            needed |= tables - {self._base}
            clauses[name] = f"\n{kind} join {self._models.relation(name)} on {on}"
        return self._models.relation(self._base) + "".join(clauses.get(name, "") for name in self._joins)

    def _order(self) -> str:
        places = [*listed(self._query.get("dimensions")), *listed(self._query.get("metrics"))]
        keys = [
            f"{places.index(sort['fieldId']) + 1}{' desc' * bool(sort.get('descending'))}"
            for sort in listed(self._query.get("sorts"))
            if sort["fieldId"] in places
        ]
        return f"\norder by {', '.join(keys)}" * bool(keys) + f"\nlimit {int(self._query.get('limit', 500))}"


def _with_plain_names(sql: str) -> tuple[str, frozenset[str]]:
    """The compiler calls a row of the table orders "$orders", and puts every reference in brackets."""
    tree, tables = exp.paren(parse(sql)), set()
    for column in tree.find_all(exp.Column):
        if (first := column.parts[0]).name.startswith("$"):
            tables.add(first.name[1:])
            first.set("this", first.name[1:])
    for brackets in reversed(list(tree.find_all(exp.Paren))):
        if brackets is not tree and isinstance(brackets.this, _NEEDS_NO_BRACKETS):
            brackets.replace(brackets.this)
    return to_sql(tree.this if isinstance(tree.this, _NEEDS_NO_BRACKETS) else tree), frozenset(tables)
