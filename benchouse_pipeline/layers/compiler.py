"""From a layer's definitions to SQL: references written out, and the joins that each one needs."""

import re
from collections import deque
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from benchouse_pipeline.layers.neutral import (
    READING_ERRORS,
    REFERENCE,
    TABLES,
    Field,
    Join,
    Key,
    Layer,
    Unreadable,
    quoted,
    reason_of,
)
from benchouse_pipeline.layers.views import Reads, Views, parse, to_sql

MAX_REFERENCE_DEPTH = 50
# Of one definition, with its references written out.
MAX_NODES = 20_000
# Aggregates of DuckDB's that sqlglot takes for plain functions.
_OTHER_AGGREGATES = {"mean", "fsum", "favg", "kahan_sum", "geomean", "mad", "product", "entropy", "weighted_avg"}
_ROW, _FIELD = "$", "@"


def row(table: str) -> str:
    """What a frame calls a row of this table."""
    return quoted(_ROW + table.lower())


@dataclass(frozen=True)
class Frame:
    """The rows that expressions are computed on: one table's, with any that it is joined to."""

    table: str
    # From FROM on.
    sql: str
    reads: Reads


@dataclass(frozen=True)
class Expression:
    frame: Frame
    sql: str


@dataclass(frozen=True)
class Formula:
    """A metric."""

    # Its aggregates, each on its own rows.
    parts: tuple[Expression, ...]
    # With `part_0`, `part_1` and so on in their places.
    outer: str
    # The same in one piece, if all the parts share their rows.
    whole: Expression | None
    # Which rows each part takes.
    conditions: tuple[Expression, ...]
    counts_distinct: bool


@dataclass(frozen=True)
class Link:
    """A join, with its two ends as its condition names them."""

    left: str
    right: str
    on: str
    reads: Reads
    # The ends of which a row of the other end meets one row at most.
    single: frozenset[str]
    is_declared: bool
    # If it is all equalities: what each end contributes to them.
    operands: dict[str, list[str]]


def _is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, exp.Filter | exp.WithinGroup | exp.IgnoreNulls):
        return True
    is_other = isinstance(node, exp.Anonymous) and node.name.lower() in _OTHER_AGGREGATES
    return is_other or isinstance(node, exp.AggFunc | exp.List)


def _aggregates(tree: exp.Expr) -> list[exp.Expr]:
    nodes = tree.dfs(prune=lambda node: _is_aggregate(node) or isinstance(node, exp.Query))
    return [node for node in nodes if _is_aggregate(node)]


def _tables(tree: exp.Expr) -> set[str]:
    starts = (column.parts[0].name for column in tree.find_all(exp.Column))
    return {start[1:] for start in starts if start.startswith(_ROW)}


def _conditions(part: exp.Expr) -> list[exp.Expr]:
    """Those of a FILTER clause, and of a CASE that gives nothing otherwise."""
    found = [part.expression.this] if isinstance(part, exp.Filter) else []
    for case in part.find_all(exp.Case, exp.If):
        if isinstance(case, exp.If) and isinstance(case.parent, exp.Case):
            continue
        branches = case.args["ifs"] if isinstance(case, exp.Case) else [case]
        otherwise = case.args.get("default") or case.args.get("false")
        is_searched = isinstance(case, exp.If) or not case.this
        if is_searched and len(branches) == 1 and (otherwise is None or to_sql(otherwise) in ("0", "NULL")):
            return [*found, branches[0].this]
    return found


