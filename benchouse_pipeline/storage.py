"""Writing stored files so that an interruption leaves the last good one in place."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from benchouse_pipeline.errors import CheckFailed

# For every DuckDB file that users open: 1.x cannot read the default format of 2.x.
READABLE_DUCKDB: dict[str, str | bool | int | float | list[str]] = {"storage_compatibility_version": "v1.2.0"}


@contextmanager
def built_aside(target: Path) -> Iterator[Path]:
    """A path to build a file or folder at. It replaces `target` only if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".building-", dir=target.parent))
    try:
        yield scratch / target.name
        if target.is_dir():
            target.rename(scratch / ".replaced")
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class Record(BaseModel):
    """An immutable value that is stored or passed between stages."""

    model_config = ConfigDict(frozen=True)


class Stored(Record):
    """A record that is a file, or a line of one, and so carries the version of its format."""

    NEWEST_FORMAT: ClassVar[int] = 1
    format_version: int = 1

    @field_validator("format_version")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > cls.NEWEST_FORMAT:
            raise ValueError(f"format {version} was written by a newer Benchouse; upgrade to read it")
        return version

    def save(self, path: Path) -> None:
        with built_aside(path) as aside, aside.open("w", encoding="utf-8") as file:
            file.write(self.model_dump_json(indent=1))
            file.flush()
            os.fsync(file.fileno())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise CheckFailed(f"{path} cannot be read: {error.errors()[0]['msg']}") from None


def digest(*parts: str | bytes) -> str:
    """A short key for content."""
    hashes = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:12]


def digest_files(root: Path, *patterns: str) -> str:
    """A key for the names and text of the files that match, whatever line ends a checkout gave them."""
    names = sorted({path.relative_to(root).as_posix() for pattern in patterns for path in root.glob(pattern)})
    return digest(*names, *((root / name).read_text("utf-8") for name in names))
