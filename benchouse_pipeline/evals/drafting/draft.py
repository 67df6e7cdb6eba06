"""Drafting each dashboard's evals and skill into a folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.chart import Dashboard, Options
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.evals.drafting.folder import SKILL, DraftFolder
from benchouse_pipeline.evals.drafting.points import points_of
from benchouse_pipeline.evals.drafting.queries import run_chart
from benchouse_pipeline.evals.drafting.questions import Question, in_turn, questions_of
from benchouse_pipeline.evals.drafting.skill import definitions_of, gives_away, skill_of
from benchouse_pipeline.evals.drafting.sources import read_sources
from benchouse_pipeline.evals.files import read_folder

if TYPE_CHECKING:
    from benchouse_pipeline.evals.drafting.screenshots import Vision

FEWEST = 3
MOST = 10
# Each costs a query, so a dashboard whose answers never hold up is given up on.
MOST_TRIED = 100


@dataclass
class Drafted:
    dashboard: str
    folder: Path
    # What became of each, by id: an Outcome, or "no longer in the source".
    evals: dict[str, str] = field(default_factory=dict)
    skill: str | None = None
    skipped: list[tuple[str, str]] = field(default_factory=list)


def draft(
    paths: Sequence[Path], out: Path, options: Options, database: Database | None, vision: "Vision | None" = None
) -> list[Drafted]:
    faults = [f"{out}: --out must be a folder"] if out.exists() and not out.is_dir() else []
    existing = [file.eval for file in read_folder(out).files] if out.is_dir() else []
    dashboards = read_sources(paths, options, database, vision, faults)
    if not dashboards:
        raise BadInput("the sources hold no dashboard or chart")
    ids, asked = {each.id for each in existing}, {(each.group, each.query) for each in existing}
    return [_draft(each, DraftFolder(out, each), options, database, ids, asked) for each in dashboards]


def _questions(dashboard: Dashboard, options: Options, database: Database | None) -> dict[str, Question]:
    """By key, best first."""
    lists = []
    for chart in dashboard.charts:
        with dashboard.reading(chart.title):
            if chart.sql and database:
                run_chart(chart, database, options)
            lists.append(questions_of(chart, points_of(chart, options), dashboard.name))
    dashboard.charts = [chart for chart in dashboard.charts if chart.columns]
    same: dict[str, list[Question]] = {}
    for question in in_turn(lists):
        same.setdefault(question.key, []).append(question)
    agreed, clashes = {}, dict[tuple[str, str], None]()
    for key, group in same.items():
        # A query outranks an export or a model's reading, and more digits outrank fewer.
        first, *others = sorted([each for each in group if each.chart.sql] or group, key=lambda q: q.point.figure.step)
        if clash := next((other for other in others if not first.agrees_with(other)), None):
            reason = f"it and {first.chart.title!r} give different answers for {first.what}; name their measures apart"
            clashes[clash.chart.title, reason] = None
        else:
            agreed[key] = first
    dashboard.skipped += clashes
    return agreed


def _fault(question: Question, definitions: str, database: Database | None) -> str | None:
    if not question.is_sound:
        return "its words hold a relative date, or cannot be put so that the offline judge decides"
    if gives_away(definitions, question):
        return "the skill would give its answer away"
    return None if question.is_confirmed(database) else "a row that the chart does not name changes the answer"


def _draft(
    dashboard: Dashboard,
    folder: DraftFolder,
    options: Options,
    database: Database | None,
    ids: set[str],
    asked: set[tuple[str, str]],
) -> Drafted:
    questions = _questions(dashboard, options, database)
    drafted, definitions = Drafted(dashboard.name, folder.path, skipped=dashboard.skipped), definitions_of(dashboard)
    # A draft that was deleted was turned down, and one that was moved is the user's: neither comes back.
    kept = [key for key in folder.ids if folder.file_of(key).exists()]
    fresh = (q for key, q in questions.items() if key not in folder.ids and (dashboard.name, q.text) not in asked)
    others, passed_over = folder.other_evals(), dict[tuple[str, str], str]()
    for question in islice(fresh, MOST_TRIED):
        if len(kept) + len(others) >= MOST:
            break
        if fault := _fault(question, definitions, database):
            passed_over.setdefault((question.chart.title, fault), f"{question.title}: {fault}")
        else:
            folder.add(question, ids)
            kept.append(question.key)
    drafted.skipped += [(title, reason) for (title, _), reason in passed_over.items()]
    drafted.evals = dict.fromkeys(others, "edited")
    if not kept and not dashboard.charts:
        return drafted
    for key in kept:
        is_new = not folder.file_of(key).exists()
        is_current = is_new or (key in questions and not _fault(questions[key], definitions, database))
        drafted.evals[folder.ids[key]] = folder.write_eval(questions[key]) if is_current else "no longer in the source"
    if dashboard.charts:
        in_use = [questions[key] for key in folder.ids if key in questions]
        drafted.skill = folder.write(SKILL, skill_of(dashboard, in_use).encode())
    folder.save()
    return drafted
