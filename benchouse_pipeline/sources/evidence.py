"""Showing each trap from the warehouse alone."""

from collections.abc import Iterable
from pathlib import Path

import duckdb

from benchouse_pipeline.sources.catalogue import TrapPlan, all_traps


def evidence_faults(warehouse: Path, plan: TrapPlan, names: Iterable[str] | None = None) -> dict[str, str]:
    """By trap, how its evidence query disagrees with the plan. Empty when all is well."""
    faults = {}
    with duckdb.connect(warehouse, read_only=True) as database:
        database.execute("set TimeZone = 'UTC'")
        for name in names or all_traps():
            trap = all_traps()[name]
            found = database.sql(trap.evidence).pl()
            if found.is_empty() == (name in plan):
                faults[name] = "is planted but does not show" if name in plan else "shows but is not planted"
            elif name in plan:
                hidden = [key for key in trap.parameters if set(map(str, found[key])) != {str(plan[name][key])}]
                if hidden:
                    faults[name] = f"does not reveal its {' or '.join(hidden)}"
    return faults
