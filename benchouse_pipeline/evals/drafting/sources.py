"""Telling sources apart, and reading them all before anything is spent."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import chart_list, csv_export, lightdash, tableau_sheets
from benchouse_pipeline.evals.drafting.chart import Dashboard, Options
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.evals.drafting.folder import one_line
from benchouse_pipeline.evals.files import BadFiles, faults_of

if TYPE_CHECKING:
    from benchouse_pipeline.evals.drafting.screenshots import Vision

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
EXPORTS = (".csv", ".tsv")
WORKBOOKS = (".twb", ".twbx")
YAML = (".yml", ".yaml")


def _read(path: Path, options: Options, database: Database | None) -> list[Dashboard]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")
    if suffix in EXPORTS:
        return csv_export.read(path, options)
    if not (path.is_dir() or suffix in (*WORKBOOKS, *YAML)):
        kinds = ", ".join((*YAML, *WORKBOOKS, *EXPORTS, *IMAGES))
        raise BadInput(f"{path}: not a kind of source that is read; give a Lightdash folder or one of {kinds}")
    if database is None:
        raise BadInput(f"{path}: its values come from running its queries; give --warehouse")
    if suffix in WORKBOOKS:
        return tableau_sheets.read(path, options, database)
    return lightdash.read(path, options, database) if lightdash.is_content(path) else chart_list.read(path, options)


def read_sources(
    paths: Sequence[Path], options: Options, database: Database | None, vision: "Vision | None", faults: list[str]
) -> list[Dashboard]:
    """Those of one name become one. Raises BadFiles, with any `faults` found before, ahead of any model call."""
    dashboards, images = [], []
    for path in dict.fromkeys(paths):
        try:
            if path.suffix.lower() not in IMAGES:
                dashboards += _read(path, options, database)
            elif vision is None:
                raise BadInput(
                    f"{path}: reading it sends it to Anthropic and costs money; name a --model to allow that"
                )
            else:
                from benchouse_pipeline.evals.drafting.screenshots import open_image

                images.append(open_image(path))
        except BadInput as error:
            faults = faults + faults_of(error)
    if faults:
        raise BadFiles(faults)
    if vision:
        dashboards += [vision.read(image, options) for image in images]
    merged: dict[str, Dashboard] = {}
    for found in dashboards:
        name = one_line(found.name) or "Dashboard"
        whole = merged.setdefault(name, replace(found, name=name, charts=[], skipped=[]))
        whole.url = options.url or whole.url or found.url
        whole.charts += found.charts
        whole.skipped += found.skipped
    return list(merged.values())
