"""The SQL that means the same in DuckDB as in PostgreSQL and Snowflake, once sqlglot has translated it."""

from sqlglot import exp

# Not SQLite, which keeps dates as text and compares values of any two types without complaint.
DIALECTS = ("postgres", "snowflake")

_STRUCTURE = (
    *(exp.Select, exp.From, exp.Join, exp.Where, exp.Group, exp.Having, exp.Order, exp.Ordered, exp.Limit),
    *(exp.Offset, exp.With, exp.CTE, exp.Subquery, exp.Union, exp.Distinct, exp.Qualify, exp.Window, exp.Filter),
    *(exp.Table, exp.TableAlias, exp.Column, exp.Identifier, exp.Alias, exp.Star, exp.Paren, exp.DataTypeParam),
)
_OPERATIONS = (
    *(exp.Null, exp.Boolean, exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Between, exp.Exists, exp.Like, exp.ILike),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Abs, exp.Round, exp.Cast, exp.Lower, exp.Upper),
    *(exp.Case, exp.If, exp.Coalesce, exp.Nullif, exp.Interval, exp.DateAdd, exp.Extract),
    *(exp.DateTrunc, exp.TimestampTrunc, exp.Year, exp.Quarter, exp.Month, exp.Day),
    *(exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.Min, exp.Max),
    *(exp.RowNumber, exp.Rank, exp.DenseRank, exp.Lag, exp.Lead),
)
_TYPES = ("boolean", "int", "bigint", "decimal", "double", "date", "timestamp", "timestampntz", "timestamptz")
# Weeks and weekdays depend on a session's settings.
_UNITS = ("year", "quarter", "month", "day", "hour")


def is_portable(query: exp.Query, dialect: str) -> bool:
    return dialect == "duckdb" or (dialect in DIALECTS and all(map(_is_portable, query.walk())))


def _is_portable(node: exp.Expr) -> bool:
    if isinstance(node, exp.DataType):
        return node.is_type(*_TYPES)
    if isinstance(node, exp.Var) or node.arg_key == "unit":
        return node.name.lower().removesuffix("s") in _UNITS
    if isinstance(node, exp.Literal):
        # The engines differ on what a backslash escapes, and on which of 01/02 is the month.
        return "\\" not in node.name and not (node.name[:1].isdigit() and "/" in node.name)
    return type(node) in _STRUCTURE or type(node) in _OPERATIONS
