"""SQL of another dialect as DuckDB's. Whether a translation is true to it is for `faithful` to say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.dialects import Dialect, Dialects
from sqlglot.errors import ErrorLevel

from benchouse_pipeline.gateway.loading import sqlite_name
from benchouse_pipeline.gateway.tables import Table
from benchouse_pipeline.grading.sql_audit.portable import is_portable
from benchouse_pipeline.grading.sql_audit.sql_text import one_statement
from benchouse_pipeline.grading.sql_audit.sqlite_functions import from_sqlite

DIALECTS = {dialect.value: dialect.value for dialect in Dialects if dialect.value} | {
    "postgresql": "postgres",
    "sqlite3": "sqlite",
    "mssql": "tsql",
}
# What DuckDB's `main` is called in an exported warehouse.
DEFAULT_SCHEMAS = ("", "main", "public")


@dataclass(frozen=True)
class Translation:
    # Two where `/` may drop the remainder, since that depends on types which the engines do not share.
    readings: tuple[str, ...]
    # It uses nothing that is known to mean something else in DuckDB, and no table's name was guessed.
    portable: bool


def translate(sql: str, dialect: str, tables: Iterable[str]) -> Translation | None:
    """None unless it is one query, on `tables`, that sqlglot can read and write. Each table is `schema.table`."""
    try:
        return _translate(sql, DIALECTS[dialect], [_table(name) for name in tables])
    except Exception:  # An unknown dialect or table, or anything that sqlglot raises.
        return None


def _table(full_name: str) -> Table:
    schema, _, name = full_name.partition(".")
    return Table(schema, name)


def _translate(sql: str, dialect: str, tables: list[Table]) -> Translation | None:
    query = one_statement(sql, dialect)
    if not isinstance(query, exp.Query):
        return None
    portable = is_portable(query, dialect)
    portable &= _rename_tables(query, dialect, tables)
    if dialect != "duckdb":
        _widen_numbers(query, dialect)
    if dialect == "sqlite":
        from_sqlite(query)
    elif dialect == "snowflake":
        _format_dates(query)
    divisions = [division for division in query.find_all(exp.Div) if division.args.get("typed")]
    for division in divisions:
        division.set("typed", False)
    exact = _written(query)
    # DuckDB's // drops the remainder of whole numbers, and is / for any others.
    for division in reversed(divisions):
        division.replace(exp.IntDiv(this=division.this, expression=division.expression))
    return Translation(tuple(dict.fromkeys((exact, _written(query)))), portable)


def _written(query: exp.Query) -> str:
    return query.sql("duckdb", comments=False, unsupported_level=ErrorLevel.IMMEDIATE)


def _rename_tables(query: exp.Query, dialect: str, tables: list[Table]) -> bool:
    """Gives each table its name in the warehouse, whatever the database was called. False if one was a guess."""
    own = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    certain = True
    for node in list(query.find_all(exp.Table)):
        schema, name = node.db.lower(), node.name.lower()
        if not isinstance(node.this, exp.Identifier) or (not schema and name in own):
            continue
        found = [table for table in tables if _is_named(table, schema, name, dialect)]
        if not found and not schema:
            # The session had a schema of its own, which may as well hold the vendor's model of that name.
            found, certain = [table for table in tables if table.name.lower() == name], False
        [table] = found
        if not node.alias and table.name.lower() != name:
            node.set("alias", exp.TableAlias(this=node.this.copy()))
        node.set("catalog", None)
        node.set("db", exp.to_identifier(table.schema, quoted=True))
        node.set("this", exp.to_identifier(table.name, quoted=True))
    # In DuckDB the same parts may be the fields of a struct.
    for column in query.find_all(exp.Column) if dialect != "duckdb" else ():
        column.set("catalog", None)
        if column.db.lower() in DEFAULT_SCHEMAS:
            column.set("db", None)
    return certain


def _is_named(table: Table, schema: str, name: str, dialect: str) -> bool:
    if dialect == "sqlite" and schema in DEFAULT_SCHEMAS:
        return sqlite_name(table).lower() == name
    schemas = DEFAULT_SCHEMAS if table.schema == "main" else (table.schema.lower(),)
    return table.name.lower() == name and schema in schemas


def _widen_numbers(query: exp.Query, dialect: str) -> None:
    """In DuckDB a bare NUMERIC keeps three decimals, and a REAL seven digits."""
    for kind in list(query.find_all(exp.DataType)):
        unlimited = kind.is_type("decimal") and not kind.expressions
        if unlimited or (kind.is_type("float") and dialect != "postgres"):
            kind.replace(exp.DataType.build("double"))


def _format_dates(query: exp.Query) -> None:
    """Snowflake's TO_CHAR also formats numbers, so sqlglot leaves it alone where it knows no types."""
    for call in reversed(list(query.find_all(exp.ToChar))):
        pattern = call.args.get("format")
        if pattern and pattern.is_string and re.search("YY|MM|MON|DD|HH", pattern.name, re.IGNORECASE):
            call.replace(exp.TimeToStr(this=call.this, format=Dialect["snowflake"].format_time(pattern)))
