"""The two edits that the audit makes to DuckDB's SQL before running it. No verdict rests on reading it."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import ErrorLevel, SqlglotError

# Its warnings would print an agent's SQL on the terminal.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

# A number after one of these counts rows or columns, and is no value from the data.
_COUNTING = {TokenType.LIMIT, TokenType.OFFSET, TokenType.GROUP_BY, TokenType.ORDER_BY}


@dataclass(frozen=True)
class Literal:
    text: str
    is_number: bool


def one_statement(sql: str, dialect: str) -> exp.Expr:
    """Raises whatever sqlglot does, which on SQL that it does not know is more than its own errors."""
    # Its parser backtracks, so without a limit each level of date(date(...)) would double the time.
    parsed = sqlglot.parse(sql, read=dialect, error_level=ErrorLevel.IMMEDIATE, max_nodes=1000 + 3 * len(sql))
    [statement] = [part for part in parsed if part and not isinstance(part, exp.Semicolon)]
    return statement


def literals(sql: str) -> dict[Literal, list[tuple[int, int]]]:
    """Each string and number in the SQL, with where it starts and ends."""
    try:
        tokens = sqlglot.tokenize(sql, read="duckdb")
    except SqlglotError:
        return {}
    found: dict[Literal, list[tuple[int, int]]] = {}
    for before, token in pairwise(tokens):
        is_number = token.token_type == TokenType.NUMBER and before.token_type not in _COUNTING
        if is_number or token.token_type == TokenType.STRING:
            found.setdefault(Literal(token.text, is_number), []).append((token.start, token.end + 1))
    return found


def with_literals(sql: str, replacements: Mapping[Literal, str]) -> str:
    edits = [(span, old) for old, spans in literals(sql).items() if old in replacements for span in spans]
    for (start, end), old in sorted(edits, key=lambda edit: edit[0], reverse=True):
        new = replacements[old]
        written = f"({new})" if old.is_number else exp.Literal.string(new).sql("duckdb")
        sql = sql[:start] + written + sql[end:]
    return sql


def with_sort_key(sql: str) -> str | None:
    """The query with what it orders by as one more column. None if that is shown already, or out of reach."""
    try:
        query = one_statement(sql, "duckdb")
        if not isinstance(query, exp.Select) or not query.args.get("order"):
            return None
        key = query.args["order"].expressions[0].this
        shown = key in [column.unalias() for column in query.selects] or key.name in query.named_selects
        return None if shown or key.is_number else query.select(key.copy()).sql("duckdb")
    except Exception:
        return None
