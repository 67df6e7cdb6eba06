"""Whether a definition is right on the rows that one trap touches."""

from dataclasses import dataclass, replace

from benchouse_pipeline.layers.witnesses import MOVED, Control, Reading, Witness

# The rules that a layer misses disturb some witnesses of those that it applies, so this share is enough.
RIGHT_SHARE = 0.25
# A reading of the layer's, by anchor.
Column = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """What a definition must give to show a rule in the way that one reference reading does."""

    is_labels: bool
    is_exact: bool
    scales: tuple[float, ...]
    witnesses: list[Witness]
    controls: list[Control]

    @property
    def anchors(self) -> list[str]:
        return [each[0] for each in self.witnesses] + [each[0] for each in self.controls]

    def _equal(self, value: float, right: float) -> bool:
        return abs(value - right) <= (0 if self.is_exact else MOVED / 4 * abs(right))

    def is_passed_by(self, reading: Reading, column: Column) -> bool:
        # A small twin can lack the few rows that a trap touches.
        if not self.witnesses:
            return True
        if self.is_labels != (reading.kind == "labels"):
            return False
        if self.is_labels:
            # A dimension is judged on the rows that it has. Which rows those are is another reading's matter.
            witnesses = [each for each in self.witnesses if each[1] and each[0] in column]
            controls = [each for each in self.controls if each[0] in column]
            return bool(witnesses) and replace(self, witnesses=witnesses, controls=controls)._agrees(column)
        # Taking a row says nothing about how often it is counted.
        is_about_counting = any(careful and naive for _, careful, naive in self.witnesses)
        return not (reading.kind == "takes" and is_about_counting) and self._agrees(column)

    def _agrees(self, column: Column) -> bool:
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
