"""A MetricFlow layer as an agent's tools see it."""

from functools import cached_property
from pathlib import Path

from pydantic import JsonValue

from benchouse_pipeline.errors import unknown
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.metrics import MetricQuery
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.layers.metric_engine import MAX_ERROR_CHARACTERS, open_engine


class ServedLayer:
    def __init__(self, folder: Path) -> None:
        """Raises BadInput if MetricFlow does not accept it."""
        self.opened = open_engine(folder)

    def listed(self) -> QueryResult:
        return self._listed

    def dimensions(self, metrics: list[str]) -> QueryResult:
        if not metrics:
            raise QueryError("Name at least one metric.")
        known = [str(name) for name, kind, _ in self._listed.rows if kind == "metric"]
        wanted = [name.strip().lower() for name in metrics]
        if strange := [name for name in wanted if name not in known]:
            raise QueryError(str(unknown("metric", strange[0], known)))
        try:
            found = self.opened.engine.simple_dimensions_for_metrics(wanted)
        except Exception as error:  # Its errors have no common class.
            raise QueryError(str(error).strip()[:MAX_ERROR_CHARACTERS] or type(error).__name__) from None
        by_name = {dimension.granularity_free_dunder_name: dimension for dimension in found}
        rows: list[list[JsonValue]] = [[name, d.type.value, d.description] for name, d in sorted(by_name.items())]
        return QueryResult(columns=["dimension", "type", "description"], rows=rows)

    def sql(self, query: MetricQuery) -> str:
        return self.opened.sql(**dict(query))

    @cached_property
    def _listed(self) -> QueryResult:
        engine = self.opened.engine
        metrics = engine.list_metrics(include_dimensions=False)
        rows: list[list[JsonValue]] = [[each.name, "metric", each.description] for each in metrics]
        rows += [[each.name, "saved_query", each.description] for each in engine.list_saved_queries()]
        return QueryResult(columns=["name", "kind", "description"], rows=rows)
