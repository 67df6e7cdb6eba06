"""Starting a season, and closing it."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import yaml

from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sealing import seal_new_seed, seed_of
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import run_folders
from benchouse_pipeline.season_state import SeasonState, record_terms
from benchouse_pipeline.seasons import LOCAL_SEASONS, Season, season_files
from benchouse_pipeline.storage import built_aside
from benchouse_pipeline.user_files import validate

_JUDGE_HINT = """
# The offline judge is free, but leaves causes and advice undecided. To have those ranked, pin a model:
# judge: claude-opus-4-8
# budget_usd: 50
"""
_ENGINE_HINT = """
# What agents query: duckdb, sqlite or postgres. For postgres, this environment variable holds the database's URL:
# url_variable: BENCHOUSE_POSTGRES_URL
"""
# By suite: the fields that a new file spells out, and its advice.
_NEW_FILES = {
    "commerce": ({"scale", "as_of", "questions"}, _JUDGE_HINT),
    "contoso": ({"engine", "scale", "as_of", "questions"}, _ENGINE_HINT),
}
_ENTRIES_HINT = """
# Agent files, relative to this one. Only these and the controls can be run from Dagster.
# entries: [../agents/my_agent.yml]
"""


def new_season(home: Home, season_id: str, seed: int | None, **settings: object) -> Path:
    """Writes the season's file. Without a seed, the season is sealed."""
    given = {name: value for name, value in settings.items() if value is not None}
    season = validate(Season, {"id": season_id, "seed": seed or 0} | given, "season new")
    if existing := next((path for name, path in season_files().items() if name.lower() == season_id.lower()), None):
        raise BadInput(f"{existing}: this season exists already; choose another id")
    origin: dict[str, object] = {"commitment": seal_new_seed(home)} if seed is None else {"seed": seed}
    spelt_out, hint = _NEW_FILES[season.suite]
    fields = {"suite": season.suite} | origin | season.model_dump(include=spelt_out)
    path = LOCAL_SEASONS / f"{season_id}.yml"
    with built_aside(path) as aside:
        aside.write_text(yaml.safe_dump(fields, sort_keys=False) + hint + _ENTRIES_HINT, "utf-8")
    return path


def _reveal(season: Season, seed: int) -> None:
    path = season_files()[season.id]
    text = path.read_text("utf-8-sig")
    revealed = f"{text.rstrip()}\n\n# Revealed when the season closed.\nseed: {seed}\n"
    # A file written on one line, in braces, cannot be added to.
    if text.rstrip().endswith("}"):
        revealed = yaml.safe_dump(yaml.safe_load(text) | {"seed": seed}, sort_keys=False)
    with built_aside(path.resolve()) as aside:
        aside.write_text(revealed, "utf-8")


def close_season(build: Build) -> Path:
    """Fixes the ranking, reveals a sealed seed, and returns the folder of released questions and episodes."""
    home, season, bank = build.home, build.season, build.proved().bank
    seed, state = seed_of(home, season), SeasonState.of(home, season.id)
    record_terms(home, season)
    if state.closed_at is None:
        state.model_copy(update={"closed_at": datetime.now(UTC)}).save(SeasonState.path(home, season.id))
    released = home.season(season.id) / "released"
    with built_aside(released) as aside:
        bank.save(aside / "bank.json")
        for folder in run_folders(home):
            if folder.run().season == season.id:
                shutil.copytree(folder.path, aside / "runs" / folder.path.name)
    if season.sealed:
        _reveal(season, seed)
    return released
