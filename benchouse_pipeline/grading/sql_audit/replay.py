"""Running an agent's SQL again."""

from concurrent.futures import Future
from threading import Lock

from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.grading.sql_audit.grids import Grid


def as_grid(result: QueryResult) -> Grid:
    return Grid(result.rows, len(result.columns), cut=result.cut is not None)


class Replay:
    """Runs each distinct SQL once on one database, however many threads ask for it."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._results: dict[str, Future[QueryResult]] = {}
        self._lock = Lock()

    def __call__(self, sql: str) -> Grid | None:
        """None if the query fails. A failure of the gateway itself is raised: it is not the agent's."""
        mine: Future[QueryResult] = Future()
        with self._lock:
            result = self._results.setdefault(sql, mine)
        if result is mine:
            try:
                mine.set_result(self._gateway.run_sql(sql))
            except BaseException as error:
                mine.set_exception(error)
        return None if isinstance(result.exception(), QueryError) else as_grid(result.result())
