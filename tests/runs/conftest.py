import pytest

from benchouse_pipeline.agents import outages
from tests.support.toy_runs import Bench
from tests.support.toy_season import toy_season


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("toy")).warehouse.parent


@pytest.fixture
def bench(tmp_path, toy_folder, monkeypatch):
    """Its databases are shared, so a test that changes them needs a Bench of its own."""
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0)
    (tmp_path / "toy").symlink_to(toy_folder)
    return Bench(tmp_path)
