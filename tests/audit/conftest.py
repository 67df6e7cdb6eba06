import pytest

from tests.support.audits import played


@pytest.fixture
def shop(tmp_path, monkeypatch):
    project = played(tmp_path / "my project")
    monkeypatch.chdir(project.folder)
    return project
