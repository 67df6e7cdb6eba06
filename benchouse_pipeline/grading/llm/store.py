"""The model's usable replies, kept for ever: judging the same content again is free and gives the same verdict."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchouse_pipeline.grading.llm.prompt import PROMPT_VERSION
from benchouse_pipeline.home import Home
from benchouse_pipeline.storage import Stored


class StoredReply(Stored):
    text: str


class OpenBatch(Stored):
    """A batch that was sent and is not yet collected. It is paid for whether or not anyone waits for it."""

    id: str
    keys: list[str]


def content_key(request: dict[str, Any]) -> str:
    """64 hex digits, which is also the longest `custom_id` that a batch takes."""
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class ReplyStore:
    folder: Path

    @classmethod
    def of(cls, home: Home, model: str) -> "ReplyStore":
        # Not in the cache, since these cost money to make again.
        return cls(home.root / "judge_replies" / quote(model, safe="") / f"prompt-{PROMPT_VERSION}")

    def get(self, key: str) -> str | None:
        path = self.folder / f"{key}.json"
        return StoredReply.load(path).text if path.exists() else None

    def put(self, key: str, text: str) -> None:
        StoredReply(text=text).save(self.folder / f"{key}.json")

    def open_batches(self) -> list[OpenBatch]:
        return [OpenBatch.load(path) for path in sorted(self.folder.glob("batches/*.json"))]

    def note_batch(self, batch: OpenBatch) -> None:
        batch.save(self._batch_file(batch))

    def forget_batch(self, batch: OpenBatch) -> None:
        self._batch_file(batch).unlink(missing_ok=True)

    def _batch_file(self, batch: OpenBatch) -> Path:
        return self.folder / "batches" / f"{quote(batch.id, safe='')}.json"
