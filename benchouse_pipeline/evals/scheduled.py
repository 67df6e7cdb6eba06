"""Suites that run with no command line: where they are, and what their suite.yml orders."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.files import SETTINGS_FILES, read_settings

if TYPE_CHECKING:
    from benchouse_pipeline.evals.running import Order

FOLDERS_VARIABLE = "BENCHOUSE_EVALS"
DEFAULT_FOLDER = "evals"


def suite_folders(environment: Mapping[str, str]) -> list[Path]:
    """Those with a suite.yml: each folder named, and the folders directly in it."""
    roots = filter(None, (environment.get(FOLDERS_VARIABLE) or DEFAULT_FOLDER).split(os.pathsep))
    patterns = [f"{level}{name}" for level in ("", "[!.]*/") for name in SETTINGS_FILES]
    found = (file for root in roots for pattern in patterns for file in Path(root).expanduser().glob(pattern))
    return sorted({file.parent.resolve() for file in found})


def order_of(folder: Path, environment: Mapping[str, str]) -> "Order":
    """Nobody watches such a run, so whatever can spend must have a cap."""
    from benchouse_pipeline.agents.registry import read_agent
    from benchouse_pipeline.evals.running import Order
    from benchouse_pipeline.grading.judges import costs_money

    settings, file = read_settings(folder), folder / SETTINGS_FILES[0]
    if not settings.agent:
        raise BadInput(f"{file}: agent: is missing")
    spec = read_agent(folder / settings.agent)
    if settings.max_cost is None and (costs_money(settings.judge) or (spec.can_spend and not spec.max_episodes)):
        remedy = "" if costs_money(settings.judge) else ", or max_episodes in the agent's file"
        raise BadInput(f"{file}: max_cost: is missing; a run that Dagster starts needs this cap{remedy}")
    warehouse = environment.get(variable, "").strip() if (variable := settings.warehouse_variable) else None
    if warehouse == "":
        raise BadInput(f"{file}: warehouse_variable: set {variable} to the warehouse's file or URL")
    return Order(
        path=folder,
        agent=str(folder / settings.agent),
        warehouse=warehouse,
        skills=tuple(folder / skill for skill in settings.skills),
        judge=settings.judge,
        repeats=settings.repeats,
        max_cost=settings.max_cost,
        baseline=settings.baseline and folder / settings.baseline,
        threshold=settings.threshold,
        rows_to_judge=settings.rows_to_judge,
    )
