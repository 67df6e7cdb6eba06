"""The mark of an imported run."""

from pathlib import Path

from benchouse_pipeline.runs.records import Receipt
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Stored


class Origin(Stored):
    """What an imported run said of itself and we cannot check. It is kept for the operator, and decides nothing."""

    run_id: str
    entrant: str | None
    receipt: Receipt


def origin_file(folder: RunFolder) -> Path:
    return folder.path / "origin.json"


def is_imported(folder: RunFolder) -> bool:
    return origin_file(folder).exists()
