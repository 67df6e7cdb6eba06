"""The user's warehouse, behind the gateway, and the little SQL that differs between engines."""

from functools import cached_property

import sqlglot
from sqlglot import exp

from benchouse_pipeline.evals.drafting.chart import Skipped
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.neutral import quoted

# Wider than an agent's, since a chart may show years of days for several labels.
LIMITS = Limits(rows=20_000, bytes=5_000_000, workers=1)
# What products call the schema that needs no name, and where the layer reader takes a dbt model to be.
_DEFAULT_SCHEMAS = ("", "main", "public", "dbo", SCHEMA)
_SQLITE_PARTS = {"year": "%Y", "month": "%m", "day": "%d"}


class Database:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.dialect = gateway.warehouse.engine

    def run(self, sql: str) -> QueryResult:
        try:
            return self._gateway.run_sql(sql)
        except QueryError as error:
            raise Skipped(f"its query fails: {error}") from None

    def parse(self, sql: str) -> exp.Query:
        """One SELECT, so no text of a user's can close a bracket of ours."""
        if len(sql) > self._gateway.limits.sql_characters:
            raise Skipped(f"its SQL is longer than the limit of {self._gateway.limits.sql_characters:,} characters")
        trees = [tree for tree in sqlglot.parse(sql, self.dialect) if tree and not isinstance(tree, exp.Semicolon)]
        if len(trees) != 1 or not isinstance(trees[0], exp.Query):
            raise Skipped("its SQL is not one SELECT")
        return trees[0]

    def nested(self, sql: str) -> str:
        """The SELECT as it was typed, in brackets."""
        self.parse(sql)
        tokens = [token for token in sqlglot.tokenize(sql, self.dialect) if token.token_type.name != "SEMICOLON"]
        return f"(\n{sql[tokens[0].start : tokens[-1].end + 1]}\n)"

    @cached_property
    def _tables(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for table in self._gateway.catalog():
            by_name.setdefault(table.split(".", 1)[-1].lower(), []).append(table)
        return by_name

    def _find(self, schema: str, name: str) -> list[str]:
        named = self._tables.get(name.lower(), [])
        exact = [table for table in named if table.lower() == f"{schema}.{name}".lower()]
        return exact or (named if schema.lower() in _DEFAULT_SCHEMAS else [])

    def table(self, schema: str, name: str) -> str:
        """How SQL here names a table of the dashboard's."""
        found = self._find(schema, name)
        if len(found) != 1:
            raise Skipped(f"the warehouse has {len(found) or 'no'} tables called {f'{schema}.{name}'.lstrip('.')}")
        return ".".join(map(quoted, found[0].split(".", 1)))

    def date_columns(self, table: exp.Table) -> dict[str, bool]:
        """Whether each of them holds a time of day too."""
        catalog = self._gateway.catalog()
        types = {
            str(row[0]): str(row[1]).lower() for each in self._find(table.db, table.name) for row in catalog[each].rows
        }
        return {name: kind != "date" for name, kind in types.items() if kind.startswith(("date", "timestamp"))}

    def part(self, grain: str, sql: str) -> str:
        """The number of a date's year, quarter, month or day."""
        if self.dialect != "sqlite":
            return f"cast(extract({grain} from {sql}) as integer)"
        if grain == "quarter":
            return f"(({self.part('month', sql)} + 2) / 3)"
        return f"cast(strftime('{_SQLITE_PARTS[grain]}', {sql}) as integer)"

    def truncated(self, grain: str, sql: str) -> str:
        """The first day of a date's year, quarter, month or day."""
        if grain not in ("quarter", *_SQLITE_PARTS):
            raise Skipped(f"it groups dates by {grain}, whose start depends on the product's settings")
        if self.dialect != "sqlite":
            return f"cast(date_trunc('{grain}', {sql}) as date)"
        if grain == "quarter":
            return f"date({sql}, 'start of month', '-' || (({self.part('month', sql)} - 1) % 3) || ' months')"
        return f"date({sql}, 'start of {grain}')"


def tables_in(tree: exp.Expr) -> list[exp.Table]:
    steps = {step.alias.lower() for step in tree.find_all(exp.CTE)}
    named = (table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier))
    return [table for table in named if table.db or table.name.lower() not in steps]


def select(
    dimensions: list[tuple[str, str]], measures: list[tuple[str, str]], source: str, where: list[str], having: list[str]
) -> str:
    """A chart's query. Dimensions and measures are pairs of a name and SQL."""
    items = ",\n  ".join(f"{sql} as {quoted(name)}" for name, sql in [*dimensions, *measures])
    clauses = {
        "from": source,
        "where": "\n  and ".join(f"({test})" for test in where),
        "group by": ", ".join(str(n) for n in range(1, len(dimensions) + 1)),
        "having": "\n  and ".join(f"({test})" for test in having),
    }
    return f"select\n  {items}" + "".join(f"\n{keyword} {sql}" for keyword, sql in clauses.items() if sql)
