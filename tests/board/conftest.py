import pytest

from benchouse_pipeline.home import Home
from tests.board.commands import benchouse  # noqa: F401


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "o'brien's home")
