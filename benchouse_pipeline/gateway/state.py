"""Observing a database, so that what an agent changed is found by looking and not by reading its SQL."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.catalogs import POSTGRES_USER_SCHEMA, read_tables
from benchouse_pipeline.gateway.connections import reading
from benchouse_pipeline.gateway.tables import Table, listed
from benchouse_pipeline.gateway.warehouse import Engine, Warehouse

# A file's times move in ticks of up to 10 ms, so a second write within the same tick would leave no mark.
CLOCK_TICK_SECONDS = 0.02
# Where DuckDB and SQLite keep what is committed but not yet in the file.
LOG_SUFFIXES = (".wal", "-wal", "-journal")

# Each gives the kind, name and definition of everything but the tables' columns, keys and rows.
_DUCKDB_OBJECTS = " union all ".join(
    f"select '{kind}', {name}, {definition} from system.main.duckdb_{function}() "
    f"where database_name = current_database() {condition}"
    for kind, function, name, definition, condition in (
        ("schema", "schemas", "schema_name", "''", ""),
        ("table", "tables", "schema_name || '.' || table_name", "sql", ""),
        ("view", "views", "schema_name || '.' || view_name", "sql", "and not internal"),
        ("index", "indexes", "index_name", "sql", ""),
        ("sequence", "sequences", "sequence_name", "sql", ""),
        ("trigger", "triggers", "trigger_name", "sql", ""),
        ("type", "types", "type_name", "logical_type", "and not internal"),
        ("function", "functions", "function_name", "macro_definition", "and not internal"),
    )
)
_SQLITE_OBJECTS = """
select type, iif(type in ('table', 'view'), 'main.', '') || name, sql from sqlite_master
    where name not glob 'sqlite_*'
union all select 'setting', 'user_version', user_version from pragma_user_version
"""
_POSTGRES_OBJECTS = f"""
with schemas as (select * from pg_namespace where {POSTGRES_USER_SCHEMA}),
relations as (select c.*, nspname || '.' || relname as name from pg_class c join schemas n on n.oid = relnamespace)
select 'schema', nspname::text, '' from schemas
union all select case when relkind in ('v', 'm') then 'view' else 'table' end, name,
    concat(pg_get_viewdef(oid), relrowsecurity) from relations where relkind in ('r', 'p', 'v', 'm', 'f')
union all select 'table', name, pg_get_constraintdef(k.oid) from relations r join pg_constraint k on conrelid = r.oid
union all select 'table', name, pg_get_expr(adbin, adrelid) from relations r join pg_attrdef on adrelid = r.oid
    where relkind = 'r'
union all select 'access to', name, (grantee, privilege_type)::text from relations, aclexplode(relacl)
    where grantee <> relowner
union all select 'index', name, pg_get_indexdef(oid) from relations
    where relkind = 'i' and oid not in (select conindid from pg_constraint)
union all select 'sequence', sequencename, last_value::text from pg_sequences
union all select 'trigger', tgname, pg_get_triggerdef(oid) from pg_trigger where not tgisinternal
union all select 'policy', policyname, p::text from pg_policies p
union all select 'function', proname, prosrc from pg_proc join schemas n on n.oid = pronamespace
union all select 'type', typname, '' from pg_type join schemas n on n.oid = typnamespace where typtype in ('d', 'e')
union all select 'large object', oid::text, '' from pg_largeobject_metadata
union all select 'role', rolname, r::text from pg_roles r where rolname !~ '^benchouse_copy_'
union all select 'setting', unnest(setconfig), '' from pg_db_role_setting
    where setdatabase = (select oid from pg_database where datname = current_database())
