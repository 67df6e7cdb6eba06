"""What the dbt models know of one season."""

import json
from pathlib import Path

import duckdb

from benchouse_pipeline.bank.project import Parameters, literal
from benchouse_pipeline.sources.catalogue import TrapPlan, rule_parameters
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.incidents.story import UNSETTLED_DAYS


def _windows(plan: SeasonPlan) -> list[dict[str, str]]:
    """What questions can ask the reason for: each incident, each dated tracking fault, and the quiet fortnight."""
    dated = [(incident.kind.name, incident.target.name, incident.start) for incident in plan.story.incidents]
    dated += [(name, given["subject"], given["start"]) for name, given in plan.traps.items() if "subject" in given]
    dated.append(("quiet", "", plan.story.quiet_start))
    return [{"event": e, "subject": s, "starts_on": str(plan.company.calendar.date(day))} for e, s, day in dated]


def season_parameters(plan: SeasonPlan, traps: TrapPlan | None = None) -> Parameters:
    """With `traps`, the rules get their parameters from that plan and not the season's own."""
    calendar = plan.company.calendar
    return rule_parameters(plan.traps if traps is None else traps) | {
        "time_zone": calendar.time_zone,
        "first_day": str(calendar.first),
        "first_web_day": str(calendar.date(calendar.web_start)),
        "last_settled_day": str(calendar.date(calendar.days - 1 - UNSETTLED_DAYS)),
        "as_of": str(calendar.as_of),
        "windows": json.dumps(_windows(plan)),
    }


def start_reference_database(path: Path, parameters: Parameters) -> None:
    """Creates the file that dbt builds into, with the function that its models read parameters through."""
    cases = " ".join(f"when {literal(name)} then {literal(value)}" for name, value in parameters.items())
    with duckdb.connect(path) as database:
        database.execute(f"create macro season_parameter(name) as case name {cases} end")