class Compiler:
    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self.views = Views(layer.views)
        self._expanded: dict[Key, tuple[exp.Expr, int] | Unreadable] = {}
        self._open: list[Key] = []

    def dimension(self, field: Field, seen_from: str | None = None) -> Expression:
        tree = self._expand(field.key)[0].copy()
        if _aggregates(tree):
            raise Unreadable("a dimension that aggregates other rows is not read")
        return self._on_rows(tree, seen_from or field.key[0])

    def metric(self, field: Field) -> Formula:
        tree = exp.paren(self._expand(field.key)[0])
        if any(not window.find_ancestor(exp.Query) for window in tree.find_all(exp.Window)):
            raise Unreadable("a window function has no value apart from a query's own rows")
        nodes = _aggregates(tree)
        if not nodes:
            raise Unreadable("it aggregates nothing")
        parts = [self._on_rows(node.copy(), node.meta["home"], may_move=not node.find(exp.Star)) for node in nodes]
        conditions = [
            self._on_rows(exp.and_(*found), part.frame.table)
            for node, part in zip(nodes, parts, strict=True)
            if (found := _conditions(node))
        ]
        is_whole = len({part.frame.table for part in parts}) == 1
        whole = self._on_rows(tree.copy(), parts[0].frame.table) if is_whole else None
        counts_distinct = tree.find(exp.Distinct) is not None
        for index, node in enumerate(nodes):
            node.replace(exp.column(f"part_{index}"))
        return Formula(tuple(parts), to_sql(tree), whole, tuple(conditions), counts_distinct)

    def link(self, join: Join) -> Link:
        tree, right = self._written_out(join.on, join.left.lower())[0].unnest().copy(), join.right.lower()
        others = _tables(tree) - {right}
        if len(others) != 1 or right not in _tables(tree):
            raise Unreadable("its condition must name two tables, one of them the joined one")
        left, reads = others.pop(), self.views.link(tree)
        ends = zip((left, right), (join.relationship or "many_to_one").split("_to_"), strict=True)
        operands: dict[str, list[str]] = {left: [], right: []}
        for term in tree.flatten() if isinstance(tree, exp.And) else [tree]:
            sides = {tuple(_tables(side)): side for side in (term.left, term.right)} if isinstance(term, exp.EQ) else {}
            if sides.keys() != {(left,), (right,)}:
                operands = {}
                break
            for (table,), side in sides.items():
                operands[table].append(to_sql(side.unnest()))
        single = frozenset(end for end, size in ends if size == "one")
        return Link(left, right, to_sql(tree), reads, single, join.relationship is not None, operands)

    def pairs(self, link: Link, start: str) -> Frame:
        """The pairs of rows that a join makes, seen from one of its ends."""
        (left, left_reads), (right, right_reads) = self._relation(link.left), self._relation(link.right)
        return Frame(start, f"from {left} join {right} on {link.on}", left_reads | right_reads | link.reads)

    def bare(self, table: str) -> Frame:
        relation, reads = self._relation(table)
        return Frame(table, f"from {relation}", reads)

    def rows(self, table: str) -> Frame:
        """Without those that the layer always leaves out."""
        return self._on_rows(exp.true(), table).frame

    def select(self, items: list[str], frame: Frame, rest: str = "") -> str:
        return self.views.standalone(f"select {', '.join(items)}\n{frame.sql}\n{rest}", frame.reads)

    def _relation(self, table: str) -> tuple[str, Reads]:
        step, reads = self.views.step((TABLES, table))
        return f"{step} as {row(table)}", reads

    @cached_property
    def _links_from(self) -> dict[str, list[tuple[str, Link]]]:
        """Only in the directions that repeat no row."""
        links: dict[str, list[tuple[str, Link]]] = {}
        for join in self.layer.joins.values():
            try:
                link = self.link(join)
            except READING_ERRORS:
                continue  # It is listed when the joins are measured.
            for start, end in ((link.left, link.right), (link.right, link.left)):
                if end in link.single:
                    links.setdefault(start, []).append((end, link))
        return links

    def paths_from(self, start: str) -> dict[str, list[tuple[str, Link]]]:
        """The shortest way to each table of which a row of `start` meets one row at most."""
        paths: dict[str, list[tuple[str, Link]]] = {start: []}
        queue = deque([start])
        while queue:
            table = queue.popleft()
            for end, link in self._links_from.get(table, []):
                if end not in paths:
                    paths[end] = [*paths[table], (end, link)]
                    queue.append(end)
        return paths

    def _path(self, start: str, wanted: set[str]) -> list[tuple[str, Link]] | None:
        paths = {start: []} if wanted <= {start} else self.paths_from(start)
        if not wanted <= paths.keys():
            return None
        return list({end: link for table in sorted(wanted) for end, link in paths[table]}.items())

    def _on_rows(self, tree: exp.Expr, home: str, may_move: bool = False) -> Expression:
        """An aggregate that takes nothing from its `home` may move to the table whose columns it takes."""
        needed = _tables(tree)
        starts = [home] if home else []
        if may_move and home not in needed:
            starts += sorted(needed)
        start = next((start for start in starts if self._path(start, needed) is not None), None)
        if start is None:
            raise Unreadable(f"no join leads from a row of {home or 'any table'} to one of each of {sorted(needed)}")
        reads, where = self.views.link(tree), ""
        if start in self.layer.always:
            always = self._written_out(self.layer.always[start], start)[0]
            # A condition on the many side of a join picks no rows of this table.
            if self._path(start, _tables(always)) is not None:
                needed, reads = needed | _tables(always), reads | self.views.link(always)
                where = f" where {to_sql(always)}"
        frame = self.bare(start)
        sql, reads = frame.sql, frame.reads | reads
        for end, link in self._path(start, needed) or []:
            relation, behind = self._relation(end)
            sql, reads = f"{sql} left join {relation} on {link.on}", reads | behind | link.reads
        return Expression(Frame(start, sql + where, reads), to_sql(tree))

    def _expand(self, key: Key) -> tuple[exp.Expr, int]:
        if key in self._open or len(self._open) > MAX_REFERENCE_DEPTH:
            raise Unreadable(f"{key[1]} refers to itself, or through more than {MAX_REFERENCE_DEPTH} other fields")
        if key not in self.layer.fields:
            raise Unreadable(f"it refers to {'.'.join(filter(None, key))}, which is missing or cannot be read")
        if key not in self._expanded:
            self._open.append(key)
            try:
                self._expanded[key] = self._written_out(self.layer.fields[key].sql, key[0])
            except READING_ERRORS as error:
                self._expanded[key] = Unreadable(reason_of(error))
            finally:
                self._open.pop()
        expanded = self._expanded[key]
        if isinstance(expanded, Unreadable):
            raise Unreadable(str(expanded))
        return expanded

    def variant(self, key: Key) -> str:
        """What is done along time to this metric, or to those that it is computed from."""
        variants = {node.meta.get("variant") for node in self._expand(key)[0].walk()}
        return "; ".join(sorted(filter(None, {self.layer.fields[key].variant, *variants})))

    def _written_out(self, sql: str, table: str) -> tuple[exp.Expr, int]:
        """The tree, with every column under its table and every field in place, and the number of its nodes."""

        def name(found: re.Match[str]) -> str:
            owner, part = (found[1] or table).lower(), found[2].lower()
            if part == "sql_table_name":
                return found[0]
            return row(owner) if found[2] == "TABLE" else quoted(f"{_FIELD}{owner}.{part}")

        if "{{" in sql or "{%" in sql:
            raise Unreadable("its SQL is a template that only a query can fill in")
        tree = exp.paren(parse(REFERENCE.sub(name, sql)), copy=False)
        if isinstance(tree.this, exp.Alias | exp.Command | exp.DDL | exp.DML):
            raise Unreadable("its SQL is not an expression")
        for node in _aggregates(tree):
            node.meta["home"] = table
        size = sum(1 for _ in tree.walk())
        for column in list(tree.find_all(exp.Column)):
            if not column.name.startswith(_FIELD):
                self._place(column, table)
                continue
            owner, _, field = column.name[1:].rpartition(".")
            inner, inner_size = self._expand((owner, field))
            if (size := size + inner_size) > MAX_NODES:
                raise Unreadable(f"with its references written out, it passes the limit of {MAX_NODES:,} terms")
            column.replace(inner.copy()).meta["variant"] = self.layer.fields[owner, field].variant
        return tree, size

    def _place(self, column: exp.Column, table: str) -> None:
        first, *rest = column.parts
        if first.name.startswith(_ROW) or column.find_ancestor(exp.Query):
            return
        owner, parts = table, [first, *rest]
        if rest and self.layer.has_table(first.name):
            owner, parts = first.name.lower(), rest
        placed: exp.Expr = exp.Column(this=parts[0].copy(), table=exp.to_identifier(_ROW + owner, quoted=True))
        for part in parts[1:]:
            placed = exp.Dot(this=placed, expression=part.copy())
        column.replace(placed)
