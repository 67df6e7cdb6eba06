"""Queries on a DuckDB file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.connections import connect_duckdb, lock_duckdb
from benchouse_pipeline.gateway.duckdb_policy import Policy
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.results import fetch
from benchouse_pipeline.gateway.session import Session
from benchouse_pipeline.gateway.tables import Table

# DuckDB's own limit is soft. Set below the hard one, it mostly fails first, and the process survives.
SOFT_MEMORY_SHARE = 0.7
BATCH_ROWS = 64
_DENIED_FILE = re.compile(r'Cannot access \w+ "(.*)"')


class DuckDBSession(Session):
    FATAL = (duckdb.FatalException, duckdb.InternalException)

    def open(self) -> None:
        self._open(self.warehouse.address, self.catalog_name)

    def _open(self, path: str, name: str | None) -> None:
        self._connection = connect_duckdb(path, name=name, **self._config())
        lock_duckdb(self._connection)
        self._policy = Policy(self._connection)

    def _config(self) -> dict[str, Any]:
        return {"threads": 1, "memory_limit": f"{int(self.limits.memory_mb * SOFT_MEMORY_SHARE)}MiB"}

    def tables(self) -> list[Table]:
        return read_tables("duckdb", self._connection)

    def withhold(self, tables: list[Table], scratch: str) -> list[Table]:
        from benchouse_pipeline.gateway.projection import project_duckdb, remaining

        [(name,)] = self._connection.execute("select current_database()").fetchall()
        self._connection.close()
        projection = Path(scratch) / "projection.duckdb"
        if not projection.exists():
            with connect_duckdb(self.warehouse.address, name=name, **self._config()) as original:
                project_duckdb(original, tables, projection)
        self._open(str(projection), name)
        return remaining(tables, self.tables())

    def run(self, sql: str, seconds: float) -> dict[str, Any]:
        try:
            statement = self._policy.admit(sql)
            # A connection for each query, so that nothing it sets, such as the random seed, outlasts it.
            with self._connection.cursor() as cursor:
                cursor.execute(statement)
                return fetch([column[0] for column in cursor.description], _stream(cursor), self.limits)
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.PermissionException as error:
            # A view may read a file without the agent knowing.
            file = _DENIED_FILE.search(str(error))
            raise QueryError(str(error), refused=True, forbidden=not file or Path(file[1]).name in sql) from None


def _stream(cursor: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while len(batch := cursor.fetchmany(BATCH_ROWS)) == BATCH_ROWS:
        yield from batch
    yield from batch
