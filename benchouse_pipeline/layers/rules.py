"""Which of a season's rules a layer applies.

A rule has no value of its own. A layer applies it if one of its definitions is right where missing the rule would
make it wrong: in total, or on the rows that the trap touches.
"""

from contextlib import closing
from dataclasses import dataclass, field

from benchouse_pipeline.layers.anchors import Alignment, Anchors, among
from benchouse_pipeline.layers.compiler import Frame
from benchouse_pipeline.layers.manifest import Unit
from benchouse_pipeline.layers.neutral import Unreadable
from benchouse_pipeline.layers.probes import DRAWS
from benchouse_pipeline.layers.units import SCALES, is_same
from benchouse_pipeline.layers.witnesses import MOVED, Reading, Witnesses, readings_of, reference_readings

# The rules that a layer misses disturb some witnesses of those that it applies, so this share is enough.
RIGHT_SHARE = 0.25
# By anchor.
Column = dict[str, float]
# By reference metric: the definition that equals it, and that one's value on the warehouse.
Totals = dict[str, tuple[str, float]]


@dataclass(frozen=True)
class Trial:
    """What a definition must give to show a rule in the way that one reference reading does."""

    is_exact: bool
    scales: tuple[float, ...]
    witnesses: list[tuple[str, float, float]]
    controls: list[tuple[str, float]]

    def _equal(self, value: float, right: float) -> bool:
        return abs(value - right) <= (0 if self.is_exact else MOVED / 4 * abs(right))

    def is_passed_by(self, column: Column) -> bool:
        # A small twin can lack the few rows that a trap touches.
        if not self.witnesses:
            return True
        for scale in self.scales:
            if not all(self._equal(column.get(anchor, 0), right * scale) for anchor, right in self.controls):
                continue
            seen = [(column.get(anchor, 0), careful, naive) for anchor, careful, naive in self.witnesses]
            right = [careful for value, careful, _ in seen if self._equal(value, careful * scale)]
            # Cents left as they are look right as cents, and are just what the trap gives as dollars.
            is_naive = any(self._equal(value, naive * other) for value, _, naive in seen for other in self.scales)
            gives_something = any(right) or any(value for _, value in self.controls)
            if not is_naive and gives_something and len(right) >= RIGHT_SHARE * len(seen):
                return True
        return False


@dataclass
class Applied:
    # For each rule, one definition that applies it.
    shown_by: dict[str, str] = field(default_factory=dict)
    # The named filters and flags that are a rule, and so are nothing extra.
    flags: set[str] = field(default_factory=set)


