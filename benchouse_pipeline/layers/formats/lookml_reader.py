"""LookML: a dimension group is one dimension, and a view is read under the filter of its own explore."""

import json
import re
from dataclasses import dataclass, field

from benchouse_pipeline.layers.files import Folder, named
from benchouse_pipeline.layers.formats.lookml_filters import condition
from benchouse_pipeline.layers.formats.lookml_project import Entry, read_project
from benchouse_pipeline.layers.models import read_models
from benchouse_pipeline.layers.neutral import (
    Field,
    Join,
    Key,
    Layer,
    Query,
    Unreadable,
    aggregate,
    all_of,
    field_id,
    quoted,
    text_literal,
)

# Each one's type and SQL.
_TIMEFRAMES = {
    "raw": ("date", "{}"),
    "time": ("date", "{}"),
    "date": ("date", "({})::date"),
    **{grain: ("date", f"date_trunc('{grain}', {{}})") for grain in ("hour", "week", "month", "quarter")},
    "year": ("number", "year({})"),
    "month_num": ("number", "month({})"),
    "month_name": ("string", "monthname({})"),
    "day_of_month": ("number", "day({})"),
    "day_of_week": ("string", "dayname({})"),
    "hour_of_day": ("number", "hour({})"),
}
_DATATYPES = {"epoch": "make_timestamp(({} * 1000000)::bigint)", "yyyymmdd": "strptime(({})::varchar, '%Y%m%d')"}
_INTERVALS = ["day", "hour", "minute", "second", "week", "month", "quarter", "year"]
_AFTER_THE_QUERY = ("percent_of_total", "percent_of_previous", "running_total")


def _own_sql(entry: Entry) -> str:
    return f"({entry['sql']}\n)" if "sql" in entry else f"${{TABLE}}.{quoted(entry['name'])}"


def _elapsed(interval: str, entry: Entry) -> str:
    return f"date_sub({text_literal(interval)}, ({entry['sql_start']})::timestamp, ({entry['sql_end']})::timestamp)"


def _dimension(entry: Entry) -> tuple[str, str]:
    """Its type for filters, and its SQL."""
    kind, sql = entry.get("type", "string"), _own_sql(entry)
    if "case" in entry:
        branches = " ".join(
            f"when {each['sql']}\n then {text_literal(each['label'])}" for each in entry["case"]["whens"]
        )
        return (
            "string",
            f"case {branches} else {text_literal(entry['case']['else']) if 'else' in entry['case'] else 'null'} end",
        )
    if kind in ("tier", "bin"):
        return "string", "'tier ' || " + f"({' + '.join(f'({sql} >= {float(e)})::int' for e in entry[kind + 's'])})"
    if kind.startswith("duration_"):
        return "number", _elapsed(kind.removeprefix("duration_"), entry)
    if (timeframe := "date" if kind == "date" else kind.removeprefix("date_")) in _TIMEFRAMES and kind.startswith(
        "date"
    ):
        kind, template = _TIMEFRAMES[timeframe]
        return kind, template.format(_DATATYPES.get(entry.get("datatype", ""), "{}").format(sql))
    if kind not in ("string", "number", "yesno", "zipcode"):
        raise Unreadable(f"a dimension of type {kind} is not read")
    return kind, f"coalesce({sql}, false)" if kind == "yesno" else sql


def _group(entry: Entry) -> list[Entry]:
    """The dimensions that it makes. Only the first is counted, and the others can be referred to."""
    name = entry["name"]
    if entry.get("type", "time") == "duration":
        made = [(f"{each}s_{name}", f"duration_{each}") for each in entry.get("intervals", _INTERVALS)]
    else:
        made = [(f"{name}_{each}", f"date_{each}") for each in sorted(_TIMEFRAMES, key=lambda each: each != "date")]
        entry = {"sql": _own_sql(entry)} | entry
    first, *others = (entry | {"name": each, "type": kind} for each, kind in made)
    return [first, *(each | {"hidden": "yes"} for each in others)]


def _is_yes(entry: Entry, key: str) -> bool:
    return str(entry.get(key)).lower() in ("yes", "true")


def _key(reference: str, table: str) -> Key:
    owner, _, name = reference.lower().rpartition(".")
    return owner or table.lower(), name


