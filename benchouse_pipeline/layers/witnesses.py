"""For each rule, the rows on which it makes a difference, found by running the reference layer without it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import duckdb

from benchouse_pipeline.bank.project import literal
from benchouse_pipeline.layers.compiler import Expression, row
from benchouse_pipeline.layers.measuring import Measured
from benchouse_pipeline.layers.neutral import quoted
from benchouse_pipeline.layers.probes import holds, labels_of, tally_of
from benchouse_pipeline.layers.reference import Reference
from benchouse_pipeline.storage import Record

WITNESSES = 24
CONTROLS = 200
# How far a metric must move on one anchor for that to be no matter of rounding.
MOVED = 0.01


@dataclass(frozen=True)
class Reading:
    """A number that a definition gives for each anchor. 0 stands for false, NULL and no rows."""

    # The definition's id, or "" for the table itself.
    owner: str
    # Whether it takes any of the anchor's rows, which values it gives them, or its figure.
    kind: Literal["takes", "labels", "figure"]
    expression: Expression

    @property
    def sql(self) -> str:
        inner = self.expression.sql
        value = {"takes": f"bool_or({holds(inner)})", "labels": labels_of(inner), "figure": inner}[self.kind]
        return f"coalesce(try_cast({value} as double), 0)"


def readings_of(measured: Measured, table: str, flags: Iterable[str] = ()) -> list[Reading]:
    """Those of everything that lies on one table. Each of the `flags` also takes rows, as does its opposite."""
    readings = [Reading("", "takes", Expression(measured.compiler.rows(table), "true"))]
    readings += [Reading(name, "labels", each) for name, each in (*measured.dimensions.items(), *measured.joined)]
    for name in flags:
        flag = measured.dimensions[name]
        readings += [
            Reading(name, "takes", Expression(flag.frame, sql)) for sql in (flag.sql, f"not {holds(flag.sql)}")
        ]
    for name, formula in measured.metrics.items():
        readings += [Reading(name, "takes", condition) for condition in formula.conditions]
        readings += [Reading(name, "figure", each) for each in ([formula.whole] if formula.whole else formula.parts)]
    return [reading for reading in readings if reading.expression.frame.table == table]


def reference_readings(reference: Reference, table: str) -> list[Reading]:
    """Without the parts of metrics that span tables, since each part is a metric too."""
    metrics, once = reference.compiled.metrics, {}
    for reading in readings_of(reference.compiled, table):
        if reading.owner not in metrics or metrics[reading.owner].whole:
            once[reading.sql] = reading
    return list(once.values())


class Difference(Record):
    """What one rule does to one reading."""

    # Some anchors on which it moves, each with the reading with the rule and without it.
    witnesses: list[tuple[str, float, float]]
    # Over the whole table, with the rule and without it.
    careful_total: float
    naive_total: float

    @property
    def is_moved(self) -> bool:
        return not math.isclose(self.careful_total, self.naive_total, rel_tol=1e-12)


@dataclass
class Witnesses:
    """Runs only the reference layer's own SQL, and so needs no gateway. Every result is remembered."""

    reference: Reference
    draw: int
    _database: duckdb.DuckDBPyConnection | None = None
    _built: set[str] = field(default_factory=set)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def differences(self, table: str, rule: str) -> list[Difference]:
        """One for each of the table's readings."""
        found = self.reference.remembered(f"rule-{self.draw}-{table}-{rule}", lambda: self._differences(table, rule))
        return [Difference.model_validate(each) for each in found]

    def controls(self, table: str) -> list[list[tuple[str, float]]]:
        """For each reading: some anchors on which all the rules together change nothing, with its value there."""
        found = self.reference.remembered(f"controls-{self.draw}-{table}", lambda: self._controls(table))
        return [[(anchor, value) for anchor, value in each] for each in found]

    def _differences(self, table: str, rule: str) -> list[dict[str, object]]:
        readings, shown_by = reference_readings(self.reference, table), self.reference.manifest.tables[table].shown_by
        fields, items = self.reference.compiled.fields, []
        for index, reading in enumerate(readings):
            careful, naive = f"coalesce(c.r{index}, 0)", f"coalesce(n.r{index}, 0)"
            gap = f"{MOVED} * greatest(abs({careful}), abs({naive}))" if reading.kind == "figure" else "0"
            # Rows that only the rule keeps are in the raw table too, so having them shows little.
            can_show = "n.anchor is not null"
            if rule in shown_by:
                can_show = str(reading.kind != "takes" and fields[reading.owner].name in shown_by[rule])
            moved = f"anchor is not null and {can_show} and abs({careful} - {naive}) > {gap}"
            witnesses = f"arg_min((anchor, {careful}, {naive}), hash(anchor), {WITNESSES}) filter (where {moved})"
            totals = (f"coalesce(max({side}.r{index}) filter (where {side}.is_total), 0)" for side in "cn")
            items += [f"coalesce({witnesses}, [])", *totals]
        naive_rows = self._select(table, {rule})
        rows = f"{self._careful(table)} as c full join ({naive_rows}) as n using (anchor)"
        [found] = self._run(f"select {', '.join(items)} from {rows}")
        return [dict(zip(Difference.model_fields, found[i : i + 3], strict=True)) for i in range(0, len(found), 3)]

    def _controls(self, table: str) -> list[object]:
        def some(index: int, condition: str, count: int) -> str:
            same = f"abs(c.r{index} - n.r{index}) <= 1e-9 and c.r{index} {condition}"
            return f"coalesce(arg_min((anchor, c.r{index}), hash(anchor), {count}) filter (where {same}), [])"

        indexes = range(len(reference_readings(self.reference, table)))
        items = [f"{some(index, '<> 0', CONTROLS)} || {some(index, '= 0', WITNESSES)}" for index in indexes]
        naive_rows = self._select(table, set(self.reference.manifest.rules))
        return list(
            self._run(
                f"select {', '.join(items)} from {self._careful(table)} as c join ({naive_rows}) as n using (anchor)"
            )[0]
        )

    def _select(self, name: str, ignoring: set[str]) -> str:
        """Every reading for each anchor, and one more row for the whole table."""
        table = self.reference.manifest.tables[name]
        anchor, items = f"{quoted(table.anchor or table.key)}::varchar", []
        for index, reading in enumerate(reference_readings(self.reference, name)):
            total = f"{tally_of(reading.expression.sql)}::double" if reading.kind == "labels" else reading.sql
            items.append(f"if(grouping({anchor}) = 1, {total}, {reading.sql}) as r{index}")
        select = (
            f"select {anchor} as anchor, grouping({anchor}) = 1 as is_total, {', '.join(items)}"
            f" from {quoted(table.model)} as {row(name)} group by rollup ({anchor})"
        )
        return self.reference.manifest.project.standalone(table.model, select, {}, ignoring)

    def _careful(self, table: str) -> str:
        name = quoted(f"careful {table}")
        if table not in self._built:
            self._run(f"create temporary table {name} as {self._select(table, set())}")
            self._built.add(table)
        return name

    def _run(self, sql: str) -> list[tuple[object, ...]]:
        if self._database is None:
            path = literal(str((self.reference.warehouse, self.reference.twin)[self.draw]))
            self._database = duckdb.connect(config={"temp_directory": ""})
            self._database.execute(f"set TimeZone = 'UTC'; attach {path} as warehouse (read_only); use warehouse")
        return self._database.execute(sql).fetchall()
