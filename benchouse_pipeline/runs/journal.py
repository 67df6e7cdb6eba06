"""A file of JSON lines that only grows."""

import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.storage import Stored

BLOCK_BYTES = 64 * 1024

S = TypeVar("S", bound=Stored)


def read_line(shape: type[S], line: bytes, where: object) -> S:
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        raise CheckFailed(f"{where} cannot be read: {error.errors()[0]['msg']}") from None


def read_lines(shape: type[S], path: Path) -> Iterator[S]:
    """A last line without its line end was cut by a crash, and is left out."""
    if path.exists():
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.endswith(b"\n"):
                    yield read_line(shape, line, f"{path}: line {number}")


def append_line(path: Path, line: str) -> None:
    """Safe among threads and processes. A last line that a crash or a full disk tore is dropped first.

    The line survives a killed process at once, and a power cut after `sync`.
    """
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = file.seek(0, os.SEEK_END)
        if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
            file.truncate(_end_of_whole_lines(file.fileno(), size))
        file.write(line.encode() + b"\n")
        file.flush()
        fcntl.flock(file, fcntl.LOCK_UN)


def sync(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())


def _end_of_whole_lines(descriptor: int, size: int) -> int:
    for end in range(size, 0, -BLOCK_BYTES):
        start = max(end - BLOCK_BYTES, 0)
        line_end = os.pread(descriptor, end - start, start).rfind(b"\n")
        if line_end >= 0:
            return start + line_end + 1
    return 0
