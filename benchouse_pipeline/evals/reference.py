"""An eval's reference query: its result, and whether an agent's query gives the same."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.evals.criteria.rulings import Ruling, either
from benchouse_pipeline.evals.criteria.tables import tables_in
from benchouse_pipeline.evals.files import EvalFile
from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.grading.comparator import Rows, same_result
from benchouse_pipeline.grading.sql_audit.sql_text import one_statement
from benchouse_pipeline.runs.records import Episode

# An agent may round money to the cent.
DECIMALS = 2
# Of an agent's own account, the last ones. The gateway's results are at hand, so all of those count.
MAX_REPLAYED = 20


@dataclass(frozen=True)
class Reference:
    result: QueryResult
    # For a ranking, each row's first sort key.
    ranked_by: Sequence[object] | None = None
    reads_tables: bool = True


@dataclass(frozen=True)
class Broken:
    # The first may go in a report. The database's own words can quote a row.
    fault: str
    said: str = ""

    def __str__(self) -> str:
        return f"{self.fault}: {self.said}" if self.said else self.fault


def run_references(files: Sequence[EvalFile], gateway: Gateway) -> tuple[dict[str, Reference], dict[str, Broken]]:
    """Both by the eval's id."""

    def attempt(sql: str) -> Reference | QueryError:
        try:
            return _reference(sql, gateway)
        except QueryError as error:
            return error

    queries = list(dict.fromkeys(file.eval.sql for file in files if file.eval.sql))
    with ThreadPoolExecutor(gateway.limits.workers if len(queries) > 50 else 1) as pool:
        by_sql = dict(zip(queries, pool.map(attempt, queries), strict=True))
    references, broken = {}, {}
    for file in files:
        found, where = by_sql.get(file.eval.sql or ""), f"{file.where('sql')}: sql"
        if isinstance(found, QueryError):
            broken[file.eval.id] = Broken(f"{where}: the reference query fails", str(found).partition("\n")[0])
        elif found and found.result.cut and not file.eval.rubric:
            broken[file.eval.id] = Broken(f"{where}: the reference query gives too much to grade", found.result.cut)
        elif found:
            references[file.eval.id] = found
    return references, broken


def _reference(sql: str, gateway: Gateway) -> Reference:
    result = gateway.run_sql(sql)
    return Reference(result, _sort_keys(sql, result, gateway), _may_read_tables(sql, gateway.warehouse.engine))


def _may_read_tables(sql: str, dialect: str | None) -> bool:
    return tables_in(sql, dialect or "duckdb") != frozenset()


def _sort_keys(sql: str, result: QueryResult, gateway: Gateway) -> Sequence[object] | None:
    """None unless it has both ORDER BY and LIMIT. Where the key is out of reach, no two rows tie."""
    dialect = gateway.warehouse.engine
    try:
        query = one_statement(sql, dialect)
    except Exception:
        return None
    while isinstance(query, exp.Subquery) and not query.args.get("order"):
        query = query.this
    if not (isinstance(query, exp.Query) and query.args.get("order") and query.args.get("limit")):
        return None
    key = query.args["order"].expressions[0].this
    if (column := _column_of(key, query, result.columns)) is not None:
        return [row[column] for row in result.rows]
    if isinstance(query, exp.Select) and not query.args.get("distinct"):
        with suppress(QueryError):
            keys = [row[-1] for row in gateway.run_sql(query.select(key.copy()).sql(dialect)).rows]
            if len(keys) == len(result.rows):
                return keys
    return range(len(result.rows))


def _column_of(key: exp.Expr, query: exp.Query, columns: list[str]) -> int | None:
    names, selected = [name.lower() for name in columns], [each.unalias() for each in query.selects]
    if key.is_int:
        return int(key.name) - 1
    if isinstance(key, exp.Var) and key.name.lower() == "all":
        return 0
    if isinstance(key, exp.Column) and not key.table and key.name.lower() in names:
        return names.index(key.name.lower())
    return selected.index(key) if key in selected and len(selected) == len(columns) else None


def verify(reference: Reference | None, episode: Episode, gateway: Gateway | None) -> Ruling:
    """Whether any of the agent's queries gives the reference's result."""
    if reference is None or gateway is None:
        return Ruling(None, "there is no reference result")
    if reference.result.cut:
        return Ruling(None, "the reference result is too large to compare")
    rulings = []
    for ruling in _comparisons(reference, episode, gateway):
        if ruling.holds:
            return ruling
        rulings.append(ruling)
    untold = [Ruling(None, "the agent did not report its SQL")] if "sql" in episode.unreported else []
    return either([*untold, Ruling(False, "no query gives the reference's result"), *rulings])


def _comparisons(reference: Reference, episode: Episode, gateway: Gateway) -> Iterator[Ruling]:
    calls = {call.argument: call for call in episode.trace if call.tool == "run_sql" and call.error is None}
    replayed = 0
    for call in reversed(calls.values()):
        replayed += call.reported
        result = call.result if not call.reported else _replay(call, gateway) if replayed <= MAX_REPLAYED else None
        if result is None:
            yield Ruling(None, "a query that the agent reported cannot be run here")
            continue
        try:
            is_same = not result.cut and _is_same(reference, result)
        except CheckFailed as error:
            yield Ruling(None, str(error))
            continue
        # `select 1250000` proves nothing.
        if is_same and (_may_read_tables(call.argument, call.dialect) or not reference.reads_tables):
            yield Ruling(True, "a query gives the reference's result")


def _replay(call: ToolCall, gateway: Gateway) -> QueryResult | None:
    """The rows that an agent reports are only its word."""
    sql, engine = call.argument, gateway.warehouse.engine
    if call.dialect not in (None, engine):
        with suppress(Exception):
            sql = one_statement(sql, str(call.dialect)).sql(engine)
    try:
        return gateway.run_sql(sql)
    except QueryError:
        return None


def _is_same(reference: Reference, result: QueryResult) -> bool:
    expected, ranked_by = reference.result.rows, reference.ranked_by
    return len(expected) == len(result.rows) and (
        same_result(expected, result.rows, ranked_by=ranked_by)
        or same_result(_rounded(expected), result.rows, ranked_by=ranked_by)
        or same_result(expected, _rounded(result.rows), ranked_by=ranked_by)
    )


def _rounded(rows: Rows) -> Rows:
    """Not a small share, of which two decimals would leave nothing."""
    return [[round(c, DECIMALS) if isinstance(c, float) and abs(c) >= 1 else c for c in row] for row in rows]
