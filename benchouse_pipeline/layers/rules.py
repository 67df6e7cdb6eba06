"""Which of a season's rules a layer applies.

A rule has no value of its own. A layer applies it if one of its definitions is right where missing the rule would
make it wrong: as a whole, or on the rows that the trap touches.
"""

from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from benchouse_pipeline.layers.anchors import Alignment, Anchors, among
from benchouse_pipeline.layers.compiler import Frame
from benchouse_pipeline.layers.manifest import Metric, Unit
from benchouse_pipeline.layers.neutral import Unreadable
from benchouse_pipeline.layers.probes import DRAWS
from benchouse_pipeline.layers.trials import Column, Trial
from benchouse_pipeline.layers.units import SCALES, is_same, scale_between
from benchouse_pipeline.layers.witnesses import Reading, Witnesses, readings_of, reference_readings

# By reference definition: one of the layer's that equals it as a whole, and at which scale.
Totals = dict[str, tuple[str, float]]


@dataclass
class Applied:
    # For each rule, one definition that applies it.
    shown_by: dict[str, str] = field(default_factory=dict)
    # The named filters and flags that are a rule, and so are nothing extra.
    flags: set[str] = field(default_factory=set)


class _Search:
    """For the rules behind one reference table. A `place` is the position of one of that table's readings."""

    def __init__(
        self, name: str, anchors: Anchors, witnesses: list[Witnesses], matches: dict[str, str], found: Applied
    ) -> None:
        self.name, self.anchors, self.witnesses, self.matches, self.found = name, anchors, witnesses, matches, found
        self.reference, self.measured = anchors.reference, anchors.measured
        manifest = self.reference.manifest
        self.table = manifest.tables[name]
        self.readings = reference_readings(self.reference, name)
        self.rules = [rule for rule in manifest.rules if rule in manifest.project.rules_behind[self.table.model]]

    @property
    def open_rules(self) -> list[str]:
        return [rule for rule in self.rules if rule not in self.found.shown_by]

    def run(self, totals: Totals) -> None:
        for place, reading in enumerate(self.readings):
            if reading.kind != "takes" and reading.owner in totals:
                self._credit(place, *totals[reading.owner], but=[])
        measured, right = self.measured, {name for name, _ in totals.values()}
        tables = [
            each for each in measured.tables if measured.compiler.bare(each).reads.raw & {*self.table.recorded_in}
        ]
        self._by_near_misses({r.owner for table in tables for r in readings_of(measured, table)} - right - {""})
        for table in tables:
            flags = [name for name, each in measured.dimensions.items() if each.frame.table == table]
            flags = [name for name in flags if measured.results[name].is_boolean]
            if set(flags) - self.matches.keys() or any(map(self._places, self.open_rules)):
                for alignment in self.anchors.alignments(table):
                    if alignment.table == self.name:
                        self._by_rows(table, alignment, flags)

    def _metric(self, reading: Reading) -> Metric | None:
        is_figure = reading.kind == "figure"
        return self.table.metrics.get(self.reference.compiled.fields[reading.owner].name) if is_figure else None

    def _unit(self, place: int) -> Unit:
        metric = self._metric(self.readings[place])
        return metric.unit if metric else "count"

    def _credit(self, place: int, name: str, scale: float, but: list[str]) -> None:
        """A definition equals a reading as a whole, `but` for some rule. So it applies the others that move it."""
        unit, totals = self._unit(place), partial(self.witnesses[0].totals, self.name)
        for rule in self.open_rules:
            is_idle = any(is_same(totals()[place] * scale, totals(rule)[place], unit, each) for each in SCALES[unit])
            if rule not in but and not is_idle:
                self.found.shown_by[rule] = name

    def _by_near_misses(self, names: set[str]) -> None:
        """A wrong definition can be just what missing one rule gives."""
        if not names or not self.open_rules:
            return
        totals = {rule: self.witnesses[0].totals(self.name, rule) for rule in ("", *self.rules)}
        for place in (place for place, reading in enumerate(self.readings) if reading.kind != "takes"):
            unit = self._unit(place)
            alike = self.measured.metrics if self.readings[place].kind == "figure" else self.measured.dimensions
            naive = {
                r: each[place] for r, each in totals.items() if not is_same(each[place], totals[""][place], unit, 1)
            }
            for name in sorted(names & alike.keys()):
                values = self.measured.results[name].totals
                missed = [rule for rule, total in naive.items() if total and scale_between(values[:1], [total], unit)]
                for rule in missed:
                    both = [each.totals(self.name, rule)[place] for each in self.witnesses]
                    if scale := scale_between(values, both, unit):
                        self._credit(place, name, scale, but=missed)

    def _places(self, rule: str, *, with_dropped: bool = True) -> list[int]:
        """The readings that the rule moves on some rows. Without `with_dropped`, only by changing their values."""
        places = []
        for place, witnesses in enumerate(self.witnesses[0].of_rule(self.name, rule)):
            reading = self.readings[place]
            metric = self._metric(reading)
            # On one anchor, a count of different values or a rate is 1 whatever it is of.
            is_blind = metric is not None and metric.agg in (None, "count_distinct")
            is_dropping = reading.kind != "labels" and not all(careful for _, careful, _ in witnesses)
            if witnesses and not is_blind and (with_dropped or not is_dropping):
                places.append(place)
        return places

    def _is_part(self, table: str, alignment: Alignment) -> bool:
        """Whether it is more like a table that joins this one. Parcels lack the orders that never ship, by no rule."""
        tables, others = self.reference.manifest.tables, self.anchors.alignments(table)
        return any(self.name in tables[each.table].joins and each.distance < alignment.distance for each in others)

    def _trials(self, draw: int, rule: str) -> list[Trial]:
        witnesses, controls = self.witnesses[draw].of_rule(self.name, rule), self.witnesses[draw].controls(self.name)
        units = list(map(self._unit, range(len(self.readings))))
        return [
            Trial(reading.kind == "labels", units[i] == "count", SCALES[units[i]], witnesses[i], controls[i])
            for i, reading in enumerate(self.readings)
        ]

    def _columns(self, draw: int, anchor: str, readings: list[Reading], trials: list[Trial]) -> dict[Reading, Column]:
        """The layer's readings on the anchors that the trials name."""
        wanted = sorted({each for trial in trials for each in trial.anchors})
        frames: dict[Frame, list[Reading]] = {}
        for reading in readings:
            frames.setdefault(reading.expression.frame, []).append(reading)
        columns = {}
        for frame, group in frames.items():
            items = [f"({anchor})::varchar", *(reading.sql for reading in group)]
            sql = self.measured.compiler.select(items, frame, f"group by 1 having {among(anchor, wanted)}")
            try:
                rows = self.anchors.prober.rows(draw, sql)
            except Unreadable as error:
                self.measured.layer.unreadable[f"table:{frame.table}"] = f"its rules cannot be tested: {error}"
                continue
            for index, reading in enumerate(group, 1):
                columns[reading] = {row[0]: float(row[index]) for row in rows}
        return columns

    def _by_rows(self, table: str, alignment: Alignment, flags: list[str]) -> None:
        """Every definition is tried on the open rules, and a flag that matched no dimension on all of them."""
        # A payment's date is no order's date, although the two are equal.
        elsewhere = {name for name, other in self.matches.items() if self.reference.table_of(other) is not self.table}
        readings = [each for each in readings_of(self.measured, table, flags) if each.owner not in elsewhere]
        spare = [each for each in readings if each.kind == "takes" and each.owner in set(flags) - self.matches.keys()]
        # For each rule: the pairs of a place and a reading of the layer's that have passed so far.
        passing: dict[str, list[tuple[int, Reading]]] = {}
        for rule in self.rules:
            if tried := spare if rule in self.found.shown_by else readings:
                places = self._places(rule, with_dropped=not self._is_part(table, alignment))
                passing[rule] = [(place, each) for place in places for each in tried]
        for draw in DRAWS:
            passing = {rule: pairs for rule, pairs in passing.items() if pairs}
            trials = {rule: self._trials(draw, rule) for rule in passing}
            needed = [trials[rule][place] for rule, pairs in passing.items() for place in {i for i, _ in pairs}]
            left = list(dict.fromkeys(reading for pairs in passing.values() for _, reading in pairs))
            columns = self._columns(draw, alignment.anchor, left, needed)
            for rule, pairs in passing.items():
                passing[rule] = [
                    (i, r) for i, r in pairs if r in columns and trials[rule][i].is_passed_by(r, columns[r])
                ]
        for rule, pairs in passing.items():
            for _, reading in pairs:
                self.found.shown_by.setdefault(rule, reading.owner or f"table:{table}")
                if reading in spare:
                    self.found.flags.add(reading.owner)


def applied_rules(anchors: Anchors, matches: dict[str, str], totals: Totals) -> Applied:
    """`matches` has the reference definition that each of the layer's stands for."""
    found = Applied()
    with closing(Witnesses(anchors.reference, 0)) as first, closing(Witnesses(anchors.reference, 1)) as second:
        for name in anchors.reference.manifest.tables:
            _Search(name, anchors, [first, second], matches, found).run(totals)
    return found
