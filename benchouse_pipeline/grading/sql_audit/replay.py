"""Running an agent's SQL again."""

from concurrent.futures import Future
from threading import Lock

from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.translation import Translation, translate


def as_grid(result: QueryResult) -> Grid:
    return Grid(result.rows, len(result.columns), cut=result.cut is not None)


class Replay:
    """Runs each distinct SQL once on one database, however many threads ask for it."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._results: dict[str, Future[QueryResult]] = {}
        self._translations: dict[tuple[str, str], Translation | None] = {}
        self._lock = Lock()

    @property
    def results_kept(self) -> int:
        return len(self._results)

    def translate(self, sql: str, dialect: str) -> Translation | None:
        """For this database's tables. Repeats mostly send the same SQL, so each is translated once."""
        if (sql, dialect) not in self._translations:
            fits = len(sql) <= self._gateway.limits.sql_characters
            self._translations[sql, dialect] = translate(sql, dialect, self._gateway.catalog()) if fits else None
        return self._translations[sql, dialect]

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
