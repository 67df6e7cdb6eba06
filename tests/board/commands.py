"""Calling `benchouse` in this process, with its exit status and output."""

import json
import sys
from dataclasses import dataclass

import pytest

from benchouse_pipeline.cli.main import main


@dataclass
class Commands:
    monkeypatch: pytest.MonkeyPatch
    capsys: pytest.CaptureFixture

    def __call__(self, home, *arguments, status=0):
        """Standard output, or the last line of standard error if the command is to fail."""
        self.monkeypatch.setenv("BENCHOUSE_HOME", str(home.root))
        self.monkeypatch.setattr(sys, "argv", ["benchouse", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        output = self.capsys.readouterr()
        assert end.value.code == status, output.err
        return output.err.splitlines()[-1] if status else output.out

    def json(self, home, *arguments):
        return json.loads(self(home, *arguments, "--json"))


@pytest.fixture
def benchouse(monkeypatch, capsys):
    return Commands(monkeypatch, capsys)
