"""Which of a layer's metrics, dimensions and joins mean the same as which of the reference's."""

from dataclasses import dataclass
from typing import Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.layers.anchors import Anchors
from benchouse_pipeline.layers.compiler import Formula, Frame
from benchouse_pipeline.layers.measuring import Measured, Measurement, measure
from benchouse_pipeline.layers.probes import Prober
from benchouse_pipeline.layers.reference import Reference, reference_layer
from benchouse_pipeline.layers.rules import Totals
from benchouse_pipeline.layers.units import is_number, scale_between

# Whole numbers below this can agree in both draws by chance, as can a figure that the twin does not change.
SMALL_COUNT = 1000

# Reference definitions that one of the layer's equals, each with how badly it fits otherwise.
Candidates = list[tuple[str, Any]]


def reference_results(reference: Reference, prober: Prober) -> dict[str, Measurement]:
    def compute() -> dict[str, Any]:
        measured = measure(reference_layer(reference.manifest), prober)
        for name, reason in measured.layer.unreadable.items():
            raise CheckFailed(f"the reference layer's {name} does not run: {reason}")
        return {name: result.model_dump() for name, result in measured.results.items()}

    return {name: Measurement.model_validate(each) for name, each in reference.remembered("results", compute).items()}


def _raw_tables(formula: Formula) -> set[str]:
    return {table for part in formula.parts for table in part.frame.reads.raw}


@dataclass
class Matcher:
    anchors: Anchors
    right: dict[str, Measurement]

    @property
    def measured(self) -> Measured:
        return self.anchors.measured

    def candidates(self) -> dict[str, Candidates]:
        """For each of the layer's definitions that runs. One that cannot be compared becomes unreadable."""
        measured, own = self.measured, self.anchors.reference.compiled
        found = {name: self._metrics(name) for name in measured.metrics}
        # The same values as often in both draws, as a copy of a reference table has, need no look at the rows.
        for theirs, ours in ((measured.dimensions, own.dimensions), (measured.joins, own.joins)):
            for name in theirs:
                result = measured.results[name]
                found[name] = [(other, 0) for other in ours if self.right[other] == result]
        spare = [name for name, each in found.items() if not each and not measured.results[name].is_empty]
        joins, dimensions = ([name for name in spare if name in kind] for kind in (measured.joins, measured.dimensions))
        measured.follow_joins(dimensions)
        frames: dict[Frame, dict[str, str]] = {}
        for name, dimension in [*((name, measured.dimensions[name]) for name in dimensions), *measured.joined]:
            frames.setdefault(dimension.frame, {})[name] = dimension.sql
        ends = [end for name in joins for end in (measured.joins[name].left, measured.joins[name].right)]
        each = self.anchors.prober.each
        each(self.anchors.alignments, dict.fromkeys([*(frame.table for frame in frames), *ends]))
        for pairs in each(lambda frame: self._compare_dimensions(frame, frames[frame]), frames):
            for name, candidate in pairs:
                found[name].append(candidate)
        each(lambda name: self._compare_join(name, found), joins)
        return found

    def _compare_dimensions(self, frame: Frame, dimensions: dict[str, str]) -> list[tuple[str, tuple[str, Any]]]:
        found: list[tuple[str, tuple[str, Any]]] = []
        with self.measured.layer.reading(f"table:{frame.table}"):
            for alignment in self.anchors.alignments(frame.table):
                for name, other in self.anchors.same_dimensions(frame, dimensions, alignment):
                    is_joined = self.measured.dimensions[name].frame != frame
                    is_atom = self.anchors.reference.atom_ids[other] is not None
                    found.append((name, (other, (is_joined, not is_atom, alignment.distance))))
        return found

    def _compare_join(self, name: str, found: dict[str, Candidates]) -> None:
        with self.measured.layer.reading(name):
            found[name] += self.anchors.same_joins(name)

    def _metrics(self, name: str) -> Candidates:
        reference, values = self.anchors.reference, self.measured.results[name].values
        formula, found = self.measured.metrics[name], []
        if self.measured.compiler.variant(self.measured.fields[name].key):
            return []
        is_small = all(not is_number(value) or (abs(value) < SMALL_COUNT and value % 1 == 0) for value in values)
        is_weak, rows = is_small or values[0] == values[1], self.measured.results[name].rows
        for other, right in reference.compiled.metrics.items():
            unit = reference.manifest.metrics[reference.compiled.fields[other].name].unit
            if scale_between(values, self.right[other].values, unit) is None:
                continue
            is_foreign = _raw_tables(formula).isdisjoint(reference.table_of(other).recorded_in)
            if not (is_weak and _raw_tables(formula).isdisjoint(_raw_tables(right))):
                # New and buying customers, for one, are as many over all time.
                is_unlike = formula.counts_distinct != right.counts_distinct
                found.append((other, (is_unlike, is_foreign, abs(rows - self.right[other].rows))))
        return found

    def totals(self, matches: dict[str, str]) -> Totals:
        """The definitions that are right as a whole. A metric that spans tables vouches for its parts."""
        manifest, own = self.anchors.reference.manifest, self.anchors.reference.compiled
        totals: Totals = {}
        for name, other in matches.items():
            result = self.measured.results[name]
            if other in own.metrics:
                unit = manifest.metrics[own.fields[other].name].unit
                totals[other] = (name, scale_between(result.values, self.right[other].values, unit) or 1)
            elif other in own.dimensions and result == self.right[other]:
                totals[other] = (name, 1)
        for other, (name, _) in list(totals.items()):
            spans_tables = other in own.metrics and not own.metrics[other].whole
            for part in manifest.metrics[own.fields[other].name].inputs if spans_tables else []:
                totals.setdefault(own.layer.fields[manifest.homes[part], part].id, (name, 1))
        return totals


def assign(candidates: dict[str, Candidates]) -> dict[str, str]:
    """Each definition stands for the one reference definition that it fits best, and among equals for a free one."""
    matches: dict[str, str] = {}
    taken: set[str] = set()
    for name, found in sorted(candidates.items(), key=lambda item: len(item[1])):
        if found:
            matches[name] = min(found, key=lambda each: (each[1], each[0] in taken))[0]
            taken.add(matches[name])
    return matches
