"""Running a chart's SQL for its values, and taking it apart for the skill."""

from decimal import Decimal

from pydantic import JsonValue
from sqlglot import exp

from benchouse_pipeline.evals.drafting import text_dates
from benchouse_pipeline.evals.drafting.chart import FRACTION, PERCENT, Chart, Column, Figure, Options, Skipped
from benchouse_pipeline.evals.drafting.database import Database, tables_in
from benchouse_pipeline.evals.drafting.date_filters import (
    CALENDAR,
    DateFilters,
    conditions_in,
    date_filters,
    grain_of,
    pin_clock,
    pin_dates,
)
from benchouse_pipeline.evals.drafting.text_numbers import unit_named
from benchouse_pipeline.evals.drafting.text_table import date_part, names_a_thing


def run_chart(chart: Chart, database: Database, options: Options) -> None:
    """Fills in the chart. Its `sql` becomes a subquery, pinned to fixed dates, that evals pick rows from."""
    tree, sql = database.parse(chart.sql or ""), chart.sql or ""
    if pin_clock(tree, options.as_of):
        sql = _written(tree, database)
    _describe(chart, tree, database)
    _fill(chart, sql, tree, database)
    dates = DateFilters() if chart.period else date_filters(tree, database)
    is_series = any(column.role in ("period", "year") for column in chart.columns)
    if options.period and not (is_series or chart.period or dates.days is not None):
        pin_dates(tree, options.period, database)
        _fill(chart, sql := _written(tree, database), tree, database)
        dates = date_filters(tree, database)
    chart.days = dates.days
    chart.date_columns = sorted({column.name for each in dates.conditions for column in each.find_all(exp.Column)})
    on_dates = {_plain(condition, database) for condition in dates.conditions}
    chart.filters = [condition for condition in chart.filters if condition not in on_dates]
    if dates.days is not None and not is_series:
        if dates.is_ragged:
            raise Skipped("its filter takes part of a day, as 'between' does of its last day on a timestamp")
        if len(dates.days) != 1 or dates.days[0].first == CALENDAR.first or dates.days[0].last == CALENDAR.last:
            raise Skipped("its filter is not one period with a first and a last day")
        chart.period = dates.days[0]
    if tree.args.get("limit"):
        # As new rows arrive, a limit would push the row that an eval asks about off the chart.
        for clause in ("limit", "offset", "order"):
            tree.set(clause, None)
        sql = _written(tree, database)
    chart.sql = database.nested(sql)


def _written(tree: exp.Expr, database: Database) -> str:
    return tree.sql(database.dialect, pretty=True, comments=False)


def _plain(node: exp.Expr, database: Database) -> str:
    return node.sql(database.dialect, comments=False)


def _describe(chart: Chart, tree: exp.Query, database: Database) -> None:
    chart.tables = sorted({".".join(filter(None, (table.db, table.name))) for table in tables_in(tree)})
    chart.joins = [_plain(join, database) for join in tree.find_all(exp.Join) if isinstance(join.this, exp.Table)]
    chart.definitions = {
        alias.alias: _plain(alias.this, database)
        for alias in reversed(list(tree.find_all(exp.Alias)))
        if not (isinstance(alias.this, exp.Column) and alias.this.name.lower() == alias.alias.lower())
    }
    clauses = [clause for clause in tree.find_all(exp.Where, exp.Having) if isinstance(clause.parent, exp.Select)]
    conditions = (_plain(condition, database) for clause in clauses for condition in conditions_in(clause.this))
    chart.filters = list(dict.fromkeys(conditions))


def _fill(chart: Chart, sql: str, tree: exp.Query, database: Database) -> None:
    result = database.run(sql)
    if result.cut:
        raise Skipped(f"its result is too large for a chart: {result.cut}")
    if not result.rows:
        raise Skipped("its query gives no rows")
    if len({name.lower() for name in result.columns}) < len(result.columns):
        raise Skipped("two of its columns have the same name")
    limit = tree.args.get("limit")
    has_room = (
        isinstance(limit, exp.Limit) and limit.expression.is_int and int(limit.expression.name) > len(result.rows)
    )
    cuts = tree.find_all(exp.Limit, exp.Offset, exp.Fetch, exp.Qualify, exp.Having, exp.Window)
    chart.is_whole = all(cut is limit and has_room for cut in cuts)
    grouped = set()
    if isinstance(tree, exp.Select) and tree.args.get("group") and not tree.is_star:
        grouped = {n for n, item in enumerate(tree.selects) if _is_grouped_by(item, n, tree.args["group"])}
    chart.columns = [
        _column(name, [row[n] for row in result.rows], n in grouped, chart, tree)
        for n, name in enumerate(result.columns)
    ]


def _is_grouped_by(item: exp.Expr, index: int, group: exp.Group) -> bool:
    if group.args.get("all"):
        return not item.find(exp.AggFunc, exp.Window, exp.Anonymous)
    return any(key == item.unalias() or key.name in (str(index + 1), item.alias or None) for key in group.expressions)


def _column(name: str, raw: list[JsonValue], is_grouped: bool, chart: Chart, tree: exp.Query) -> Column:
    texts = ["" if value is None else str(value) for value in raw]
    is_number = all(isinstance(value, int | float | None) and not isinstance(value, bool) for value in raw)
    is_aggregate = any(item.alias == name and item.find(exp.AggFunc) for item in tree.selects)
    if not is_aggregate and (part := date_part(name, texts)):
        return Column(name, part.role, part.cells, raw)
    if is_number and not is_grouped and (is_aggregate or not names_a_thing(name)):
        unit = chart.units.get(name, chart.units.get("", unit_named(name)))
        values = [Decimal(text) if text else None for text in texts]
        if unit == PERCENT and not chart.units.keys() & {name, ""} and all(abs(each) <= 1 for each in values if each):
            unit = ""  # Its name does not say whether 0.5 is a half or half a percent.
        scale, unit = (100, PERCENT) if unit == FRACTION else (1, unit)
        return Column(name, "measure", [None if each is None else Figure(each * scale, unit) for each in values], raw)
    meanings = [set(text_dates.readings(text).values()) for text in texts]
    if any(meanings) and all(len(found) == 1 for found, text in zip(meanings, texts, strict=True) if text):
        periods = [found.pop() if found else None for found in meanings]
        return Column(name, "period", text_dates.with_grain(name, periods, grain_of(name, tree)), raw)
    if any(meanings) and text_dates.grain_named(name):
        raise Skipped(f"the dates in {name!r} are ambiguous or hold times of day")
    return Column(name, "label", [text or None for text in texts], raw)
