"""A season's records of onboarding, its frozen layers and their scores. Records are only ever added."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from benchouse_pipeline.agents.layer_files import LayerFiles, layer_files, layer_hash
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import append_line, read_lines, sync
from benchouse_pipeline.runs.records import RunLayer
from benchouse_pipeline.storage import Record, Stored, built_aside, digest


class LayerRecord(Stored):
    # An entrant was given the schema, had a layer frozen, or was given the questions; or the reference was stored.
    event: Literal["onboarded", "frozen", "pack", "reference"]
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    # None for the reference layer, and for a pack whose recipient was not named.
    entrant: str | None = None
    layer: RunLayer | None = None
    # Frozen by `benchouse layer freeze`, and not on the way into a run.
    by_command: bool = False
    # For the reference layer: what it was exported from.
    bank_version: str | None = None
    bank_key: str | None = None


class LayerFigures(Record):
    """All of a score that may be shown."""

    coverage: float
    baseline: float
    enrichment: int
    unreadable: int


class StoredScore(Stored):
    bank_key: str
    figures: LayerFigures | None = None
    # Why there are none. It may quote the layer, so it is for the operator alone.
    failure: str | None = None


@dataclass(frozen=True)
class LayerStore:
    home: Home
    season_id: str

    @property
    def folder(self) -> Path:
        return self.home.season(self.season_id) / "layers"

    def records(self) -> list[LayerRecord]:
        """Oldest first."""
        return list(read_lines(LayerRecord, self._journal))

    def add(self, record: LayerRecord) -> LayerRecord:
        self.folder.mkdir(parents=True, exist_ok=True)
        append_line(self._journal, record.model_dump_json(exclude_none=True))
        sync(self._journal)
        return record

    def reference(self, bank_version: str, format_name: str) -> LayerRecord | None:
        stored = (r for r in reversed(self.records()) if r.event == "reference" and r.bank_version == bank_version)
        return next((record for record in stored if record.layer and record.layer.format == format_name), None)

    def keep(self, files: LayerFiles) -> str:
        """Stores a copy under its hash, which it returns."""
        sha256 = layer_hash(files)
        if not self.has_copy(sha256):
            with built_aside(self._copy(sha256)) as aside:
                for name, content in files.items():
                    (aside / name).parent.mkdir(parents=True, exist_ok=True)
                    (aside / name).write_bytes(content)
        return sha256

    def has_copy(self, sha256: str) -> bool:
        return self._copy(sha256).is_dir()

    def copy_of(self, layer: RunLayer) -> Path:
        folder = self._copy(layer.sha256)
        if not (self.has_copy(layer.sha256) and layer_hash(layer_files(folder)) == layer.sha256):
            raise CheckFailed(
                f"{folder}: the frozen copy is gone or altered; restore it, or remove it and freeze again"
            )
        return folder

    def score_file(self, bank_version: str, layer: RunLayer) -> Path:
        return self.folder / "scores" / f"{digest(bank_version, layer.format)}-{layer.sha256}.json"

    def score(self, bank_version: str, layer: RunLayer) -> StoredScore | None:
        """A damaged one counts as none, since it can be made again."""
        with suppress(FileNotFoundError, CheckFailed):
            return StoredScore.load(self.score_file(bank_version, layer))
        return None

    @property
    def _journal(self) -> Path:
        return self.folder / "records.jsonl"

    def _copy(self, sha256: str) -> Path:
        return self.folder / "frozen" / sha256
