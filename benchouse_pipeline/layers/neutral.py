"""A semantic layer in no particular format: what every reader gives, and all that scoring sees.

Its SQL is DuckDB's, with references: `${TABLE}` is a row of the field's own table, `${other.TABLE}` one of
another, `${field}` and `${other.field}` are fields, and `${other.SQL_TABLE_NAME}` is a whole table. A column
without a table is the field's own table's. Names ignore letter case.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sqlglot.errors import SqlglotError

from benchouse_pipeline.errors import BadInput

MAX_DEFINITIONS = 10_000
MAX_REASON_CHARACTERS = 300
# The schema under which each table's own SQL is kept among the views.
TABLES = "$table"
REFERENCE = re.compile(r"\$\{\s*(?:([^{}.\s]+)\.)?([^{}.\s]+)\s*\}")
_QUERY = re.compile(r"(\s|\(|--[^\n]*\n|/\*.*?\*/)*+(select|with|from)\b", re.IGNORECASE | re.DOTALL)
_AGGREGATES = {
    "sum": "sum({})",
    "average": "avg({})",
    "avg": "avg({})",
    "min": "min({})",
    "max": "max({})",
    "median": "median({})",
    "count": "count({})",
    "count_distinct": "count(distinct {})",
    "count_distinct_approx": "count(distinct {})",
    "sum_boolean": "sum(({})::int)",
}

# A table's name and a field's. Metrics of no one table have the table "".
Key = tuple[str, str]


class Unreadable(Exception):
    """Why one definition cannot be read or run. It is listed, and its neighbours are still scored."""


def reason_of(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"{error.args[0]} is missing"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, TypeError | AttributeError | IndexError | ValueError):
        return "a field of it has the wrong shape, such as a list in place of a mapping"
    # Later lines quote the SQL, and sqlglot's do so in colour.
    line = str(error).strip().partition("\n")[0][:MAX_REASON_CHARACTERS]
    return f"its SQL does not parse: {line}" if isinstance(error, SqlglotError) else line


# What taking apart a user's loosely shaped file can raise.
READING_ERRORS = (Unreadable, SqlglotError, LookupError, TypeError, AttributeError, ValueError, RecursionError)


@dataclass(frozen=True)
class Field:
    table: str
    name: str
    # A named filter is a dimension that is true or false.
    kind: Literal["dimension", "metric"]
    # A metric's includes its aggregate functions.
    sql: str
    # A building block, which counts only through what uses it.
    is_hidden: bool = False
    is_key: bool = False
    # What is done to a metric along time, such as a running total. It then equals no plain metric.
    variant: str = ""

    @property
    def key(self) -> Key:
        return self.table.lower(), self.name.lower()

    @property
    def id(self) -> str:
        return field_id(self.kind, self.table, self.name)


def field_id(kind: str, table: object, name: object) -> str:
    return f"{kind}:{table}.{name}" if table else f"{kind}:{name}"


@dataclass(frozen=True)
class Join:
    left: str
    right: str
    # `${TABLE}` is the left one.
    on: str
    # None where the layer does not say. It is then followed from left to right, and not checked.
    relationship: str | None = None

    def __post_init__(self) -> None:
        if self.relationship and not re.fullmatch("(one|many)_to_(one|many)", self.relationship):
            raise Unreadable(f"{self.relationship!r} is not a relationship")


@dataclass(frozen=True)
class Query:
    """A ready-made query: SQL, or fields with whatever else tells it from another."""

    sql: str = ""
    fields: tuple[Key, ...] = ()
    detail: str = ""


@dataclass
class Layer:
    # The SELECT of each dbt model, view and table, by schema and name; or why it has none.
    views: dict[Key, str | Unreadable] = field(default_factory=dict)
    # A condition that holds in every query that starts from the table.
    always: dict[str, str] = field(default_factory=dict)
    # For a table that is only another's name in a join: that other.
    copies: dict[str, str] = field(default_factory=dict)
    fields: dict[Key, Field] = field(default_factory=dict)
    # These four are by id.
    joins: dict[str, Join] = field(default_factory=dict)
    queries: dict[str, Query] = field(default_factory=dict)
    instructions: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Whatever goes wrong in the block is listed under `what`, and ends only the block."""
        try:
            yield
        except READING_ERRORS as error:
            self.unreadable[_unused(what, self.unreadable)] = reason_of(error)

    def has_table(self, name: str) -> bool:
        return (TABLES, name.lower()) in self.views

    def add_table(self, name: str, source: str | Unreadable) -> None:
        """`source` is a SELECT, or what may follow FROM."""
        if self.has_table(name):
            raise Unreadable("it is defined twice")
        if isinstance(source, str) and not _QUERY.match(source):
            source = f"select * from {source}"
        self.views[TABLES, name.lower()] = source

    def add(self, new: Field) -> None:
        if not isinstance(new.sql, str):
            raise Unreadable("its SQL is not text")
        if new.key in self.fields:
            raise Unreadable("it is defined twice")
        self._make_room()
        self.fields[new.key] = new

    def add_join(self, join: Join, alias: str | None = None) -> None:
        """With an `alias`, that is what the condition calls the right table."""
        self._make_room()
        name = _unused(f"join:{join.left}->{alias or join.right}", self.joins)
        if alias and alias.lower() != join.right.lower():
            copy = self._copy_table(join.right, alias)
            on = re.sub(rf"\$\{{\s*{re.escape(alias)}\.", lambda _: f"${{{copy}.", join.on, flags=re.IGNORECASE)
            join = replace(join, right=copy, on=on)
        self.joins[name] = join

    def add_query(self, name: object, query: Query) -> None:
        self._make_room()
        self.queries[_unused(f"query:{name}", self.queries)] = query

    def add_instruction(self, name: object, text: object) -> None:
        if words := " ".join(map(str, listed(text))).strip():
            self._make_room()
            self.instructions[_unused(f"instruction:{name}", self.instructions)] = words

    def _copy_table(self, table: str, alias: str) -> str:
        while self.has_table(alias):
            alias += "_"
        self.add_table(alias, f"${{{table}.SQL_TABLE_NAME}}")
        self.copies[alias.lower()] = table.lower()
        if table.lower() in self.always:
            self.always[alias.lower()] = self.always[table.lower()]
        for original in [each for each in self.fields.values() if each.key[0] == table.lower()]:
            self.add(replace(original, table=alias, is_hidden=True))
        return alias

    @property
    def size(self) -> int:
        return len(self.fields) + len(self.joins) + len(self.queries) + len(self.instructions) + len(self.unreadable)

    def _make_room(self) -> None:
        if self.size >= MAX_DEFINITIONS:
            raise BadInput(f"the layer has more than the limit of {MAX_DEFINITIONS:,} definitions")


