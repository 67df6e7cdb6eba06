"""A season's bank, assembled without Dagster or a dbt build."""

from benchouse_pipeline.bank.templates import load_templates
from benchouse_pipeline.bank.workbench import Draw, Workbench
from tests.support.sources import land


def workbench(folder, project, private_templates=None, **season):
    """`season` is what `land` takes."""
    main, twin = land(folder / "main", **season), land(folder / "twin", is_twin=True, **season)
    project, templates = load_templates(project, private_templates)
    return Workbench(main.plan, project, templates, *(Draw(draw.ledger, draw.warehouse) for draw in (main, twin)))
