"""Opening each engine's database. A driver is imported only when its engine is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.tables import literal, quoted
from benchouse_pipeline.gateway.warehouse import Engine, Warehouse, url_parts

if TYPE_CHECKING:
    import sqlite3

    import duckdb
    import psycopg

DRIVERS: dict[Engine, str] = {"duckdb": "duckdb", "sqlite": "sqlite3", "postgres": "psycopg"}
# A server that has gone silent is given up well within a query's time, so that it is not taken for a slow query.
POSTGRES_DEFAULTS = {
    "application_name": "benchouse",
    "connect_timeout": "20",
    "keepalives_idle": "5",
    "keepalives_interval": "3",
    "keepalives_count": "3",
}
DUCKDB_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    # No spilling: the folder for it would be open to queries too.
    "temp_directory": "",
}
_RESERVED_CATALOGS = {"", "system", "temp", "main"}


def connect_duckdb(
    path: str, *, writable: bool = False, name: str | None = None, **config: Any
) -> "duckdb.DuckDBPyConnection":
    """The file in a database instance of its own, in UTC. `name` is for its catalog, unless a view needs another."""
    import duckdb

    connection = duckdb.connect(config=DUCKDB_CONFIG | config)
    try:
        mode = "read_write" if writable else "read_only"
        connection.execute(f"attach {literal(path)} as warehouse (type duckdb, {mode}); use warehouse; detach memory")
        connection.execute("set global TimeZone = 'UTC'; set global Calendar = 'gregorian'")
        if (catalog := _catalog_name(connection, path, name)) != "warehouse":
            connection.execute(f"alter database warehouse set alias to {quoted(catalog)}; use {quoted(catalog)}.main")
    except BaseException:
        connection.close()
        raise
    return connection


def _catalog_name(connection: "duckdb.DuckDBPyConnection", path: str, preferred: str | None) -> str:
    """DuckDB names a catalog for its file, and views that DuckDB 1 made, dbt's among them, hold that name."""
    own = Path(path).name.lstrip(".").partition(".")[0]
    found = connection.execute("select schema_name from system.main.duckdb_schemas()").fetchall()
    schemas = {schema.lower() for (schema,) in found}
    # A catalog with a schema's name would make `schema.table` ambiguous.
    taken = schemas | _RESERVED_CATALOGS
    name = next(name for name in (preferred or own, "warehouse", "warehouse_db") if name.lower() not in taken)
    if name == own or own.lower() in _RESERVED_CATALOGS:
        return name
    views = connection.execute("select sql from system.main.duckdb_views() where not internal").fetchall()
    text = " ".join(sql for (sql,) in views).replace('"', "").lower()
    return own if any(f"{own.lower()}.{schema}." in text for schema in schemas) else name


def lock_duckdb(connection: "duckdb.DuckDBPyConnection") -> None:
    """From here on it reaches no other file, and its settings stay as they are."""
    connection.execute("set enable_external_access = false; set lock_configuration = true")


def connect_sqlite(path: str, *, writable: bool = False) -> "sqlite3.Connection":
    import sqlite3

    address = f"{Path(path).resolve().as_uri()}?mode={'rwc' if writable else 'ro'}"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=20)
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection


def connect_postgres(url: str, *, read_only: bool = False) -> "psycopg.Connection[Any]":
    """In UTC, and with dates and text as the driver expects them.

    It commits each statement, or with `read_only` is in a transaction that is never committed. That undoes the
    settings too, which a connection pooler would otherwise hand to its next client.
    """
    parts: dict[str, Any] = POSTGRES_DEFAULTS | url_parts(url) | {"client_encoding": "utf8"}
    import psycopg

    connection = psycopg.connect(**parts, autocommit=True, prepare_threshold=None)
    if read_only:
        connection.execute("begin isolation level repeatable read read only")
    connection.execute(
        "set timezone = 'UTC'; set datestyle = 'ISO'; set intervalstyle = 'postgres';"
        "set standard_conforming_strings = on; set extra_float_digits = 1"
    )
    return connection


def driver_error(engine: Engine) -> type[Exception]:
    error: type[Exception] = import_module(DRIVERS[engine]).Error
    return error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def explained(warehouse: Warehouse, doing: str, failure: type[Exception] = CheckFailed) -> Iterator[None]:
    """Turns the driver's error into one line that names the database, without its password."""
    label = warehouse.label
    try:
        yield
    except driver_error(warehouse.engine) as error:
        raise failure(f"cannot {doing} {label}: {first_line(error)}") from None


def connect(warehouse: Warehouse, *, writable: bool = False) -> Any:
    """A connection that reaches no other file. Every driver's has `execute(sql).fetchall()` and `close()`."""
    if warehouse.engine == "duckdb":
        duck = connect_duckdb(warehouse.address, writable=writable)
        lock_duckdb(duck)
        return duck
    if warehouse.engine == "sqlite":
        import sqlite3

        lite = connect_sqlite(warehouse.address, writable=writable)
        lite.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        # SQLite reads nothing of the file until it must.
        lite.execute("select count(*) from sqlite_master").fetchall()
        return lite
    return connect_postgres(warehouse.address, read_only=not writable)


@contextmanager
def reading(warehouse: Warehouse, failure: type[Exception] = CheckFailed) -> Iterator[Any]:
    """For our own SQL, never an agent's."""
    with explained(warehouse, "open", failure), closing(connect(warehouse)) as connection:
        yield connection
