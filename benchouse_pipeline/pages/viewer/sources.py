"""Where the viewer finds runs, and the questions that they were asked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder, run_folders

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class RunSource:
    """Run folders that are kept together. Both functions are called again as runs appear."""

    # Tells its runs from another source's in an address.
    name: str
    folders: Callable[[], Iterable[RunFolder]]
    # The bank that the run was asked, or None if that is no longer kept.
    bank_of: Callable[[RunFolder], Bank | None]


def season_runs(home: Home) -> RunSource:
    return RunSource("seasons", lambda: run_folders(home), lambda folder: _season_bank(home, folder))


def stamp(path: Path) -> Stamp:
    """Changes when the file does."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _season_bank(home: Home, folder: RunFolder) -> Bank | None:
    """By version, since another bank may give the same id to another question."""
    run = folder.run()
    season = home.season(run.season)
    for path in (*season.glob("private/*/*/bank.json"), *season.glob("released/bank.json")):
        bank = _read_bank(path, stamp(path))
        if bank and bank.version == run.receipt.bank_version:
            return bank
    return None


@lru_cache(maxsize=8)
def _read_bank(path: Path, _: Stamp) -> Bank | None:
    try:
        return Bank.load(path)
    except CheckFailed:
        return None
