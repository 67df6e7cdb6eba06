import json
import shutil

import pytest

from benchouse_pipeline.agents.registry import read_agent
from tests.board.commands import benchouse  # noqa: F401
from tests.support.anthropic_stand_in import KEY
from tests.support.programs import ProgramBench
from tests.support.toy_layer import toy_layer
from tests.support.toy_season import toy_season


class LayerBench(ProgramBench):
    def agent(self, **fields):
        """A field that is None is left out."""
        usual = {"name": "sonnet", "kind": "anthropic", "model": "claude-sonnet-4-6"}
        return read_agent(self.write("agent.yml", json.dumps(usual | fields)))


@pytest.fixture(scope="package")
def toy_folder(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("toy")).warehouse.parent


@pytest.fixture
def bench(tmp_path, toy_folder, monkeypatch):
    """With the toy layer in `layer`."""
    shutil.copytree(toy_folder, tmp_path / "toy")
    toy_layer(tmp_path / "layer")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.chdir(tmp_path)
    return LayerBench(tmp_path)
