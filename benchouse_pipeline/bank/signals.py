"""Whether an incident stands out from noise."""

from datetime import timedelta
from math import inf, sqrt

import numpy as np
import polars as pl

from benchouse_pipeline.bank.facts import Facts
from benchouse_pipeline.universe.company.calendar import Calendar
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS, Incident

# In standard errors. Chance alone gets this far about once in 300 tries.
STANDS_OUT = 3.0


def prominence(facts: Facts, calendar: Calendar, incident: Incident) -> float:
    """Welch's t of the incident's daily signal, in its fortnight against the one before, in its own direction."""
    signal = facts.query(incident.kind.signal, subject=incident.target.name).drop_nulls().sort("day")
    start, span = calendar.date(incident.start), timedelta(days=WINDOW_DAYS)
    before, during = (
        signal.filter(pl.col("day").is_between(first, first + span, closed="left"))["value"].cast(pl.Float64).to_numpy()
        for first in (start - span, start)
    )
    if min(len(before), len(during)) < 3:
        return 0
    change = float(during.mean() - before.mean()) * incident.kind.direction
    noise = sqrt(sum(float(np.var(days, ddof=1)) / len(days) for days in (before, during)))
    return change / noise if noise else inf if change > 0 else 0
