"""The mark of an imported run."""

from pathlib import Path

from benchouse_pipeline.runs.store import RunFolder


def origin_file(folder: RunFolder) -> Path:
    """The header that the run came with. It is kept for the operator to read, and decides nothing."""
    return folder.path / "origin.json"


def is_imported(folder: RunFolder) -> bool:
    return origin_file(folder).exists()
