"""One draw of a season: the company, its conditions and the dice."""

from dataclasses import dataclass

import numpy as np

from benchouse_pipeline.universe.company.calendar import MONTHS, Calendar
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.conditions import Conditions
from benchouse_pipeline.universe.draws import Draws, Floats, grid


@dataclass(frozen=True)
class World:
    company: Company
    conditions: Conditions
    scale: float
    is_twin: bool

    @property
    def calendar(self) -> Calendar:
        return self.company.calendar

    @property
    def draws(self) -> Draws:
        return self.company.draws.child("twin" if self.is_twin else "main")

    def rate(self, name: str, usual: float, twin: float) -> float:
        """A rate near `usual` that the seed sets, and that the twin multiplies by `twin`.

        Fresh dice alone would leave the twin's averages where they were, and the SQL audit blind to them.
        """
        return usual * self.company.draws.number(f"rate of {name}", 0.92, 1.08) * (twin if self.is_twin else 1)

    def drift(self, name: str, count: int, sigma: float) -> Floats:
        """A factor for each day and each of `count` things that wanders smoothly from quarter to quarter."""
        knots = self.draws.lognormal(f"drift of {name}", grid(MONTHS // 3 + 2, count), sigma)
        position = np.arange(self.calendar.days) / 91.5
        before, onward = position.astype(np.int64), (position % 1)[:, None]
        return np.asarray(knots[before] * (1 - onward) + knots[before + 1] * onward)
