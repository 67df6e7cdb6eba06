"""Running untrusted SQL on a warehouse."""

import os
import threading
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.children import Child, Pool
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.intent import is_forbidden
from benchouse_pipeline.gateway.limits import Limits, QueryError, out_of_time
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.temporary import temporary_folder

__all__ = ["Gateway", "Limits", "QueryError"]

START_SECONDS = 120
# The first worker of a file with restricted columns copies the rest of it.
PROJECTION_SECONDS = 3600
# A server ends a query at the limit by itself, and this is for its word of that to arrive.
SERVER_GRACE_SECONDS = 5
# All that a worker gets of the environment: what Python may need to start, and libpq's variables if it needs those.
INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE")
DEFAULT_LIMITS = Limits()


class Gateway:
    """One warehouse behind worker processes. Any number of threads may share it.

    A QueryError is the query's fault. A CheckFailed is ours, and must not count against an agent.
    """

    def __init__(self, warehouse: Path | Warehouse, limits: Limits = DEFAULT_LIMITS) -> None:
        """A Path is a season's DuckDB file. Its catalog is `warehouse`, so that a query replays on the twin."""
        self.limits = limits
        self.warehouse = Warehouse("duckdb", str(warehouse)) if isinstance(warehouse, Path) else warehouse
        self._catalog_name = "warehouse" if isinstance(warehouse, Path) else None
        self._is_server = self.warehouse.engine == "postgres"
        self._address = self.warehouse.address if self._is_server else str(Path(self.warehouse.address).resolve())
        self._label = self.warehouse.label
        self._identity = self._file_identity()
        self._catalog: dict[str, QueryResult] | None = None
        self._first_worker = threading.Lock()
        needs_scratch = self.warehouse.restricted and not self._is_server
        self._held = ExitStack()
        self._scratch = self._held.enter_context(temporary_folder()) if needs_scratch else None
        env = {
            name: value
            for name, value in os.environ.items()
            if name in INHERITED_VARIABLES or (self._is_server and (name.startswith("PG") or name == "HOME"))
        }
        self._workers = Pool("benchouse_pipeline.gateway.worker", env | {"TZ": "UTC"}, limits.workers, self._set_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.close()
        self._held.close()

    def run_sql(self, sql: str, clock: Clock | None = None) -> QueryResult:
        """The result of one SELECT. With an episode's `clock`, the query also ends when that runs out."""
        if len(sql) > (most := self.limits.sql_characters):
            reason = f"The SQL is longer than the limit of {most:,} characters."
            raise QueryError(reason, forbidden=is_forbidden(sql[:most]))
        clock = clock or Clock()
        try:
            with self._workers.borrowed(clock) as worker:
                if self._is_server:
                    with clock.paused():
                        self._ask(worker, None, START_SECONDS)
                seconds = min(self.limits.seconds, clock.left)
                worker.send([sql, seconds])
                reply = worker.receive(seconds + SERVER_GRACE_SECONDS * self._is_server)
                if reply.get("retire"):
                    worker.kill()
        except TimeoutError:
            raise out_of_time(seconds) from None
        except EOFError:
            limit = f"the memory limit of {self.limits.memory_mb:,} MB"
            raise QueryError(f"The query ended its process, most likely by passing {limit}.") from None
        if "fault" in reply:
            raise CheckFailed(reply["fault"])
        if "error" in reply:
            raise QueryError(
                reply["error"], refused=reply.get("refused", False), forbidden=reply.get("forbidden", False)
            )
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
        if self._scratch:
            with self._first_worker:
                if self._catalog is None:
                    return self._start(worker, PROJECTION_SECONDS)
        return self._start(worker, START_SECONDS)

    def _start(self, worker: Child, seconds: float) -> None:
        settings = {
            "warehouse": asdict(replace(self.warehouse, address=self._address)),
            "limits": asdict(self.limits),
            "catalog_name": self._catalog_name,
            "scratch": self._scratch and str(self._scratch),
            "describe": self._catalog is None,
        }
        reply = self._ask(worker, settings, seconds)
        if self._file_identity() != self._identity:
            raise CheckFailed(f"{self._label} was replaced while it was in use")
        if settings["describe"]:
            self._catalog = {table: QueryResult(**fields) for table, fields in reply["catalog"].items()}

    def _ask(self, worker: Child, request: object, seconds: float) -> Any:
        """For work that is ours, and so can only fail by our fault."""
        try:
            worker.send(request)
            reply = worker.receive(seconds)
        except (EOFError, TimeoutError):
            raise CheckFailed(f"cannot open {self._label}: the worker process did not start") from None
        if "fault" in reply:
            raise (BadInput if reply.get("bad_input") else CheckFailed)(reply["fault"])
        return reply

    def _file_identity(self) -> tuple[int, int] | None:
        if self._is_server:
            return None
        try:
            status = Path(self._address).stat()
        except OSError as error:
            raise CheckFailed(f"cannot open {self._label}: {error.strerror}") from None
        # A SQLite file may be written while we read it, as a server's database may.
        return status.st_ino, status.st_mtime_ns if self.warehouse.engine == "duckdb" else 0
