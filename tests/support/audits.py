"""A small Contoso project to audit, and ways to tamper with it."""

import json
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import duckdb

from benchouse_pipeline.audit import nightly
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.proving import build_bank
from benchouse_pipeline.builds.sources import build_twin, build_warehouse
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.runs.store import run_folders
from benchouse_pipeline.seasons import read_season
from tests.support.contoso import Scripted

ONE_ROW = "update sales set Quantity = Quantity + 1 where rowid = 0"
SHOP = {"suite": "contoso", "seed": 1, "scale": 0.05, "questions": 8, "repeats": 1, "controls": []}


def counts(task):
    return f"It is {task.tools.run_sql('select count(*) from sales').rows[0][0]}."


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def home(self):
        return Home(self.folder / ".benchouse")

    def write(self, season="shop", **settings):
        (self.folder / "seasons").mkdir(exist_ok=True)
        fields = {name: value for name, value in (SHOP | settings).items() if value is not None}
        (self.folder / "seasons" / f"{season}.yml").write_text(json.dumps(fields))

    def build_of(self, season="shop"):
        return Build.of(self.home, read_season(self.folder / "seasons" / f"{season}.yml"))

    def build(self, season="shop", **settings):
        self.write(season, **settings)
        build = self.build_of(season)
        build_warehouse(build)
        build_twin(build)
        assert not any(proof.faults for proof in build_bank(build))
        return build

    def enter(self, spec=None, season="shop", **options):
        proved = self.build_of(season).proved()
        folder = run_agent(self.home, proved, spec or Scripted(script=counts), command="test", **options)
        grade_run(self.home, proved, folder, proved.season.judge)
        publish(self.home)
        return folder

    @property
    def run(self):
        return run_folders(self.home)[0]

    def audit(self, *only, season="shop"):
        """Its checks by name: all of them, or `only` these."""
        wanted = {name: check for name, check in nightly.CHECKS.items() if name in only or not only}
        with mock.patch.dict(nightly.CHECKS, wanted, clear=True):
            return {check.name: check for check in nightly.audit_season(self.home, season).checks}

    def faults(self, *only, season="shop"):
        return [fault for check in self.audit(*only, season=season).values() for fault in check.faults]

    def query(self, sql):
        with duckdb.connect(self.home.leaderboard, read_only=True) as board:
            return board.execute(sql).fetchall()


@cache
def _played():
    folder = TemporaryDirectory(prefix="benchouse-audit-")
    project = Project(Path(folder.name))
    project.build()
    project.enter()
    return folder


def played(into):
    """A copy of a project whose season `shop` has one graded run."""
    return Project(shutil.copytree(_played().name, into))


def execute(database, sql):
    with duckdb.connect(database) as connection:
        connection.execute(sql)


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content, indent=1))


def edit_lines(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


def change_answer(folder, question_id):
    def changed(line):
        return line.replace('"answer":"', '"answer":"Not so. ') if f'"{question_id}"' in line else line

    edit_lines(folder.episodes_file, lambda lines: map(changed, lines))
