"""What an episode's results must show for its question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from benchouse_pipeline.bank.goldens import differ
from benchouse_pipeline.bank.questions import Figures
from benchouse_pipeline.grading.sql_audit.evidence import Evidence
from benchouse_pipeline.grading.sql_audit.findings import Finding, all_of, any_of
from benchouse_pipeline.grading.sql_audit.grids import READABLE_ROWS, Grid
from benchouse_pipeline.grading.sql_audit.matching import Target
from benchouse_pipeline.grading.sql_audit.places import Observation
from benchouse_pipeline.grading.sql_audit.standings import Standing, gives_figures, gives_names


@dataclass(frozen=True)
class Goal:
    real: Figures
    twin: Figures

    @property
    def is_number(self) -> bool:
        return self.real.golden.kind not in ("label", "ranking", "table")

    @cached_property
    def standings(self) -> tuple[Standing, Standing]:
        return Standing(self.real), Standing(self.twin)

    @property
    def names_differ(self) -> bool:
        """Then the names alone tell a query from a constant."""
        real, twin = self.standings
        return not real.is_table and real.winners != twin.winners

    @property
    def tells_draws_apart(self) -> bool:
        if self.is_number:
            return self._moves(self.real.values, self.twin.values, "")
        winners = self.standings[0].winners
        return self.names_differ or any(self._moves(self.real.values, self.twin.values, w) for w in winners)

    def met_by(self, observations: Sequence[Observation]) -> Finding:
        return self._met(observations, on_twin=True)

    def met_on_warehouse(self, results: Sequence[Grid]) -> bool:
        """What the results would prove if the twin bore them out."""
        return bool(self._met_alone(results))

    def absent_from_warehouse(self, results: Sequence[Grid]) -> bool:
        """No replay could verify these: they have neither the golden's figures nor its first name."""
        if self._met_alone(results) is not False:
            return False
        if self.is_number:
            return True
        real = self.standings[0]
        names = (str(cell) for grid in results for row in grid.rows for cell in row)
        return real.winners[0] not in real.candidates.named_in(names)

    def _met_alone(self, results: Sequence[Grid]) -> Finding:
        return self._met([Observation(grid, grid) for grid in results], on_twin=False)

    def _met(self, observations: Sequence[Observation], on_twin: bool) -> Finding:
        if self.is_number:
            evidence = Evidence(observations)
            ways = [self._values(on_twin), self._parts(on_twin)]
            return any_of(all_of(map(evidence.holds, targets)) for targets in ways if targets)
        real, twin = self.standings[0], self.standings[on_twin]
        for seen in observations:
            if gives_figures(seen, real, twin) or (self.names_differ and gives_names(seen, real, twin)):
                return True
        # A query or a column for each candidate, or ratios worked out from two breakdowns.
        targets = self._values(on_twin)
        if not 0 < len(targets) <= READABLE_ROWS:
            return False
        evidence = Evidence([seen for seen in observations if not real.mislabelled(seen.real)])
        return all_of(map(evidence.holds, targets))

    def _values(self, on_twin: bool) -> list[Target]:
        """A figure of zero is left out, since a breakdown has no row for it."""
        real, twin, golden = self.real.values, self.twin.values, self.real.golden
        unit = golden.size.unit if golden.kind == "cause" else getattr(golden, "unit", None)
        labels = list(golden.value if golden.kind == "table" else real)
        if not self.is_number:
            labels = [label for label in labels if real.get(label)]
        if not any(self._moves(real, twin, label) for label in labels):
            return []
        return [
            Target(real[label], twin.get(label) if on_twin else None, self.real.tolerance, unit) for label in labels
        ]

    def _parts(self, on_twin: bool) -> list[Target]:
        """A part that is the same on the twin, such as the days in a month, needs no query."""
        real, twin = self.real.parts, self.twin.parts
        changed = [name for name in real if real[name] != twin.get(name)]
        if not any(self._moves(real, twin, name) for name in changed):
            return []
        return [
            Target(real[name], twin.get(name) if on_twin else None, self._part_tolerance(real[name]))
            for name in changed
        ]

    def _part_tolerance(self, part: float) -> float:
        """Tight enough that the parts cannot all pass while their difference or growth rate is off."""
        value = abs(self.real.values[""])
        is_percent = getattr(self.real.golden, "unit", None) == "percent"
        leverage = value / 100 if is_percent else value / (abs(part) or 1)
        return self.real.tolerance * min(1, leverage) / len(self.real.parts)

    def _moves(self, real: dict[str, float], twin: dict[str, float], name: str) -> bool:
        return name in real and name in twin and differ(real[name], twin[name], self.real.tolerance)
