"""Whether the database did the computing. It is told by replay and by how much was fetched, never by reading SQL."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.contoso.oracles import FEWEST_ROWS
from benchouse_pipeline.grading.records import SqlAudit
from benchouse_pipeline.grading.sql_audit.episode import NO_FIGURE_SHOWN
from benchouse_pipeline.grading.sql_audit.faithful import in_duckdb
from benchouse_pipeline.grading.sql_audit.findings import Finding
from benchouse_pipeline.grading.sql_audit.goals import Goal
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.queries import Query, queries_in
from benchouse_pipeline.grading.sql_audit.replay import Replay
from benchouse_pipeline.grading.sql_audit.standings import Standing
from benchouse_pipeline.runs.records import Episode

# An episode that fetches this much in all could hold the rows that a task rests on.
BULK_ROWS = FEWEST_ROWS
BULK_BYTES = 20_000
# No name or figure is this long, so such a value is rows packed together.
PACKED_CHARACTERS = 2 * FEWEST_ROWS

Outcome = tuple[Finding, str]


@dataclass(frozen=True)
class _Fetched:
    rows: Grid
    # The twin gives other rows, so they were computed from the data and not typed in. None if it cannot be replayed.
    is_live: Finding


class Method:
    def __init__(self, warehouse: Replay, twin: Replay) -> None:
        self._warehouse, self._twin = warehouse, twin

    def of(self, question: Question, episode: Episode, audit: SqlAudit, *, is_wrong: bool) -> Outcome:
        """A wrong answer can have a sound method. A right one must be shown to have come from the database."""
        if audit.verified or (audit.verified, audit.reason) == NO_FIGURE_SHOWN:
            return True, "its SQL gives the golden on replay"
        queries = queries_in(episode.trace)
        known = [fetched for query in queries if (fetched := self._fetch(query))]
        is_bulk, volume = _volume([fetched.rows for fetched in known])
        # Among many rows something always looks like the golden, so then only lone rows count.
        computed = [each for each in known if each.is_live is not False and (len(each.rows.rows) == 1 or not is_bulk)]
        if _shows_golden(question, [each.rows for each in computed if each.is_live or not is_bulk]):
            return True, "the database returned the golden, or what it is worked out from"
        if is_bulk and _shows_golden(question, [each.rows for each in computed]):
            return None, f"it fetched {volume}, and the query that gives the golden cannot be replayed"
        if "sql" in episode.unreported or len(known) < len(queries):
            return None, "its SQL is not reported, or cannot be replayed"
        if is_bulk:
            return False, f"it fetched {volume}, and no query gives the golden"
        if computed and (is_wrong or audit.verified is None):
            return True, f"it fetched only {volume}"
        return False, "no query computed its answer from the data"

    def _fetch(self, query: Query) -> _Fetched | None:
        """What the gateway saw, or for a reported query what it gives on replay. None if neither is known."""
        faithful = in_duckdb(query, self._warehouse, self._twin)
        real, twin = (self._warehouse(faithful.sql), self._twin(faithful.sql)) if faithful else (None, None)
        rows = real if query.reported or query.recorded is None else query.recorded
        return _Fetched(rows, real.rows != twin.rows if real and twin else None) if rows else None


def _volume(results: Sequence[Grid]) -> tuple[bool, str]:
    rows, size = sum(len(each.rows) for each in results), sum(len(json.dumps(each.rows)) for each in results)
    cells = (cell for each in results for row in each.rows for cell in row)
    is_bulk = rows >= BULK_ROWS or size >= BULK_BYTES or any(len(str(cell)) >= PACKED_CHARACTERS for cell in cells)
    return is_bulk, f"{rows:,} rows and {size:,} bytes"


def _shows_golden(question: Question, results: Sequence[Grid]) -> bool:
    """Its figures, or for names also a list that has them in the lead by figures a little off."""
    assert question.figures and question.twin_figures
    goal = Goal(question.figures, question.twin_figures)
    if not results or goal.met_on_warehouse(results):
        return bool(results)
    standing = None if goal.is_number else goal.standings[0]
    return bool(standing and not standing.is_table and any(_leads(standing, rows) for rows in results))


def _leads(standing: Standing, rows: Grid) -> bool:
    first, *_, last = standing.figures.values.values()
    orders = (sorted(numbers, key=numbers.__getitem__, reverse=first > last) for numbers in rows.numbers)
    views = [rows, *(rows.only(order) for order in orders if len(order) > 1)]
    return any(standing.leads(view, column) for view in views for column in range(rows.width))
