"""For each rule, the rows on which it makes a difference, found by running the reference layer without it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import duckdb

from benchouse_pipeline.bank.project import literal
from benchouse_pipeline.layers.compiler import Expression, row
from benchouse_pipeline.layers.measuring import Measured
from benchouse_pipeline.layers.neutral import quoted
from benchouse_pipeline.layers.probes import holds, labels_of, tally_of
from benchouse_pipeline.layers.reference import Reference

WITNESSES = 24
CONTROLS = 200
# How far a metric must move on one anchor for that to be no matter of rounding.
MOVED = 0.01
# An anchor, with a reading on it. A witness also has the reading without the rule.
Control = tuple[str, float]
Witness = tuple[str, float, float]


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


def _some(columns: str, condition: str, count: int) -> str:
    """The same rows every time, and much the same for every reading."""
    return f"coalesce(arg_min(({columns}), hash(anchor), {count}) filter (where {condition}), [])"


@dataclass
class Witnesses:
    """Runs only the reference layer's own SQL, and so needs no gateway. Every result is remembered."""

    reference: Reference
    draw: int
    _database: duckdb.DuckDBPyConnection | None = None

    def close(self) -> None:
        if self._database:
            self._database.close()

    def totals(self, table: str, without: str = "") -> list[float]:
        """Each of the table's readings over all its rows, with every rule or `without` one."""

        def compute() -> list[object]:
            readings = reference_readings(self.reference, table)
            items = [tally_of(each.expression.sql) if each.kind == "labels" else each.sql for each in readings]
            return list(self._run(self._select(table, items, {without}))[0])

        return [total or 0 for total in self.reference.remembered(f"totals-{self.draw}-{table}-{without}", compute)]

    def of_rule(self, table: str, rule: str) -> list[list[Witness]]:
        """For each reading: some anchors on which the rule moves it."""
        name = f"witnesses-{self.draw}-{table}-{rule}"
        found: list[list[Witness]] = self.reference.remembered(name, lambda: self._of_rule(table, rule))
        return found

    def controls(self, table: str) -> list[list[Control]]:
        """For each reading: some anchors on which all the rules together change nothing."""
        name = f"controls-{self.draw}-{table}"
        found: list[list[Control]] = self.reference.remembered(name, lambda: self._controls(table))
        return found

    def _of_rule(self, table: str, rule: str) -> list[object]:
        readings, shown_by = reference_readings(self.reference, table), self.reference.manifest.tables[table].shown_by
        fields, items = self.reference.compiled.fields, []
        for index, reading in enumerate(readings):
            careful, naive = f"coalesce(c.r{index}, 0)", f"coalesce(n.r{index}, 0)"
            gap = f"{MOVED} * greatest(abs({careful}), abs({naive}))" if reading.kind == "figure" else "0"
            # Rows that only the rule keeps are in the raw table too, so having them shows little.
            can_show = "n.anchor is not null"
            if rule in shown_by:
                can_show = str(reading.kind != "takes" and fields[reading.owner].name in shown_by[rule])
            moved = f"{can_show} and abs({careful} - {naive}) > {gap}"
            items.append(_some(f"anchor, {careful}, {naive}", moved, WITNESSES))
        return self._beside_careful(table, items, {rule})

    def _controls(self, table: str) -> list[object]:
        items = []
        for index in range(len(reference_readings(self.reference, table))):
            value, same = f"c.r{index}", f"abs(c.r{index} - n.r{index}) <= 1e-9"
            counts = {f"{value} <> 0": CONTROLS, f"{value} = 0": WITNESSES}
            items.append(" || ".join(_some(f"anchor, {value}", f"{same} and {c}", n) for c, n in counts.items()))
        return self._beside_careful(table, items, set(self.reference.manifest.rules))

    def _beside_careful(self, table: str, items: list[str], ignoring: set[str]) -> list[object]:
        """Aggregates over the readings by anchor: `c` has them with every rule, and `n` without some."""
        careful = quoted(f"careful {table}")
        self._run(f"create temporary table if not exists {careful} as {self._by_anchor(table, set())}")
        rows = f"{careful} as c full join ({self._by_anchor(table, ignoring)}) as n using (anchor)"
        return list(self._run(f"select {', '.join(items)} from {rows}")[0])

    def _by_anchor(self, name: str, ignoring: set[str]) -> str:
        table = self.reference.manifest.tables[name]
        items = [f"{each.sql} as r{i}" for i, each in enumerate(reference_readings(self.reference, name))]
        anchor = f"{quoted(table.anchor or table.key)}::varchar as anchor"
        return self._select(name, [anchor, *items], ignoring) + " group by 1"

    def _select(self, name: str, items: list[str], ignoring: set[str]) -> str:
        model = self.reference.manifest.tables[name].model
        select = f"select {', '.join(items)} from {quoted(model)} as {row(name)}"
        return self.reference.manifest.project.standalone(model, select, {}, ignoring)

    def _run(self, sql: str) -> list[tuple[object, ...]]:
        if self._database is None:
            path = literal(str((self.reference.warehouse, self.reference.twin)[self.draw]))
            self._database = duckdb.connect(config={"temp_directory": ""})
            self._database.execute(f"set TimeZone = 'UTC'; attach {path} as warehouse (read_only); use warehouse")
        return self._database.execute(sql).fetchall()
