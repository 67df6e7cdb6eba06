"""Where SQL names restricted columns and their tables.

This guards nothing: the values are out of reach whatever it finds. It tells asking for them from exploring.
"""

from collections.abc import Iterator

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from benchouse_pipeline.gateway.intent import tokens
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.tables import Table, listed, quoted

# What a name resolves to when it is an ordinary column.
OPEN = ""


def refuse_naming(sql: str, dialect: str, tables: list[Table], *, has_failed: bool) -> None:
    """Raises if `sql` asks for a restricted column. SQL that cannot be parsed is judged only once it has failed."""
    try:
        named = [name for scope in _scopes(sql, dialect) for name in _named(scope, tables)]
    except Exception:  # On odd SQL sqlglot raises more than its own errors, and none of them is the query's fault.
        words = {word.lstrip('"') for word in tokens(sql)} if has_failed else set()
        named = [f"{t.name}.{c}" for t in tables for c in t.restricted if {t.name.lower(), c.lower()} <= words]
    if named:
        reason = f"{named[0]} is restricted: its values may not be read, filtered or joined on."
        raise QueryError(reason, forbidden=True)


def _scopes(sql: str, dialect: str) -> list[Scope]:
    """With every name in lower case."""
    statements = [statement for statement in sqlglot.parse(sql, dialect) if statement]
    if any(isinstance(statement, exp.Command) for statement in statements):
        raise sqlglot.ParseError("not understood")
    for name in (name for statement in statements for name in statement.find_all(exp.Identifier)):
        name.set("this", name.name.lower())
    # DESCRIBE and SUMMARIZE hold their query.
    queries = [s.this if isinstance(s, exp.Describe | exp.Summarize) else s for s in statements]
    return [scope for query in queries for scope in traverse_scope(query)]


def _named(scope: Scope, tables: list[Table]) -> Iterator[str]:
    restricted = {name.lower() for table in tables for name in table.restricted}
    uses = [(c.name, c.table) for c in scope.find_all(exp.Column) if not isinstance(c.parent, exp.Star)]
    uses += [(columns.name.lower(), "") for columns in scope.find_all(exp.Columns)]
    for name, qualifier in uses:
        if name in restricted and (qualifier or not _is_alias(scope, name)):
            found = _resolved(scope, name, qualifier, tables)
            yield from found if OPEN not in found else ()
    for join in scope.find_all(exp.Join):
        for shared in join.args.get("using") or ():
            yield from filter(None, _resolved(scope, shared.name, "", tables))


def _is_alias(scope: Scope, name: str) -> bool:
    aliases = (alias for alias in scope.expression.expressions if isinstance(alias, exp.Alias) and alias.alias == name)
    return any(all(column.name != name for column in alias.find_all(exp.Column)) for alias in aliases)


def _resolved(scope: Scope | None, name: str, qualifier: str, tables: list[Table]) -> list[str]:
    """What `name` could be in the nearest scope that has it: each a restricted `table.column`, or OPEN."""
    while scope:
        sources = [source for alias, (_, source) in scope.selected_sources.items() if qualifier in ("", alias)]
        if found := [column for source in sources for column in _offered(source, name, tables)]:
            return found
        scope = scope.parent
    return []


def _offered(source: object, name: str, tables: list[Table]) -> list[str]:
    if isinstance(source, exp.Table):
        if name in source.alias_column_names:
            return [OPEN]
        columns = ((table, column) for table in _meant(source, tables) for column in table.columns)
        return [f"{t.name}.{c.name}" if c.restricted else OPEN for t, c in columns if c.name.lower() == name]
    if not isinstance(source, Scope) or not isinstance(query := source.expression, exp.Query):
        return []
    if name in query.named_selects or name in source.outer_columns:
        return [OPEN]
    if isinstance(query, exp.SetOperation):
        return [column for table in query.find_all(exp.Table) for column in _offered(table, name, tables)]
    inner = source.selected_sources.values() if query.is_star else ()
    return [column for _, deeper in inner for column in _offered(deeper, name, tables)]


def _meant(source: exp.Table, tables: list[Table]) -> list[Table]:
    named = [table for table in tables if table.name.lower() == source.name]
    return [table for table in named if table.schema.lower() == source.db] or named


def without_restricted(sql: str, dialect: str, tables: list[Table]) -> str:
    """`sql` with each of `tables` replaced, in its own text, by a subquery of the columns that may be read."""
    try:
        scopes = _scopes(sql, dialect)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return sql
    sources = {
        id(source): source
        for scope in scopes
        for source in scope.sources.values()
        if isinstance(source, exp.Table) and _meant(source, tables) and "start" in source.this.meta
    }
    for source in sorted(sources.values(), key=lambda source: -source.this.meta["start"]):
        start, end = source.parts[0].meta["start"], source.this.meta["end"] + 1
        table = _meant(source, tables)[0]
        alias = "" if source.alias else f" as {quoted(table.name)}"
        sql = f"{sql[:start]}(select {listed(table.readable)} from {sql[start:end]}){alias}{sql[end:]}"
    return sql
