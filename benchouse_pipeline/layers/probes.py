"""Running many expressions in few queries, through the gateway, on the warehouse and on its twin."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from benchouse_pipeline.layers.compiler import Compiler, Expression, Frame
from benchouse_pipeline.layers.neutral import Unreadable, reason_of

# An agent's limits, with room for a query that carries hundreds of definitions.
LIMITS = Limits(rows=20_000, bytes=100_000_000, sql_characters=5_000_000)
MAX_SECONDS = 1800
ITEMS_PER_QUERY = 200
# The warehouse and the twin.
DRAWS = (0, 1)
T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Prober:
    gateways: tuple[Gateway, ...]
    pool: ThreadPoolExecutor
    clock: Clock

    def rows(self, draw: int, sql: str) -> list[list[Any]]:
        try:
            return self.gateways[draw].run_sql(sql, Clock(self.clock.left)).rows
        except QueryError as error:
            if self.clock.left <= 0:
                raise BadInput(f"the layer's SQL took more than the limit of {MAX_SECONDS // 60} minutes") from None
            raise Unreadable(reason_of(error).replace('"$', '"')) from None

    def each(self, work: Callable[[T], R], tasks: Iterable[T]) -> list[R]:
        return list(self.pool.map(work, tasks))

    def values(self, compiler: Compiler, wanted: Iterable[Expression]) -> dict[Expression, list[Any] | Unreadable]:
        """Each aggregate's value in each draw, or why it has none. Those on the same rows share a query."""
        by_frame: dict[Frame, list[Expression]] = {}
        for expression in dict.fromkeys(wanted):
            by_frame.setdefault(expression.frame, []).append(expression)
        batches = [
            (draw, group[start : start + ITEMS_PER_QUERY])
            for group in by_frame.values()
            for start in range(0, len(group), ITEMS_PER_QUERY)
            for draw in DRAWS
        ]
        found: dict[Expression, list[Any]] = {}
        for (_, batch), values in zip(batches, self.each(lambda b: self._batch(compiler, *b), batches), strict=True):
            for expression, value in zip(batch, values, strict=True):
                found.setdefault(expression, []).append(value)
        return {key: next((v for v in values if isinstance(v, Unreadable)), values) for key, values in found.items()}

    def _batch(self, compiler: Compiler, draw: int, batch: list[Expression], is_whole: bool = True) -> list[Any]:
        """A batch that fails is halved, until the expressions at fault stand alone."""
        frame = batch[0].frame
        try:
            return self._row(draw, compiler.select([expression.sql for expression in batch], frame))
        except Unreadable as error:
            if len(batch) == 1:
                return [error]
        if is_whole:
            try:
                self._row(draw, compiler.select(["count(*)"], frame))
            except Unreadable as error:
                return [error] * len(batch)
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [value for half in halves for value in self._batch(compiler, draw, half, is_whole=False)]

    def _row(self, draw: int, sql: str) -> list[Any]:
        rows = self.rows(draw, sql)
        if len(rows) != 1:
            raise Unreadable("it does not give one value")
        return rows[0]


@contextmanager
def open_prober(warehouse: Path, twin: Path) -> Iterator[Prober]:
    pool = ThreadPoolExecutor(max(LIMITS.workers, len(DRAWS)))
    try:
        with Gateway(warehouse, LIMITS) as first, Gateway(twin, LIMITS) as second:
            yield Prober((first, second), pool, Clock(MAX_SECONDS))
    finally:
        pool.shutdown(cancel_futures=True)


def label(sql: str) -> str:
    """A dimension's value as text, the same however it is typed or spelt. A time is taken by its day."""
    text = f"({sql})::varchar"
    return (
        f"case when typeof({sql}) = 'BOOLEAN' then coalesce({text}, 'false')"
        f" when starts_with(typeof({sql}), 'TIMESTAMP') then left({text}, 10)"
        f" when regexp_matches(typeof({sql}), '^(DOUBLE|FLOAT|DECIMAL)') then regexp_replace({text}, '\\.0*$', '')"
        f" else replace(lower({text}), '_', ' ') end"
    )


def labels_of(sql: str) -> str:
    """An aggregate: a number that stands for the set of a dimension's values, and that a double holds exactly."""
    return f"(bit_xor(distinct hash({label(sql)})) >> 12)"


def tally_of(sql: str) -> str:
    """The same for its values and how often it gives each."""
    return f"(sum(hash({label(sql)})::hugeint) % {2**52})"


def holds(sql: str) -> str:
    return f"coalesce(({sql})::boolean, false)"
