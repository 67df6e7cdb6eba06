"""What a release stored still opens. Each folder here was written by that release, and must never be edited.

The databases are left out for their size.
"""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.builds.layout import settings_key
from benchouse_pipeline.grading.records import SqlAudits, Verdicts
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Episode, Run
from benchouse_pipeline.runs.runner import finished_run
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import read_season

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/home"))
SHAPES = {
    "runs/*/run.json": Run,
    "runs/*/episodes.jsonl": Episode,
    "runs/*/verdicts/*.json": Verdicts,
    "runs/*/sql_audits.json": SqlAudits,
    "seasons/*/state.json": SeasonState,
    "seasons/*/private/*/*/bank.json": Bank,
}


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "project")


def lost(was, now, place=""):
    """The places in `was` whose value `now` lacks."""
    if isinstance(was, dict) and isinstance(now, dict):
        return [p for key in was for p in lost(was[key], now.get(key, ...), f"{place}.{key}")]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return [p for old, new in zip(was, now, strict=True) for p in lost(old, new, f"{place}[]")]
    return [] if was == now else [place]


@pytest.mark.parametrize("pattern", SHAPES)
def test_every_stored_value_is_read_back(stored, pattern):
    files = list((stored / "home").glob(pattern))
    assert files
    for file in files:
        for text in file.read_text().splitlines() if file.suffix == ".jsonl" else [file.read_text()]:
            read = SHAPES[pattern].model_validate_json(text)
            assert lost(json.loads(text), read.model_dump(mode="json")) == []


def test_the_board_keeps_its_scores_ranks_and_columns(stored):
    with duckdb.connect(publish(Home(stored / "home")), read_only=True) as board:
        entries = board.execute("select agent, accuracy, rank, episodes from leaderboard order by agent").fetchall()
        columns = set(board.execute("select table_name, column_name from duckdb_columns()").fetchall())
    assert entries == [("mine", 0, 1, 12), ("oracle", 1, None, 12)]
    released = json.loads((stored / "board_columns.json").read_text())
    assert {(table, column) for table in released for column in released[table]} - columns == set()


def test_the_season_stays_in_play_and_its_agent_is_not_asked_again(stored):
    home, season = Home(stored / "home"), read_season(stored / "seasons" / "stored.yml")
    assert settings_key(season) == SeasonState.of(home, season.id).settings_key
    [bank] = home.root.glob("seasons/*/private/*/*/bank.json")
    proved = ProvedSeason(season, Bank.load(bank), stored / "left-out.duckdb", stored / "left-out.duckdb")
    [run] = home.runs.glob("stored-mine-*")
    assert finished_run(home, proved, read_agent(stored / "mine.yml"), None).path == run