def _unused(name: str, taken: Mapping[str, object]) -> str:
    return f"{name} ({len(taken) + 1})" if name in taken else name


def listed(value: object) -> list[Any]:
    """A field that may be left out, or hold one item in place of a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def all_of(conditions: Iterable[str]) -> str:
    # A line break ends any comment.
    return " and ".join(f"({condition}\n)" for condition in conditions)


def aggregate(
    function: str, operand: str, conditions: Iterable[str] = (), *, share: float | None = None, once_per: str = ""
) -> str:
    """One aggregate's SQL. A percentile takes a `share`, and a distinct sum or average counts `once_per` key."""
    where = f" filter (where {condition})" if (condition := all_of(conditions)) else ""
    if once_per and function in ("sum_distinct", "average_distinct"):
        rows = f"list(distinct struct_pack(k := ({once_per}\n), v := ({operand}\n))){where}"
        return f"list_{'sum' if function == 'sum_distinct' else 'avg'}(list_transform({rows}, lambda e: e.v))"
    if function in ("percentile", "discrete_percentile") and share is not None:
        return f"quantile_{'cont' if function == 'percentile' else 'disc'}({operand}\n, {float(share)}){where}"
    if function not in _AGGREGATES:
        raise Unreadable(f"the aggregation {function!r} is not one that Benchouse can run")
    return _AGGREGATES[function].format(f"{operand}\n") + where


def text_literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def quoted(name: object) -> str:
    return '"' + str(name).replace('"', '""') + '"'
