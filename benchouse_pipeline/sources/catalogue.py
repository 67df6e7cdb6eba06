"""All the traps, and the seed's choice among them."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from benchouse_pipeline.sources import traps
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.incidents.story import Story

# The active traps' particulars, by name.
TrapPlan = dict[str, Particulars]


@cache
def all_traps() -> dict[str, Trap]:
    """By name, which is also the order in which their edits apply."""
    modules = (import_module(f"{traps.__name__}.{found.name}") for found in iter_modules(traps.__path__))
    found = {trap.name: trap for module in modules for trap in vars(module).values() if isinstance(trap, Trap)}
    return dict(sorted(found.items()))


def plan_traps(company: Company, story: Story, active: set[str] | None = None) -> TrapPlan:
    """Every fixed trap, and half of each source's rotating ones unless `active` names them."""
    draws, known = company.draws.child("traps"), all_traps()
    if active is None:
        active = set()
        for source in {trap.source for trap in known.values()}:
            rotating = [name for name, trap in known.items() if trap.source == source and trap.rotates]
            rotating.sort(key=lambda name: draws.number(f"rank of {name}"))
            active.update(rotating[: (len(rotating) + draws.integer(f"odd one of {source}", 0, 2)) // 2])
    return {
        name: trap.plan(company, story, draws.child(name)) if trap.plan else {}
        for name, trap in known.items()
        if name in active or not trap.rotates
    }


def rule_parameters(plan: TrapPlan) -> dict[str, str]:
    """What the active traps' rules need, as the reference layer reads it."""
    return {key: str(particulars[key]) for name, particulars in plan.items() for key in all_traps()[name].parameters}
