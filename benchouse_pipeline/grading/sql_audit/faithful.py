"""The DuckDB SQL that does what an agent's query did, where that can be known."""

from dataclasses import dataclass

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.comparator import Rows, canonical, same_result
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.queries import Query
from benchouse_pipeline.grading.sql_audit.replay import Replay

# Snowflake ends a quotient at six decimals. Whole numbers get no allowance.
ROUNDING = 1e-4


@dataclass(frozen=True)
class Faithful:
    sql: str
    # Otherwise it is known to be true only on the warehouse, where it gave the recorded rows.
    portable: bool = True


def in_duckdb(query: Query, warehouse: Replay, twin: Replay) -> Faithful | None:
    """A translation must give the recorded rows or, where there are none, be portable."""
    if query.dialect is None:
        # An agent's own copy of the database has another name.
        renamed = query.reported and not warehouse(query.sql) and warehouse.translate(query.sql, "duckdb")
        return Faithful(renamed.readings[0] if renamed and renamed.portable else query.sql)
    translation = warehouse.translate(query.sql, query.dialect)
    if translation is None or not (query.recorded or translation.portable):
        return None
    readings = list(translation.readings)
    if recorded := query.recorded:
        readings = [sql for sql in readings if _gives(warehouse(sql), recorded)]
    if not readings or not warehouse(readings[0]):
        return None
    # If two readings are left, it must not matter which one was meant.
    if not all(_gives(replay(sql), replay(readings[0])) for sql in readings[1:] for replay in (warehouse, twin)):
        return None
    return Faithful(readings[0], translation.portable)


def same_rows(recorded: Grid, replayed: Grid) -> bool:
    return _same(recorded.rows, replayed.rows, 0)


def _gives(replayed: Grid | None, recorded: Grid | None) -> bool:
    if replayed is None or recorded is None or replayed.width != recorded.width:
        return False
    length = min(len(replayed.rows), len(recorded.rows)) if replayed.cut or recorded.cut else None
    ours, theirs = replayed.rows[:length], recorded.rows[:length]
    return _same(theirs, ours, 0) or _same(_whole_as_text(theirs), _whole_as_text(ours), ROUNDING)


def _whole_as_text(rows: Rows) -> Rows:
    values = ([canonical(cell) for cell in row] for row in rows)
    return [[f"#{int(v)}" if isinstance(v, int | float) and v == int(v) else v for v in row] for row in values]


def _same(expected: Rows, actual: Rows, tolerance: float) -> bool:
    try:
        return expected == actual or same_result(expected, actual, tolerance=tolerance)
    except CheckFailed:
        return False