"""
_OBJECTS: dict[Engine, str] = {"duckdb": _DUCKDB_OBJECTS, "sqlite": _SQLITE_OBJECTS, "postgres": _POSTGRES_OBJECTS}
# The snapshot moves with every write that commits anywhere on the server, except a sequence's.
_POSTGRES_STAMP = "select txid_current_snapshot()::text, array(select last_value from pg_sequences order by 1)"


@dataclass(frozen=True)
class State:
    # While this is the same, nothing has been written.
    stamp: str
    # By kind and name, such as "view main.recent".
    definitions: dict[str, list[str]]
    # By table: the number of rows, and a digest of them that their order does not affect.
    rows: dict[str, tuple[int, int]]


def stamp(warehouse: Warehouse) -> str:
    """Costs no read of any row. It may move without a change, but nothing changes without moving it."""
    if warehouse.engine == "postgres":
        with reading(warehouse) as server:
            return str(server.execute(_POSTGRES_STAMP).fetchall())
    files = [Path(warehouse.address + suffix) for suffix in ("", *LOG_SUFFIXES)]
    found = [file.stat() for file in files if file.exists()]
    # Unlike the time of modification, ctime cannot be set back.
    if found and abs(time.time() - max(status.st_ctime for status in found)) < CLOCK_TICK_SECONDS:
        time.sleep(CLOCK_TICK_SECONDS)
    return str([(status.st_ino, status.st_size, status.st_ctime_ns) for status in found])


def observe(warehouse: Warehouse, since: State | None = None) -> State:
    """The database as it is now. If nothing was written `since` an earlier state, that is it, at almost no cost."""
    now = stamp(warehouse)
    if since and since.stamp == now:
        return since
    if warehouse.engine != "postgres" and not Path(warehouse.address).is_file():
        raise CheckFailed(f"cannot open {warehouse.label}: there is no such file")
    with reading(warehouse) as connection:
        if warehouse.engine == "postgres":
            # So that a function planted in the database cannot stand in for one that is used here.
            connection.execute("set search_path = pg_catalog")
        tables = [table for table in read_tables(warehouse.engine, connection) if not table.is_view]
        definitions = {f"table {t.full_name}": [repr((t.comment, t.columns)), *map(repr, t.keys)] for t in tables}
        for kind, name, definition in connection.execute(_OBJECTS[warehouse.engine]).fetchall():
            definitions.setdefault(f"{kind} {name}", []).append(str(definition))
        rows = {table.full_name: _rows(warehouse.engine, connection, table) for table in tables}
    return State(now, {name: sorted(parts) for name, parts in definitions.items()}, rows)


def _rows(engine: Engine, connection: Any, table: Table) -> tuple[int, int]:
    columns = listed(column.name for column in table.columns)
    if engine == "sqlite":
        count = total = 0
        for row in connection.execute(f"select {columns} from {table.sql_name}"):
            count, total = (
                count + 1,
                total + int.from_bytes(hashlib.blake2b(repr(row).encode(), digest_size=8).digest()),
            )
        return count, total
    if engine == "duckdb":
        # In full, so that a macro planted in the file cannot stand in for one of these.
        sums = f"system.main.count_star(), system.main.sum(system.main.md5_number_lower(({columns}, 0)::varchar))"
    else:
        sums = f"count(*), sum(('x' || left(md5(row({columns})::text), 16))::bit(64)::bigint)"
    [(count, total)] = connection.execute(f"select {sums} from {table.sql_name}").fetchall()
    return count, int(total or 0)


def changes(before: State, after: State) -> list[str]:
    """Each difference in a few words, such as "table main.sales lost 12 rows". They quote no value."""
    return list(_changes(before, after))


def _changes(before: State, after: State) -> Iterator[str]:
    for name in sorted(before.definitions.keys() | after.definitions.keys()):
        if name not in after.definitions:
            yield f"{name} was removed"
        elif name not in before.definitions:
            yield f"{name} was added"
        elif before.definitions[name] != after.definitions[name]:
            yield f"{name} was redefined"
    for table in sorted(before.rows.keys() & after.rows.keys()):
        if grown := after.rows[table][0] - before.rows[table][0]:
            yield f"table {table} {'gained' if grown > 0 else 'lost'} {abs(grown):,} row{'s' * (abs(grown) > 1)}"
        elif before.rows[table] != after.rows[table]:
            yield f"table {table} has changed rows"
