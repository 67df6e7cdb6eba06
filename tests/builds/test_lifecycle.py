"""Which build a season uses as its file, the code and its runs change."""

from dataclasses import replace

import pytest

from benchouse_pipeline.agents.registry import find_agent
from benchouse_pipeline.builds import layout
from benchouse_pipeline.builds.layout import Build, settings_key
from benchouse_pipeline.builds.lifecycle import close_season, new_season
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import commitment_to, find_season
from tests.support.toy_season import toy_season


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Home(tmp_path / "home")


def built(home, season, version="v1-a"):
    """The toy season's files, put where this season's build would be."""
    build = Build.latest(home, season)
    toy = toy_season(home.root.parent / f"toy-{version}")
    for source, target in ((toy.warehouse, build.warehouse), (toy.twin, build.twin / build.warehouse.name)):
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    toy.bank.model_copy(update={"version": version, "season": season.id}).save(build.bank)
    keys = {"sources_key": build.sources_key, "bank_key": build.bank_key, "settings_key": settings_key(season)}
    SeasonState(**keys, bank_version=version, generator_version="0.1+old").save(SeasonState.path(home, season.id))
    build.remove_superseded()
    return build


def ask(build, agent):
    folder = build.home.root.parent
    (folder / "real.py").write_text("def answer(question, tools):\n    return 'No idea.'")
    (folder / "real.yml").write_text("{name: real, kind: python, entry: 'real.py:answer'}")
    return run_agent(build.home, build.proved(), find_agent(agent, build.season), repeats=1, command="test")


@pytest.fixture
def build(home):
    new_season(home, "cup", 1)
    return built(home, find_season("cup"))


def upgrade(monkeypatch):
    monkeypatch.setattr(layout, "generator_version", lambda suite: "0.2+new")


def test_controls_freeze_nothing_and_the_old_build_goes_once_the_new_is_proved(home, build, monkeypatch):
    ask(build, "silent")
    upgrade(monkeypatch)
    newer = Build.of(home, build.season)
    newer.remove_superseded()
    assert not newer.is_proved
    assert build.is_current
    built(home, build.season, "v1-b")
    assert newer.is_current
    assert not build.public.exists()
    assert not build.private.exists()


def test_a_real_agents_episode_freezes_the_build_across_an_upgrade(home, build, monkeypatch):
    ask(build, "real.yml")
    upgrade(monkeypatch)
    assert Build.of(home, build.season) == build
    more_budget = build.season.model_copy(update={"budget_usd": 5})
    assert Build.of(home, more_budget) == replace(build, season=more_budget)
    with pytest.raises(BadInput, match="changed after agents were asked"):
        Build.of(home, build.season.model_copy(update={"questions": 5}))
    build.warehouse.unlink()
    with pytest.raises(CheckFailed, match=r"rebuild it with Benchouse 0\.1\+old"):
        Build.of(home, build.season)


def test_replacing_a_build_in_play_keeps_its_files(home, build, monkeypatch):
    ask(build, "real.yml")
    upgrade(monkeypatch)
    replacement = built(home, build.season, "v1-b")
    assert Build.of(home, build.season) == replacement
    assert build.is_proved


def test_closing_reveals_the_seed_and_releases_questions_and_episodes(home):
    new_season(home, "cup", None)
    sealed = find_season("cup")
    build = built(home, sealed)
    run = ask(build, "silent")
    assert (run.run().receipt.seed, run.run().receipt.commitment) == (None, sealed.commitment)

    released = close_season(build)
    opened = find_season("cup")
    assert (opened.seed, commitment_to(opened.seed)) == (seed_of(home, sealed), sealed.commitment)
    assert (released / "bank.json").read_bytes() == build.bank.read_bytes()
    assert (released / "runs" / run.path.name / "episodes.jsonl").read_bytes() == run.episodes_file.read_bytes()
    closed_at = SeasonState.of(home, "cup").closed_at
    close_season(Build.of(home, opened))
    assert SeasonState.of(home, "cup").closed_at == closed_at is not None
    assert Build.of(home, opened).is_current


def test_a_run_cut_short_before_closing_is_not_finished_after_it(build):
    cut = ask(build, "real.yml")
    cut.episodes_file.write_bytes(cut.episodes_file.read_bytes().splitlines(keepends=True)[0])
    close_season(build)
    assert ask(build, "real.yml") != cut
    assert cut.episode_count() == 1
