"""Where the runs of evals are kept: apart from the seasons', which are all that the board and the site read."""

from pathlib import Path

from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder, run_folders


class EvalsHome(Home):
    """It has the same root, so that a sandbox still hides all of the home."""

    @property
    def runs(self) -> Path:
        return self.root / "evals" / "runs"

    def season(self, season_id: str) -> Path:
        return self.root / "evals" / "suites" / season_id


def eval_runs(home: Home) -> list[RunFolder]:
    return run_folders(EvalsHome(home.root))


def bank_file(folder: RunFolder) -> Path:
    """Each run keeps its evals, since the folder in git moves on."""
    return folder.path / "bank.json"


def bank_of(folder: RunFolder) -> Bank | None:
    try:
        return Bank.load(bank_file(folder))
    except (CheckFailed, FileNotFoundError):
        return None