@dataclass
class _Reader:
    layer: Layer
    # Each dimension's type, which decides how a filter on it is read.
    types: dict[Key, str] = field(default_factory=dict)

    def conditions(self, entry: Entry, table: str) -> list[str]:
        pairs = []
        for group in entry.get("filters__all", []):
            is_older = isinstance(group, dict)
            pairs += [(group["field"], group["value"])] if is_older else [p for each in group for p in each.items()]
        return [condition(f"${{{name}}}", self.types.get(_key(name, table), "string"), text) for name, text in pairs]

    def add_dimension(self, view: Entry, entry: Entry) -> None:
        kind, sql = _dimension(entry)
        new = Field(
            view["name"], entry["name"], "dimension", sql, _is_hidden(view, entry), _is_yes(entry, "primary_key")
        )
        self.layer.add(new)
        self.types[new.key] = kind

    def add_view(self, view: Entry) -> None:
        layer, name, derived = self.layer, view["name"], view.get("derived_table")
        source = derived.get("sql") if derived else view.get("sql_table_name", name)
        layer.add_table(name, source or Unreadable("only a derived table that is written as SQL is read"))
        for group in ("dimensions", "filters", "parameters", "dimension_groups"):
            for entry in named(view.get(group), f"table:{name}", layer):
                with layer.reading(field_id("dimension", name, entry["name"])):
                    if group == "parameters" or (group == "filters" and "sql" not in entry):
                        raise Unreadable("only a query gives it a value")
                    first, *others = _group(entry) if group == "dimension_groups" else [entry]
                    self.add_dimension(view, first)
                    for each in others:
                        if _key(each["name"], name) not in layer.fields:
                            self.add_dimension(view, each)

    def add_measure(self, view: Entry, entry: Entry) -> None:
        kind, where, sql, variant = (
            entry.get("type", "string"),
            self.conditions(entry, view["name"]),
            _own_sql(entry),
            "",
        )
        if kind == "period_over_period":
            sql, variant = f"${{{entry['based_on']}}}", f"{entry.get('kind')} {entry.get('period')}"
        elif kind in _AFTER_THE_QUERY:
            variant = kind
        elif kind not in ("number", "string", "yesno") and not kind.startswith("date"):
            share = float(entry["percentile"]) / 100 if "percentile" in entry else None
            once_per = entry.get("sql_distinct_key", "")
            sql, where = aggregate(kind, "*" if kind == "count" else sql, where, share=share, once_per=once_per), []
        if where:
            raise Unreadable(f"a measure of type {kind} cannot have filters")
        self.layer.add(Field(view["name"], entry["name"], "metric", sql, _is_hidden(view, entry), variant=variant))

    def add_measures(self, view: Entry) -> None:
        for entry in named(view.get("measures"), f"table:{view['name']}", self.layer):
            with self.layer.reading(field_id("metric", view["name"], entry["name"])):
                self.add_measure(view, entry)

    def add_join(self, base: str, join: Entry) -> None:
        right: str = join.get("from") or join["name"]
        if "foreign_key" in join:
            keys = [each.name for each in self.layer.fields.values() if each.key[0] == right.lower() and each.is_key]
            if not keys:
                raise Unreadable(f"it has a foreign_key, but {right} has no primary key")
            join = join | {"sql_on": f"${{{join['foreign_key']}}} = ${{{join['name']}.{keys[0]}}}"}
        self.layer.add_join(Join(base, right, join["sql_on"], join.get("relationship", "many_to_one")), join["name"])

    def add_explore(self, explore: Entry) -> list[tuple[str, str, bool]]:
        """Returns each of its views, with the explore's filter and whether it is the base."""
        layer, base = self.layer, explore.get("from") or explore.get("view_name") or explore["name"]
        if "from" in explore:
            alias = re.compile(rf"(?<![\w.]){re.escape(explore.get('view_name') or explore['name'])}\.")
            explore = json.loads(alias.sub(lambda _: f"{base}.", json.dumps(explore)))
        joins = named(explore.get("joins"), f"explore:{explore['name']}", layer)
        for join in joins:
            with layer.reading(f"join:{base}->{join['name']}"):
                self.add_join(base, join)
        for query in named(explore.get("queries"), f"explore:{explore['name']}", layer):
            with layer.reading(f"query:{query['name']}"):
                fields = tuple(
                    _key(name, base) for group in ("measures", "dimensions") for name in query.get(group, [])
                )
                layer.add_query(
                    query["name"], Query(fields=fields, detail=str([query.get(k) for k in ("filters__all", "limit")]))
                )
        always = [*self.conditions(explore.get("always_filter", {}), base), explore.get("sql_always_where", "")]
        where = re.sub(r"\$\{(\w+)\}", lambda found: f"${{{base}.{found[1]}}}", all_of(filter(None, always)))
        return [(base, where, True), *((join["name"], where, False) for join in joins if "from" not in join)]


def _is_hidden(view: Entry, entry: Entry) -> bool:
    return _is_yes(entry, "hidden") if "hidden" in entry else _is_yes(view, "fields_hidden_by_default")


def read(folder: Folder) -> None:
    layer, reader, places = folder.layer, _Reader(folder.layer), []
    read_models(folder)
    views, explores = read_project(folder)
    for step in (reader.add_view, reader.add_measures):
        for view in views:
            with layer.reading(f"table:{view['name']}"):
                step(view)
    for explore in explores:
        with layer.reading(f"explore:{explore['name']}"):
            places += reader.add_explore(explore)
    # The first explore that starts from a view decides, or else the first that joins it.
    filters: dict[str, str] = {}
    for table, where, _ in sorted(places, key=lambda place: not place[2]):
        filters.setdefault(table.lower(), where)
    layer.always |= {view: where for view, where in filters.items() if where}
