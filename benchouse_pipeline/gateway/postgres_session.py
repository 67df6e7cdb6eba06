"""Queries on a PostgreSQL server."""

import time
from contextlib import closing
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.numeric import NumericLoader

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.connections import connect_postgres, explained, first_line, reading
from benchouse_pipeline.gateway.intent import require_one_select
from benchouse_pipeline.gateway.limits import QueryError, out_of_time
from benchouse_pipeline.gateway.postgres_policy import Policy
from benchouse_pipeline.gateway.results import fetch
from benchouse_pipeline.gateway.session import Session
from benchouse_pipeline.gateway.tables import Table

# Waiting for another's lock, a standby's conflict, corruption, and a cancel that was not our time limit.
OUR_FAULTS = ("55P03", "40001", "40P01", "58030", "XX001", "XX002", "57014")
# A query may have many sorts and hashes, and each may take work_mem.
WORK_MEMORY_SHARE = 1 / 64
MAX_MILLISECONDS = 2**31 - 1

_SETTINGS = """
select set_config(name, value, true) from (values
    ('work_mem', least(pg_size_bytes(current_setting('work_mem')) / 1024, %(work_kb)s)::text),
    ('temp_file_limit', %(memory)s),
    -- One process, so that a float sum comes out the same every time.
    ('max_parallel_workers_per_gather', '0'),
    ('synchronize_seqscans', 'off'),
    -- Compiling cannot be interrupted.
    ('jit', 'off'),
    ('debug_pretty_print', 'off'),
    ('client_min_messages', 'log')
) wanted(name, value) where name <> 'temp_file_limit' or current_setting('is_superuser')::boolean
"""
_RELATIVES = """
select a.nspname || '.' || child.relname, b.nspname || '.' || parent.relname from pg_inherits
join pg_class child on child.oid = inhrelid join pg_namespace a on a.oid = child.relnamespace
join pg_class parent on parent.oid = inhparent join pg_namespace b on b.oid = parent.relnamespace
"""


class WholeNumbers(NumericLoader):
    """The sum of a bigint column is numeric here, and should reach the agent as it does from the other engines."""

    def load(self, data: Buffer) -> Any:
        text = bytes(data)
        return int(text) if len(text) < 40 and text.lstrip(b"-").isdigit() else super().load(data)


class PostgresSession(Session):
    """Each query has a connection of its own, which is never committed, so that nothing outlasts it."""

    def open(self) -> None:
        self._restricted: dict[str, Table] = {}
        self._trees: list[str] = []

    def tables(self) -> list[Table]:
        with reading(self.warehouse) as connection:
            return read_tables("postgres", connection)

    def withhold(self, tables: list[Table], scratch: str) -> list[Table]:
        """A partition and its parent show the same rows, so they share their restrictions."""
        by_name = {table.full_name: table for table in tables}
        with reading(self.warehouse) as connection:
            pairs = connection.execute(_RELATIVES).fetchall()
        relatives = [(by_name[child], by_name[parent]) for child, parent in pairs if {child, parent} <= by_name.keys()]
        shared = 0
        while shared != (shared := sum(len(table.restricted) for table in tables)):
            for child, parent in relatives:
                child.restrict(parent.restricted)
                parent.restrict(child.restricted)
        self._restricted = {name: table for name, table in by_name.items() if table.restricted}
        return tables

    def prepare(self) -> None:
        with explained(self.warehouse, "reach"):
            self._connection = connection = connect_postgres(self.warehouse.address, read_only=True)
            connection.adapters.register_loader("numeric", WholeNumbers)
            connection.add_notice_handler(self._keep_tree)
            work_kb = max(64, int(self.limits.memory_mb * 1024 * WORK_MEMORY_SHARE))
            connection.execute(_SETTINGS, {"work_kb": work_kb, "memory": f"{self.limits.memory_mb}MB"})
            if connection.info.server_version >= 140000:
                # The query then also ends soon after this process does.
                connection.execute("set client_connection_check_interval = 250")

    def finish(self) -> None:
        self._connection.close()

    def run(self, sql: str, seconds: float) -> dict[str, Any]:
        require_one_select(sql)
        started, milliseconds = time.monotonic(), int(min(max(seconds * 1000 + 1, 2), MAX_MILLISECONDS))
        try:
            self._connection.execute(f"set statement_timeout = {milliseconds}; set lock_timeout = {milliseconds // 2}")
            sql, columns = self._admitted(sql)
            # Row by row. Leaving the stream early cancels the query.
            with closing(self._connection.cursor().stream(sql.encode())) as rows:  # type: ignore[type-var]
                return fetch(columns, rows, self.limits)
        except psycopg.Error as error:
            if error.sqlstate == "57014" and time.monotonic() - started >= seconds:
                raise out_of_time(seconds) from None
            raise self._explained(error) from None

    def _explained(self, error: psycopg.Error) -> Exception:
        # libpq drops the connection when a row is too large for this process.
        if error.sqlstate in ("53200", "53400") or (not error.sqlstate and "memory" in first_line(error)):
            return MemoryError()
        if self._connection.broken or error.sqlstate in OUR_FAULTS:
            return CheckFailed(f"cannot query {self.warehouse.label}: {first_line(error)}")
        return QueryError(str(error), forbidden=error.sqlstate == "25006")

    def _admitted(self, sql: str) -> tuple[str, list[str]]:
        """The SQL to run, and its columns. Parsing takes locks, so what it names stays as it was checked."""
        policy = Policy(self._connection, self._restricted)
        tree, columns = self._parsed(sql)
        if not (touched := policy.admit(tree)):
            return sql, columns
        from benchouse_pipeline.gateway.naming import without_restricted

        # The rewriting is a courtesy, for `*` and whole rows. What guards is the second look at the tree.
        sql = without_restricted(sql, "postgres", touched)
        try:
            tree, columns = self._parsed(sql)
            if not policy.admit(tree):
                return sql, columns
        except psycopg.ProgrammingError:
            pass
        table = touched[0]
        raise QueryError(
            f"This would read restricted columns of {table.name}. Name the columns that you need, "
            f"and none of: {', '.join(table.restricted)}.",
            refused=True,
        )

    def _parsed(self, sql: str) -> tuple[str, list[str]]:
        """The protocol's Parse takes one statement only, and runs nothing."""
        self._connection.execute("set debug_print_parse = on")
        self._trees.clear()
        parsed = self._connection.pgconn.prepare(b"", sql.encode())
        if parsed.status != psycopg.pq.ExecStatus.COMMAND_OK:
            raise psycopg.errors.error_from_result(parsed)
        trees, shape = list(self._trees), self._connection.pgconn.describe_prepared(b"")
        self._connection.execute("set debug_print_parse = off")
        if len(trees) != 1 or not trees[0].startswith("{QUERY"):
            raise CheckFailed(f"{self.warehouse.label} does not send parse trees, so no query can be checked")
        return trees[0], [(shape.fname(n) or b"").decode() for n in range(shape.nfields)]

    def _keep_tree(self, notice: psycopg.errors.Diagnostic) -> None:
        if notice.message_primary == "parse tree:":
            self._trees.append(notice.message_detail or "")
