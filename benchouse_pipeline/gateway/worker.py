"""The process that runs queries. It imports DuckDB and little else, so that a killed one is soon replaced."""

import json
import math
import resource
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Any

import duckdb

from benchouse_pipeline.gateway.children import join_parent
from benchouse_pipeline.gateway.limits import Limits, QueryError
from benchouse_pipeline.gateway.policy import Policy

MAX_ERROR_CHARACTERS = 2000
MAX_NESTING = 32
# DuckDB's own limit is soft. Set below the hard one, it mostly fails first, and the process survives.
SOFT_MEMORY_SHARE = 0.7

CATALOG_SQL = """
select schema_name || '.' || table_name, column_name, data_type, comment
from duckdb_columns() where database_name = 'warehouse' and not internal
order by schema_name, table_name, column_index
"""


def connect(warehouse: str, limits: Limits) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "threads": 1,
            "memory_limit": f"{int(limits.memory_mb * SOFT_MEMORY_SHARE)}MiB",
            # No spilling: the folder for it would be open to queries too.
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
    )
    # One name whatever the file's, so that a query naming the database replays on the twin.
    path = warehouse.replace("'", "''")
    connection.execute(f"attach '{path}' as warehouse (type duckdb, read_only); use warehouse; detach memory")
    connection.execute("set global TimeZone = 'UTC'; set global Calendar = 'gregorian'")
    connection.execute("set enable_external_access = false; set lock_configuration = true")
    return connection


def plain(value: object, depth: int = 0) -> Any:
    """A value as JSON can hold it. NaN and the infinities become text, since null would be another value."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if depth >= MAX_NESTING:
        raise QueryError(f"A value is nested deeper than the limit of {MAX_NESTING} levels.")
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {str(plain(key, depth + 1)): plain(item, depth + 1) for key, item in value.items()}
    return value.hex() if isinstance(value, bytes) else str(value)


def stream(cursor: duckdb.DuckDBPyConnection) -> Iterator[list[Any]]:
    while batch := cursor.fetchmany(64):
        yield from map(plain, batch)


def fetch(cursor: duckdb.DuckDBPyConnection, limits: Limits) -> dict[str, Any]:
    """Reads no further than the limits, so that a huge result costs no more than a small one."""
    columns = [column[0] for column in cursor.description]
    size = len(json.dumps(columns))
    if size > limits.bytes:
        raise QueryError(f"The column names alone pass the limit of {limits.bytes:,} bytes.")
    rows: list[list[Any]] = []
    for row in stream(cursor):
        size += len(json.dumps(row))
        if len(rows) == limits.rows or size > limits.bytes:
            limit = f"{limits.rows:,} rows" if len(rows) == limits.rows else f"{limits.bytes:,} bytes"
            cut = f"Cut at the limit of {limit}: only the first {len(rows):,} rows are here."
            return {"columns": columns, "rows": rows, "cut": cut}
        rows.append(row)
    return {"columns": columns, "rows": rows}


def run(connection: duckdb.DuckDBPyConnection, policy: Policy, sql: str, limits: Limits) -> dict[str, Any]:
    try:
        statement = policy.admit(sql)
        # A connection for each query, so that nothing it sets, such as the random seed, outlasts it.
        with connection.cursor() as cursor:
            return {"result": fetch(cursor.execute(statement), limits)}
    except QueryError as error:
        return {"error": str(error), "refused": error.refused}
    except (duckdb.OutOfMemoryException, MemoryError):
        return {"error": f"The query passed the memory limit of {limits.memory_mb:,} MB.", "retire": True}
    except Exception as error:  # Not DuckDB's alone: a value can also fail on its way into Python.
        return {
            "error": str(error)[:MAX_ERROR_CHARACTERS],
            "refused": isinstance(error, duckdb.PermissionException),
            "retire": isinstance(error, duckdb.FatalException | duckdb.InternalException),
        }


def main() -> None:
    parent = join_parent()
    settings = parent.receive()
    limits = Limits(**settings["limits"])
    _, inherited = resource.getrlimit(resource.RLIMIT_DATA)
    cap = limits.memory_mb * 2**20
    cap = cap if inherited == resource.RLIM_INFINITY else min(cap, inherited)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        connection = connect(settings["warehouse"], limits)
    except duckdb.Error as error:
        parent.send({"error": str(error).splitlines()[0]})
        return
    policy = Policy(connection)
    parent.send({"catalog": connection.execute(CATALOG_SQL).fetchall()})
    while True:
        parent.send(run(connection, policy, parent.receive(), limits))


if __name__ == "__main__":
    with suppress(EOFError):
        main()
