"""Reading each engine's catalog into Tables."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import Any

from benchouse_pipeline.gateway.tables import Column, Key, Table
from benchouse_pipeline.gateway.warehouse import Engine

# For DuckDB and PostgreSQL: queries for tables, columns and keys. Each row starts with a schema and a table.
_OURS = "database_name = current_database()"
_DUCKDB = (
    f"""select schema_name, table_name, false, comment from system.main.duckdb_tables() where {_OURS}
    union all select schema_name, view_name, true, comment from system.main.duckdb_views()
    where {_OURS} and not internal""",
    f"""select schema_name, table_name, column_name, data_type, comment, not is_nullable, is_generated
    from system.main.duckdb_columns() where {_OURS} and not internal order by column_index""",
    f"""select schema_name, table_name, lower(constraint_type), constraint_column_names,
        coalesce(schema_name || '.' || referenced_table, ''), referenced_column_names
    from system.main.duckdb_constraints()
    where {_OURS} and constraint_type in ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') order by constraint_index""",
)
POSTGRES_USER_SCHEMA = "nspname !~ '^pg_' and nspname <> 'information_schema'"
_RELATIONS = f"""pg_class c join pg_namespace n on n.oid = relnamespace and {POSTGRES_USER_SCHEMA}
    and relkind in ('r', 'p', 'v', 'm') and has_schema_privilege(n.oid, 'usage')
    and has_any_column_privilege(c.oid, 'select')"""
_KEY_COLUMNS = """array(select attname::text from unnest({0}key) with ordinality k(number, place)
    join pg_attribute on attrelid = {0}relid and attnum = number order by place)"""
_POSTGRES = (
    f"select nspname, relname, relkind in ('v', 'm'), obj_description(c.oid, 'pg_class') from {_RELATIONS}",
    f"""select nspname, relname, attname, format_type(atttypid, atttypmod), col_description(c.oid, attnum),
        attnotnull, attgenerated <> ''
    from {_RELATIONS} join pg_attribute on attrelid = c.oid where attnum > 0 and not attisdropped order by attnum""",
    f"""select nspname, relname, case contype when 'p' then 'primary key' when 'u' then 'unique' else 'foreign key' end,
        {_KEY_COLUMNS.format("con")},
        coalesce((select s.nspname || '.' || t.relname from pg_class t join pg_namespace s on s.oid = t.relnamespace
            where t.oid = confrelid), ''),
        {_KEY_COLUMNS.format("conf")}
    from {_RELATIONS} join pg_constraint k on conrelid = c.oid where contype in ('p', 'u', 'f') order by k.oid""",
)
# SQLite keeps a CREATE TABLE as it was typed, so a comment is whatever follows `--` on a column's line.
_SQLITE_COMMENT = re.compile(r'^[ \t]*(?:"((?:[^"\n]|"")+)"|(\w+))[^\n]*?-- ?(.*)$', re.MULTILINE)


def read_tables(engine: Engine, connection: Any) -> list[Table]:
    """Tables and views, by schema and name."""
    if engine == "sqlite":
        tables = _sqlite_tables(connection)
    else:
        queries = _DUCKDB if engine == "duckdb" else _POSTGRES
        tables = _assembled(*(connection.execute(query).fetchall() for query in queries))
    _respell_targets(tables)
    return sorted(tables, key=lambda table: (table.schema, table.name))


def _assembled(relations: Iterable[Any], columns: Iterable[Any], keys: Iterable[Any]) -> list[Table]:
    tables = {(row[0], row[1]): Table(*row) for row in relations}
    for schema, name, *column in columns:
        tables[schema, name].columns.append(Column(*column))
    for schema, name, *key in keys:
        tables[schema, name].keys.append(Key(*key))
    return list(tables.values())


def _respell_targets(tables: list[Table]) -> None:
    """A foreign key keeps the letter case that it was typed in. In SQLite it may name no columns, or no real table."""
    by_name = {table.full_name.lower(): table for table in tables} | {table.full_name: table for table in tables}
    for table in tables:
        for key in [key for key in table.keys if key.target]:
            if not (target := by_name.get(key.target) or by_name.get(key.target.lower())):
                table.keys.remove(key)
                continue
            if not all(key.target_columns):
                key.target_columns = next((k.columns for k in target.keys if k.kind == "primary key"), [])
            key.target, key.columns = target.full_name, _respelt(key.columns, table)
            key.target_columns = _respelt(key.target_columns, target)


def _respelt(names: list[str], table: Table) -> list[str]:
    spellings = {spelt: column.name for column in table.columns for spelt in (column.name.lower(), column.name)}
    return [spellings.get(name) or spellings.get(name.lower(), name) for name in names]


def _sqlite_tables(connection: Any) -> list[Table]:
    import sqlite3

    found = connection.execute(
        "select name, type = 'view', sql from sqlite_master "
        "where type in ('table', 'view') and name not glob 'sqlite_*'"
    ).fetchall()
    tables = []
    for name, is_view, sql in found:
        # A view of a table that has gone, or a virtual table whose module is missing, has no columns to read.
        with suppress(sqlite3.OperationalError):
            tables.append(_sqlite_table(connection, name, bool(is_view), "" if is_view else sql))
    return tables


def _sqlite_table(connection: Any, name: str, is_view: bool, sql: str) -> Table:
    def rows(query: str, of: str = name) -> list[Any]:
        return list(connection.execute(query, [of]))

    comments = {
        (in_quotes.replace('""', '"') or bare).lower(): text.strip()
        for in_quotes, bare, text in _SQLITE_COMMENT.findall(sql)
    }
    table = Table("main", name, is_view, comments.get("create"))
    for column, kind, required, hidden in rows('select name, type, "notnull", hidden from pragma_table_xinfo(?)'):
        if hidden != 1:
            table.columns.append(Column(column, kind, comments.get(column.lower()), bool(required), hidden > 1))
    if primary := rows("select name from pragma_table_info(?) where pk order by pk"):
        table.keys.append(Key("primary key", [column for (column,) in primary]))
    for (index,) in rows("select name from pragma_index_list(?) where origin = 'u' order by seq desc"):
        table.keys.append(Key("unique", [column for (column,) in rows("select name from pragma_index_info(?)", index)]))
    links = rows('select id, "table", "from", "to" from pragma_foreign_key_list(?) order by id desc, seq')
    for _, parts in groupby(links, key=lambda link: link[0]):
        _, targets, ours, theirs = zip(*parts, strict=True)
        table.keys.append(Key("foreign key", list(ours), f"main.{targets[0]}", list(theirs)))
    return table