@dataclass
class _Search:
    anchors: Anchors
    witnesses: list[Witnesses]
    spare_flags: set[str]
    found: Applied

    def unit(self, reading: Reading) -> Unit:
        reference = self.anchors.reference
        if reading.kind != "figure":
            return "count"
        return reference.manifest.metrics[reference.compiled.fields[reading.owner].name].unit

    def rules_behind(self, table: str) -> list[str]:
        manifest = self.anchors.reference.manifest
        behind = manifest.project.rules_behind[manifest.tables[table].model]
        return [rule for rule in manifest.rules if rule in behind]

    def open_rules(self, table: str) -> list[str]:
        return [rule for rule in self.rules_behind(table) if rule not in self.found.shown_by]

    def places(self, table: str, rule: str) -> list[int]:
        """Which of a reference table's readings the rule moves."""
        return [i for i, each in enumerate(self.witnesses[0].differences(table, rule)) if each.witnesses]

    def by_totals(self, table: str, totals: Totals) -> None:
        readings = reference_readings(self.anchors.reference, table)
        matched = [(i, each) for i, each in enumerate(readings) if each.kind == "figure" and each.owner in totals]
        for rule in self.open_rules(table) if matched else []:
            differences = self.witnesses[0].differences(table, rule)
            for index, reading in matched:
                (name, value), unit = totals[reading.owner], self.unit(reading)
                if not any(is_same(value, differences[index].naive_total, unit, scale) for scale in SCALES[unit]):
                    self.found.shown_by.setdefault(rule, name)

    def _tests(self, draw: int, table: str, rule: str) -> list[Trial]:
        readings, witnesses = reference_readings(self.anchors.reference, table), self.witnesses[draw]
        found = zip(readings, witnesses.differences(table, rule), witnesses.controls(table), strict=True)
        return [
            Trial(self.unit(reading) == "count", SCALES[self.unit(reading)], difference.witnesses, controls)
            for reading, difference, controls in found
        ]

    def _columns(self, draw: int, anchor: str, readings: list[Reading], tests: list[Trial]) -> dict[Reading, Column]:
        """The layer's readings on the anchors that the tests name."""
        wanted = sorted({each[0] for test in tests for each in (*test.witnesses, *test.controls)})
        frames: dict[Frame, list[Reading]] = {}
        for reading in readings:
            frames.setdefault(reading.expression.frame, []).append(reading)
        columns, measured = {}, self.anchors.measured
        for frame, group in frames.items():
            items = [f"({anchor})::varchar", *(reading.sql for reading in group)]
            sql = measured.compiler.select(items, frame, f"group by 1 having {among(anchor, wanted)}")
            try:
                rows = self.anchors.prober.rows(draw, sql)
            except Unreadable as error:
                measured.layer.unreadable[f"table:{frame.table}"] = f"its rules cannot be tested: {error}"
                continue
            for index, reading in enumerate(group, 1):
                columns[reading] = {row[0]: float(row[index]) for row in rows}
        return columns

    def by_rows(self, table: str, alignment: Alignment) -> None:
        """Every definition is tried on the open rules, and a flag that matched no dimension on all of them."""
        measured = self.anchors.measured
        readings = readings_of(measured, table, [n for n in measured.dimensions if measured.results[n].is_boolean])
        flags = [each for each in readings if each.kind == "takes" and each.owner in self.spare_flags]
        # For each rule: the pairs of a reference reading's place and one of the layer's that have passed so far.
        passing: dict[str, list[tuple[int, Reading]]] = {}
        for rule in self.rules_behind(alignment.table):
            if tried := flags if rule in self.found.shown_by else readings:
                passing[rule] = [(place, each) for place in self.places(alignment.table, rule) for each in tried]
        for draw in DRAWS:
            passing = {rule: pairs for rule, pairs in passing.items() if pairs}
            tests = {rule: self._tests(draw, alignment.table, rule) for rule in passing}
            needed = [tests[rule][place] for rule, pairs in passing.items() for place in {i for i, _ in pairs}]
            left = list(dict.fromkeys(reading for pairs in passing.values() for _, reading in pairs))
            columns = self._columns(draw, alignment.anchor, left, needed)
            for rule, pairs in passing.items():
                passing[rule] = [(i, r) for i, r in pairs if r in columns and tests[rule][i].is_passed_by(columns[r])]
        for rule, pairs in passing.items():
            for _, reading in pairs:
                self.found.shown_by.setdefault(rule, reading.owner or f"table:{table}")
                if reading in flags:
                    self.found.flags.add(reading.owner)

    def in_table(self, name: str, totals: Totals) -> None:
        self.by_totals(name, totals)
        measured, recorded_in = self.anchors.measured, self.anchors.reference.manifest.tables[name].recorded_in
        flagged = {measured.dimensions[flag].frame.table for flag in self.spare_flags}
        for table in measured.tables:
            if measured.compiler.bare(table).reads.raw.isdisjoint(recorded_in):
                continue
            if table in flagged or any(self.places(name, rule) for rule in self.open_rules(name)):
                for alignment in self.anchors.alignments(table):
                    if alignment.table == name:
                        self.by_rows(table, alignment)


def applied_rules(anchors: Anchors, totals: Totals, spare_flags: set[str]) -> Applied:
    """`spare_flags` are the layer's true-or-false dimensions that equal none of the reference's."""
    with closing(Witnesses(anchors.reference, 0)) as first, closing(Witnesses(anchors.reference, 1)) as second:
        search = _Search(anchors, [first, second], spare_flags, Applied())
        for name in anchors.reference.manifest.tables:
            search.in_table(name, totals)
    return search.found
