"""Queries on a SQLite file."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.connections import connect
from benchouse_pipeline.gateway.intent import ONLY_SELECT, not_allowed, require_one_select
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.results import fetch
from benchouse_pipeline.gateway.session import Session
from benchouse_pipeline.gateway.tables import Table

# They can be selected from, as in pragma_table_info('orders').
ALLOWED_PRAGMAS = (
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo", "function_list"),
)
FORBIDDEN_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
# Other queries' text, and the file's pages.
FORBIDDEN_TABLES = {"sqlite_stmt", "sqlite_dbpage"}
OUR_FAULTS = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN),
}


class SQLiteSession(Session):
    def open(self) -> None:
        self._open(self.warehouse.address)

    def _open(self, path: str) -> None:
        self._connection: sqlite3.Connection = connect(replace(self.warehouse, address=path))
        # Sorts stay in memory, where the limit holds them.
        self._connection.executescript("pragma query_only = on; pragma temp_store = memory")
        self._refusal: QueryError | None = None

    def tables(self) -> list[Table]:
        return read_tables("sqlite", self._connection)

    def withhold(self, tables: list[Table], scratch: str) -> list[Table]:
        """The authorizer would not do: SQLite does not ask it about the columns of a USING or NATURAL join."""
        from benchouse_pipeline.gateway.projection import project_sqlite, remaining

        self._connection.close()
        projection = Path(scratch) / "projection.sqlite"
        if not projection.exists():
            project_sqlite(Path(self.warehouse.address), tables, projection)
        self._open(str(projection))
        return remaining(tables, self.tables())

    def run(self, sql: str, seconds: float) -> dict[str, Any]:
        require_one_select(sql)
        self._refusal = None
        self._connection.set_authorizer(self._authorize)
        try:
            with closing(self._connection.execute(sql)) as cursor:
                return fetch([column[0] for column in cursor.description], cursor, self.limits)
        except sqlite3.Error as error:
            # The low byte is the kind of error, and the rest its detail.
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in OUR_FAULTS:
                raise CheckFailed(f"cannot read {self.warehouse.label}: {error}") from None
            raise self._refusal or error from None

    def _authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        """SQLite asks this about each thing that a statement would do, while it compiles it."""
        if action == sqlite3.SQLITE_FUNCTION and second in FORBIDDEN_FUNCTIONS:
            self._refusal = not_allowed(f"{second}()", forbidden=True)
        elif action == sqlite3.SQLITE_READ and str(first).lower() in FORBIDDEN_TABLES:
            self._refusal = not_allowed(str(first), forbidden=True)
        elif action == sqlite3.SQLITE_PRAGMA and first not in ALLOWED_PRAGMAS:
            self._refusal = not_allowed(f"pragma_{first}", forbidden=False)
        elif action in _READING or (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master"):
            # It asks about that update, without making it, when a table function such as json_each is first used.
            return sqlite3.SQLITE_OK
        else:
            self._refusal = QueryError(ONLY_SELECT, refused=True)
        return sqlite3.SQLITE_DENY


_READING = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE),
    *(sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_PRAGMA),
}
