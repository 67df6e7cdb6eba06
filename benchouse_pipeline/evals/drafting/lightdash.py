"""Lightdash's charts and dashboards as code, as `lightdash download` writes them."""

import re
from pathlib import Path
from typing import Any

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.chart import Chart, Dashboard, Options, Skipped, read_bytes
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.evals.drafting.lightdash_filters import is_set
from benchouse_pipeline.evals.drafting.lightdash_models import Entry, MetricQuery, Models
from benchouse_pipeline.evals.files import BadFiles
from benchouse_pipeline.layers.files import MAX_FILE_BYTES, Folder
from benchouse_pipeline.layers.neutral import Layer, listed, reason_of

_CHART_TILES = ("saved_chart", "sql_chart")
# What taking apart a loosely shaped file can raise.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


def is_content(path: Path) -> bool:
    return path.is_dir() or bool(re.search(rb"(?m)^spaceSlug:", read_bytes(path, MAX_FILE_BYTES)))


def read(path: Path, options: Options, database: Database) -> list[Dashboard]:
    folder = Folder(path, Layer())
    content = [(file.path, each) for file, each in folder.documents if "slug" in each and "name" in each]
    if unreadable := folder.layer.unreadable:
        root = path if path.is_dir() else path.parent
        raise BadFiles([f"{root / name.removeprefix('file:')}: {cause}" for name, cause in unreadable.items()])
    charts = {
        (_CHART_TILES["metricQuery" not in each], str(each["slug"])): (file, each)
        for file, each in content
        if each.keys() & {"metricQuery", "sql"}
    }
    if not charts:
        raise BadInput(f"{path}: holds no Lightdash charts; give the folder that has charts/ and dashboards/")
    models = Models(options.models, database) if options.models else None
    every_chart = [{"type": kind, "properties": {"chartSlug": slug}} for kind, slug in charts]
    boards = [(file, each) for file, each in content if "tiles" in each]
    dashboards = []
    for file, board in boards or [(path, {"name": path.resolve().stem, "tiles": every_chart})]:
        dashboards.append(dashboard := Dashboard(options.dashboard or str(board["name"])))
        try:
            tiles = [
                (tile, tile["properties"].get("chartSlug")) for tile in board["tiles"] if tile["type"] in _CHART_TILES
            ]
        except _WRONG_SHAPE as error:
            raise BadInput(f"{file}: tiles: {reason_of(error)}") from None
        for tile, slug in tiles:
            source, chart = charts.get((tile["type"], str(slug)), (file, {}))
            with dashboard.reading(str(chart.get("name", slug))):
                if not chart:
                    raise Skipped("its file is not in the folder")
                try:
                    dashboard.charts.append(_chart(chart, source, _rules(board, tile), models, options))
                except _WRONG_SHAPE as error:
                    raise Skipped(f"{source.name}: {reason_of(error)}") from None
    return dashboards


def _rules(board: Entry, tile: Entry) -> list[tuple[Entry, bool]]:
    """The dashboard's filters that the tile has not turned off, and whether each is aimed at it by name."""
    rules = []
    filters: dict[str, Any] = board.get("filters") or {}
    for rule in filter(is_set, listed(filters.get("dimensions")) + listed(filters.get("metrics"))):
        target = (rule.get("tileTargets") or {}).get(tile.get("tileSlug") or tile["properties"]["chartSlug"])
        if target is not False:
            rules.append((rule | {"target": target or rule["target"]}, bool(target)))
    return rules


def _chart(
    chart: Entry, source: Path, rules: list[tuple[Entry, bool]], models: Models | None, options: Options
) -> Chart:
    title, description = str(chart["name"]), str(chart.get("description") or "")
    if "metricQuery" not in chart:
        return Chart(title, source, description, _sql_chart(chart, any(is_aimed for _, is_aimed in rules)))
    if models is None:
        raise Skipped("it is a metric query, and its SQL is in the models; give --models")
    query = MetricQuery(models, chart["metricQuery"], options.as_of)
    applied = [rule for rule, _ in rules if query.reaches(rule["target"]["fieldId"])]
    own = str(chart["metricQuery"].get("filters"))
    if any(repr(rule["target"]["fieldId"]) in own for rule in applied):
        raise Skipped("it and its dashboard filter the same field, and the server decides which filter holds")
    sql, units = query.build(applied)
    return Chart(title, source, description, sql, units=units)


def _sql_chart(chart: Entry, is_filtered: bool) -> str:
    """The chart aggregates its rows again by its x axis. That changes nothing while there is one row for each."""
    if is_filtered:
        raise Skipped("its dashboard filters the result of its SQL")
    if "${" in chart["sql"]:
        raise Skipped("its SQL has parameters")
    fields = (chart.get("config") or {}).get("fieldConfig") or {}
    if any(each.get("aggregation") == "count" for each in listed(fields.get("y"))):
        raise Skipped("it counts the rows of its SQL")
    return str(chart["sql"])
