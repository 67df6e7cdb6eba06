"""Running untrusted SQL on a warehouse."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Self

from pydantic import JsonValue

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.children import Child, Pool
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.limits import Limits, QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.gateway.warehouse import Warehouse

__all__ = ["Gateway", "Limits", "QueryError"]

START_SECONDS = 120
# All that a worker gets of the environment: what Python may need to start.
INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE")
DEFAULT_LIMITS = Limits()


class Gateway:
    """One warehouse behind worker processes. Any number of threads may share it.

    A QueryError is the query's fault. A CheckFailed is ours, and must not count against an agent.
    """

    def __init__(self, warehouse: Path | Warehouse, limits: Limits = DEFAULT_LIMITS) -> None:
        self.limits = limits
        self.warehouse = Warehouse("duckdb", str(warehouse)) if isinstance(warehouse, Path) else warehouse
        self._warehouse = Path(self.warehouse.address).resolve()
        self._identity = self._file_identity()
        self._catalog: dict[str, QueryResult] | None = None
        env = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | {"TZ": "UTC"}
        self._workers = Pool("benchouse_pipeline.gateway.worker", env, limits.workers, self._set_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.close()

    def run_sql(self, sql: str, clock: Clock | None = None) -> QueryResult:
        """The result of one SELECT. With an episode's `clock`, the query also ends when that runs out."""
        if len(sql) > self.limits.sql_characters:
            raise QueryError(f"The SQL is longer than the limit of {self.limits.sql_characters:,} characters.")
        clock = clock or Clock()
        try:
            with self._workers.borrowed(clock) as worker:
                seconds = min(self.limits.seconds, clock.left)
                worker.send(sql)
                reply = worker.receive(seconds)
                if reply.get("retire"):
                    worker.kill()
        except TimeoutError:
            raise QueryError(f"The query was stopped at the time limit of {seconds:.3g} seconds.") from None
        except EOFError:
            limit = f"the memory limit of {self.limits.memory_mb:,} MB"
            raise QueryError(f"The query ended its process, most likely by passing {limit}.") from None
        if "error" in reply:
            raise QueryError(reply["error"], refused=reply.get("refused", False))
        # The worker made these values plain, and checking each again would cost more than most queries.
        return QueryResult.model_construct(**reply["result"])

    def catalog(self, clock: Clock | None = None) -> dict[str, QueryResult]:
        """The columns of each table and view, by `schema.table`."""
        if self._catalog is None:
            with self._workers.borrowed(clock or Clock()):
                pass
        assert self._catalog is not None
        return self._catalog

    def _set_up(self, worker: Child) -> None:
        try:
            worker.send({"warehouse": str(self._warehouse), "limits": asdict(self.limits)})
            reply = worker.receive(START_SECONDS)
        except (EOFError, TimeoutError):
            reply = {"error": "the worker process did not start"}
        if "error" in reply:
            raise CheckFailed(f"cannot open {self._warehouse}: {reply['error']}")
        if self._file_identity() != self._identity:
            raise CheckFailed(f"{self._warehouse} was replaced while it was in use")
        tables: dict[str, list[list[JsonValue]]] = {}
        for table, *column in reply["catalog"]:
            tables.setdefault(table, []).append(column)
        self._catalog = {
            table: QueryResult(columns=["column", "type", "comment"], rows=rows) for table, rows in tables.items()
        }

    def _file_identity(self) -> tuple[int, int]:
        try:
            status = self._warehouse.stat()
        except OSError as error:
            raise CheckFailed(f"cannot open {self._warehouse}: {error.strerror}") from None
        return status.st_ino, status.st_mtime_ns
