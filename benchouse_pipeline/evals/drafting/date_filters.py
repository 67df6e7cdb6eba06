"""Which days a chart's SQL covers. The database is asked, by trying the chart's own conditions on a calendar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from sqlglot import exp

from benchouse_pipeline.evals.drafting.chart import Skipped
from benchouse_pipeline.evals.drafting.database import Database, tables_in
from benchouse_pipeline.evals.drafting.periods import DAY, Period
from benchouse_pipeline.evals.drafting.text_dates import grain_named
from benchouse_pipeline.layers.neutral import quoted

CALENDAR = Period(date(1970, 1, 1), date(2069, 12, 31))
_LAST = 2 * (CALENDAR.last - CALENDAR.first).days + 1
# Each day is tried twice: at its first second as an even n, and at its last as an odd one.
_NUMBERS = {
    "duckdb": f"select n, cast(n // 2 as integer) as d from range({_LAST + 1}) as numbers(n)",
    "postgres": f"select n, n / 2 as d from generate_series(0, {_LAST}) as numbers(n)",
    "sqlite": f"with recursive numbers(n) as (select 0 union all select n + 1 from numbers where n < {_LAST}) "
    "select n, n / 2 as d from numbers",
}
_DATE_LITERAL = re.compile(r"(19|20)\d\d(-\d\d|(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$)")
_CLOCKS = ("now", "today", "getdate", "get_current_timestamp", "transaction_timestamp", "statement_timestamp")


@dataclass
class DateFilters:
    # The stretches of whole days that pass. None if dates are not filtered.
    days: list[Period] | None = None
    # Part of a day passes too.
    is_ragged: bool = False
    conditions: list[exp.Expr] = field(default_factory=list)


def conditions_in(clause: exp.Expr) -> Iterator[exp.Expr]:
    """Those that AND joins."""
    waiting = [clause]
    while waiting:
        node = waiting.pop().unnest()
        if isinstance(node, exp.And):
            waiting += [node.right, node.left]
        else:
            yield node


def pin_clock(tree: exp.Expr, as_of: date) -> bool:
    """Replaces each reading of the clock with the start of that day, and says whether there was any."""
    pinned = False
    for node in list(tree.walk()):
        is_call = isinstance(node, exp.Anonymous) and node.name.lower() in _CLOCKS
        if isinstance(node, exp.Literal) and node.name.lower() == "now" and isinstance(node.parent, exp.Func):
            node.replace(exp.Literal.string(as_of))
        elif isinstance(node, exp.CurrentDate) or (is_call and node.name.lower() == "today"):
            node.replace(exp.cast(exp.Literal.string(as_of), "date"))
        elif isinstance(node, exp.CurrentTimestamp | exp.Localtimestamp) or is_call:
            node.replace(exp.cast(exp.Literal.string(as_of), "timestamp"))
        else:
            continue
        pinned = True
    return pinned


def pin_dates(tree: exp.Expr, period: Period, database: Database) -> None:
    """Filters a chart that has no dates, as a date filter on its dashboard would."""
    dated = [(table, name) for table in tables_in(tree) for name in database.date_columns(table)]
    if len(dated) != 1:
        raise Skipped(f"it has no dates, and --period cannot pin it, since its tables have {len(dated)} date columns")
    ((table, name),) = dated
    select = table.find_ancestor(exp.Select)
    if select is None:
        raise Skipped("it has no dates, and --period cannot pin it")
    column = f"{quoted(table.alias_or_name)}.{quoted(name)}"
    select.where(f"{column} >= '{period.first}' and {column} < '{period.last + DAY}'", copy=False)


def grain_of(name: str, tree: exp.Expr, but_not_in: exp.Expr | None = None) -> str | None:
    """What the SQL truncates a column to, if it does."""
    for alias in (each for each in tree.find_all(exp.Alias) if each.parent is not but_not_in):
        if alias.alias.lower() == name.lower() and (found := alias.find(exp.DateTrunc, exp.TimestampTrunc)):
            return found.text("unit").lower()
    return None


def _has_date(node: exp.Expr) -> bool:
    return any(_DATE_LITERAL.match(each.name) for each in node.find_all(exp.Literal))


def _is_on_dates(condition: exp.Expr, known: dict[str, bool]) -> bool:
    if condition.find(exp.Query) and not isinstance(condition, exp.Binary | exp.Between):
        return False
    names = {column.name.lower() for column in condition.find_all(exp.Column)}
    # One date compared with another, as in "shipped late", is a filter like any other.
    on_one_date = len(names) == 1 and (names <= known.keys() or condition.find(exp.TimeToStr, exp.Year, exp.Extract))
    return bool(on_one_date) or _has_date(condition)


def date_filters(tree: exp.Expr, database: Database) -> DateFilters:
    known = {name.lower(): timed for table in tables_in(tree) for name, timed in database.date_columns(table).items()}
    groups: dict[tuple[int, str], list[exp.Expr]] = {}
    for where in tree.find_all(exp.Where):
        for condition in conditions_in(where.this) if isinstance(where.parent, exp.Select) else ():
            if _is_on_dates(condition, known):
                names = {column.name.lower() for column in condition.find_all(exp.Column)}
                if len(names) != 1 or condition.find(exp.Query) or where.find_ancestor(exp.Where):
                    raise Skipped("its dates depend on the data or on other columns")
                groups.setdefault((id(where), names.pop()), []).append(condition)
    conditions = [condition for group in groups.values() for condition in group]
    understood = {id(condition) for condition in conditions}
    others = tree.walk(prune=lambda node: id(node) in understood)
    if any(isinstance(node, exp.Literal) and _has_date(node) for node in others):
        raise Skipped("it has dates outside WHERE, so its values may cover different periods")
    tried = [_tried(group, name, known, tree, database) for (_, name), group in groups.items()]
    tried = [each for each in tried if each.days != [CALENDAR]]
    if any(each.days != tried[0].days for each in tried):
        raise Skipped("it filters on several different periods")
    return DateFilters(tried[0].days, any(each.is_ragged for each in tried), conditions) if tried else DateFilters()


def _tried(
    conditions: list[exp.Expr], name: str, known: dict[str, bool], tree: exp.Expr, database: Database
) -> DateFilters:
    seconds, is_timed = "(n % 2) * 86399", known.get(name, False)
    # WHERE means the table's column, even if its SELECT gives something else that name.
    shadowing = conditions[0].parent_select if name in known else None
    if database.dialect == "sqlite":
        moment = f"{'datetime' if is_timed else 'date'}(d * 86400 + {seconds}, 'unixepoch')"
    else:
        moment = f"date '{CALENDAR.first}' + d" + f" + {seconds} * interval '1 second'" * is_timed
    # In a table with a row for each month, the 1st of June stands for all of June.
    if (grain := grain_of(name, tree, shadowing) or grain_named(name)) not in (None, "day"):
        moment = database.truncated(str(grain), moment)
    test = exp.and_(*conditions).transform(lambda node: exp.column("moment") if isinstance(node, exp.Column) else node)
    result = database.run(
        f"select min(n), max(n) from (select n, n - row_number() over (order by n) as stretch "
        f"from (select n, {moment} as moment from ({_NUMBERS[database.dialect]}) as days) as calendar "
        f"where {test.sql(database.dialect, comments=False)}) as passing group by stretch order by 1"
    )
    if result.cut:
        raise Skipped("its dates are scattered, such as every Monday")
    ends = [(int(str(first)), int(str(last))) for first, last in result.rows]
    days = [Period(CALENDAR.first + DAY * ((a + 1) // 2), CALENDAR.first + DAY * ((b - 1) // 2)) for a, b in ends]
    return DateFilters([each for each in days if each.first <= each.last], any(a % 2 or not b % 2 for a, b in ends))
