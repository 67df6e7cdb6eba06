"""Turning SQL on a layer's models into one SELECT on the raw warehouse, since the gateway creates nothing."""

import logging
import re
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from benchouse_pipeline.home import PACKAGE
from benchouse_pipeline.layers.neutral import READING_ERRORS, TABLES, Key, Unreadable, quoted, reason_of

MAX_VIEW_DEPTH = 50
_TABLE_REFERENCE = re.compile(r"\$\{\s*([^{}.\s]+)\.SQL_TABLE_NAME\s*\}", re.IGNORECASE)

# It warns on standard error of SQL that is then listed as unreadable anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


@cache
def raw_schemas() -> frozenset[str]:
    return frozenset(path.stem for path in (PACKAGE / "sources" / "schemas").glob("*.sql"))


def parse(sql: str, dialect: str = "duckdb") -> exp.Expr:
    """One statement or expression. So no text of a user's can close a bracket of ours."""
    sql = _TABLE_REFERENCE.sub(lambda found: f"{quoted(TABLES)}.{quoted(found[1])}", sql)
    trees = [tree for tree in sqlglot.parse(sql, dialect) if tree and not isinstance(tree, exp.Semicolon)]
    if len(trees) != 1:
        raise Unreadable("its SQL is empty" if not trees else "its SQL has more than one statement")
    return trees[0]


def to_sql(tree: exp.Expr) -> str:
    return tree.sql("duckdb", comments=False)


def _is_local(table: exp.Table) -> bool:
    """Whether it names a step of a WITH around it. A step sees only earlier ones, unless it is recursive."""
    node: exp.Expr = table
    while parent := node.parent:
        steps = parent.args.get("with_")
        if isinstance(parent, exp.With):
            visible = parent.expressions if parent.recursive else parent.expressions[: node.index]
        else:
            visible = steps.expressions if steps and steps is not node else []
        if any(step.alias.lower() == table.name.lower() for step in visible):
            return True
        node = parent
    return False


@dataclass(frozen=True)
class Reads:
    """What some SQL reads, directly or not."""

    # Each after those that it reads.
    views: tuple[Key, ...] = ()
    # As `schema.table`.
    raw: frozenset[str] = frozenset()

    def __or__(self, other: "Reads") -> "Reads":
        return Reads(tuple(dict.fromkeys(self.views + other.views)), self.raw | other.raw)


class Views:
    def __init__(self, views: dict[Key, str | Unreadable]) -> None:
        self._views = views
        self._by_name = {key[1]: key for key in reversed(views) if key[0] != TABLES}
        self._steps = {key: f"layer_{index}_{re.sub(r'[^a-z0-9]', '_', key[1])}" for index, key in enumerate(views)}
        self._done: dict[Key, tuple[str, Reads] | Unreadable] = {}
        self._open: list[Key] = []

    def step(self, key: Key) -> tuple[str, Reads]:
        """The name under which `standalone` has this view, and all that it reads, itself included."""
        if key not in self._views:
            raise Unreadable(f"there is no table {key[1]!r}")
        if key in self._open or len(self._open) > MAX_VIEW_DEPTH:
            raise Unreadable(f"{key[1]} reads itself, or lies under more than {MAX_VIEW_DEPTH} other models")
        if key not in self._done:
            self._open.append(key)
            try:
                self._done[key] = self._compile(key)
            except READING_ERRORS as error:
                self._done[key] = Unreadable(f"{key[1]}: {reason_of(error)}" if key[0] != TABLES else reason_of(error))
            finally:
                self._open.pop()
        done = self._done[key]
        if isinstance(done, Unreadable):
            raise Unreadable(str(done))
        return self._steps[key], done[1] | Reads((key,))

    def _compile(self, key: Key) -> tuple[str, Reads]:
        source = self._views[key]
        if isinstance(source, Unreadable):
            raise source
        tree = parse(source)
        if not isinstance(tree, exp.Query):
            raise Unreadable("its SQL is not a SELECT")
        reads = self.link(tree)
        return to_sql(tree), reads

    def link(self, tree: exp.Expr) -> Reads:
        """Points the tables in `tree` at the steps of `standalone`. Any database is taken for the warehouse."""
        reads = Reads()
        for table in list(tree.find_all(exp.Table)):
            schema, name = table.db.lower(), table.name.lower()
            if not isinstance(table.this, exp.Identifier) or (not schema and _is_local(table)):
                continue
            table.set("catalog", None)
            key: Key | None = (schema, name)
            # A view may be named under any schema of the user's own, as dbt's target decides.
            if key not in self._views and schema != TABLES:
                key = None if schema in raw_schemas() else self._by_name.get(name)
            if key is None:
                reads |= Reads(raw=frozenset([f"{schema}.{name}"]))
                continue
            step, behind = self.step(key)
            if not table.alias:
                table.set("alias", exp.TableAlias(this=exp.to_identifier(name, quoted=True)))
            table.set("db", None)
            table.set("this", exp.to_identifier(step))
            reads |= behind
        return reads

    def standalone(self, select: str, reads: Reads) -> str:
        steps = [
            f"{self._steps[key]} as (\n{done[0]}\n)"
            for key in reads.views
            if isinstance(done := self._done[key], tuple)
        ]
        return "with " + ",\n".join(steps) + f"\n{select}" if steps else select

    def inline(self, sql: str) -> str:
        """Any SELECT on the layer's views, as one on the raw tables."""
        tree = parse(sql)
        if not isinstance(tree, exp.Query):
            raise Unreadable("its SQL is not a SELECT")
        reads = self.link(tree)
        select = to_sql(tree)
        if not reads.views or not tree.args.get("with_"):
            return self.standalone(select, reads)
        # An outer SELECT could lose the order of the rows, so the two lists of steps become one.
        keyword, steps = re.match("(WITH(?: RECURSIVE)?) (.*)", select, re.DOTALL).groups()  # type: ignore[union-attr]
        return keyword.lower() + self.standalone(f", {steps}", reads).removeprefix("with")
