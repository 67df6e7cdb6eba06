"""Small seasons for testing sources and rules, built without Dagster."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from benchouse_pipeline.bank.facts import ledger_facts, reference_facts
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.sources.catalogue import all_traps, plan_traps
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.sources.warehouse import SOURCES, write_warehouse
from benchouse_pipeline.universe.ledger.store import Ledger

AS_OF = date(2026, 7, 15)


@dataclass(frozen=True)
class Landed:
    plan: SeasonPlan
    ledger: Ledger
    warehouse: Path
    seconds: dict

    def reference(self, project, ignoring=()):
        return reference_facts(project, season_parameters(self.plan), self.warehouse, ignoring=ignoring)

    def truth(self, project):
        return ledger_facts(project, season_parameters(self.plan), self.ledger)


def land(folder, seed=1, scale=0.1, traps="drawn", sources=SOURCES, as_of=AS_OF, is_twin=False, **changes):
    """`traps` is "drawn", "all", or the names of the rotating traps to plant."""
    plan = replace(SeasonPlan.draw(seed, as_of, scale), **changes)
    if traps != "drawn":
        active = set(all_traps() if traps == "all" else traps)
        plan = replace(plan, traps=plan_traps(plan.company, plan.story, active))
    ledger = plan.write_ledger(folder / "ledger", is_twin)
    seconds = write_warehouse(folder / "warehouse.duckdb", plan.landing(ledger, is_twin), sources=sources)
    return Landed(plan, ledger, folder / "warehouse.duckdb", seconds)


def fact_differences(reference, truth, name):
    """The rows that only one side has, as (reference's, ledger's). Ids differ by design, so only whether
    each is NULL is compared."""
    rebuilt = reference.table(name)
    columns = ", ".join(f"{c} is null" if c.endswith("_id") else f'"{c}"' for c in rebuilt.columns)
    ours, theirs = (
        Counter(facts.database.execute(f"select {columns} from {name}").fetchall()) for facts in (reference, truth)
    )
    return list((ours - theirs).elements()), list((theirs - ours).elements())
