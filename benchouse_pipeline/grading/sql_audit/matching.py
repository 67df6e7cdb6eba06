"""Whether a place holds a figure: in any usual unit, rounded or not, and not by chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchouse_pipeline.grading.comparator import FLOAT_NOISE, within
from benchouse_pipeline.grading.sql_audit.findings import Finding, any_of

# What SQL may return for one of the unit: cents, micros, thousands; a fraction; seconds.
SCALES: dict[str | None, tuple[float, ...]] = {
    "usd": (1, 100, 1e6, 1e-3, 1e-6),
    "count": (1,),
    "percent": (1, 0.01),
    "ratio": (1, 100),
    "days": (1, 24, 1440, 86400),
    "hours": (1, 1 / 24, 60, 3600),
    # Parts, and the figures behind names, come without a unit.
    None: (1, 100, 0.01, 1e6, 24, 1 / 24, 3600, 86400),
}
MAX_DECIMALS = 6
# Rounding may move a figure by this share, which keeps two significant digits.
MAX_ROUNDING = 0.05
# Other places within this share of a figure show how easily one could have hit it by chance.
NEIGHBOURHOOD = 0.1

Numbers = NDArray[np.float64]


def signed_scales(unit: str | None) -> list[float]:
    """A fall may be given as a positive drop, and refunds as negative money."""
    return [sign * scale for sign in (1, -1) for scale in SCALES.get(unit, SCALES[None])]


def half_unit(numbers: Sequence[float]) -> float:
    """Half of the last decimal that any of the numbers shows. 0 if they are not rounded."""
    for decimals in range(MAX_DECIMALS + 1):
        if all(round(number, decimals) == number for number in numbers):
            return 0.5 / 10.0**decimals
    return 0


def shows(number: float, figure: float, tolerance: float, rounding: float) -> bool:
    """Within the tolerance, or what rounding to the shown decimals (see `half_unit`) makes of it."""
    allowed = rounding * (1 + FLOAT_NOISE) if rounding <= MAX_ROUNDING * abs(figure) else 0
    return within(number, figure, tolerance) or abs(number - figure) <= allowed


@dataclass(frozen=True)
class Target:
    """A figure to find. With no twin figure, it is sought on the warehouse alone."""

    real: float
    twin: float | None
    tolerance: float
    unit: str | None = None


@dataclass(frozen=True)
class Odds:
    """A match counts if chance would give one as close at most this often, and is in doubt up to `unsure`."""

    sure: float
    unsure: float = 0


# One draw cannot give the certainty of two, and a match on it only ever withholds a verdict.
WAREHOUSE_ALONE = Odds(sure=0.05)


class Places:
    """Places of one kind, such as the cells of a column: each is a rival of the others."""

    def __init__(self, pairs: ArrayLike, odds: Odds) -> None:
        both = np.asarray(pairs, dtype=np.float64).reshape(-1, 2)
        both = both[np.isfinite(both).all(axis=1)]
        self._both: Numbers = both[np.argsort(both[:, 0])]
        self._real: Numbers = np.ascontiguousarray(self._both[:, 0])
        self._odds = odds

    def hold(self, target: Target) -> Finding:
        draws = [target.real] if target.twin is None else [target.real, target.twin]
        return any_of(
            self._hold([scale * figure for figure in draws], target.tolerance) for scale in signed_scales(target.unit)
        )

    def _hold(self, figures: list[float], tolerance: float) -> Finding:
        reach = [(max(tolerance, MAX_ROUNDING) + FLOAT_NOISE) * abs(figure) for figure in figures]
        near = self._near(figures, reach)
        if not len(near):
            return False
        # Only the closest few can be the least likely by chance.
        distance = (np.abs(near - figures) / np.maximum(reach, FLOAT_NOISE)).max(axis=1)
        closest = near[np.argsort(distance)[:8]].tolist()
        return any_of(self._judge(numbers, figures, tolerance) for numbers in closest)

    def _judge(self, numbers: list[float], figures: list[float], tolerance: float) -> Finding:
        rounding = half_unit(numbers)
        if not all(shows(n, f, tolerance, rounding) for n, f in zip(numbers, figures, strict=True)):
            return False
        # Rounding can make a constant look like both figures.
        if len(set(numbers)) < len(set(figures)):
            return False
        chance = self._chance(numbers, figures, tolerance, rounding)
        odds = self._odds if len(figures) > 1 else WAREHOUSE_ALONE
        return True if chance <= odds.sure else None if chance <= odds.unsure else False

    def _chance(self, numbers: list[float], figures: list[float], tolerance: float, rounding: float) -> float:
        """How many of the rivals around the figures would be expected to come as close as `numbers` do."""
        misses = np.maximum(np.abs(np.subtract(numbers, figures)), rounding)
        reach = np.maximum(max(NEIGHBOURHOOD, 4 * tolerance) * np.abs(figures), 4 * misses)
        near = self._near(figures, reach.tolist())
        others = near[~np.isclose(near, numbers, rtol=FLOAT_NOISE, atol=0).all(axis=1)]
        return float(len(others) * np.prod(misses / reach))

    def _near(self, figures: list[float], reach: list[float]) -> Numbers:
        start = self._real.searchsorted(figures[0] - reach[0], "left")
        end = self._real.searchsorted(figures[0] + reach[0], "right")
        near = self._both[start:end, : len(figures)]
        if len(figures) > 1 and len(near):
            near = near[np.abs(near[:, 1] - figures[1]) <= reach[1]]
        return near
