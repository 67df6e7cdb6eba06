"""Where each episode lies in a run's file, so that a page reads only the episodes that it shows."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pydantic import ValidationError

from benchouse_pipeline.runs.journal import read_line
from benchouse_pipeline.runs.records import Episode, Outcome
from benchouse_pipeline.storage import Record

# An episode's first fields are the ones that the index needs. Its answer and trace come after them.
HEAD_BYTES = 512
BUFFER_BYTES = 1024 * 1024

Key = tuple[str, int]


class _Head(Record):
    question_id: str
    repeat: int
    outcome: Outcome


class Place(NamedTuple):
    line: int
    offset: int
    outcome: Outcome


class Contents(NamedTuple):
    """The whole lines of a file, up to `end`."""

    inode: int = 0
    end: int = 0
    lines: int = 0
    places: dict[Key, Place] = {}
    # The lines that are no episode, or that hold one a second time.
    damaged: tuple[int, ...] = ()


class EpisodeIndex:
    """The file only grows, so each look reads just the lines that are new."""

    def __init__(self, path: Path) -> None:
        self._path, self._contents, self._lock = path, Contents(), Lock()

    def contents(self) -> Contents:
        if not self._path.exists():
            return Contents()
        with self._lock:
            status = self._path.stat()
            if status.st_ino != self._contents.inode or status.st_size < self._contents.end:
                self._contents = Contents(status.st_ino)
            if status.st_size > self._contents.end:
                self._contents = self._extended(self._contents)
            return self._contents

    def episode(self, place: Place) -> Episode:
        with self._path.open("rb") as file:
            file.seek(place.offset)
            return read_line(Episode, file.readline(), f"{self._path.name}: line {place.line}")

    def _extended(self, known: Contents) -> Contents:
        end, number, places, damaged = known.end, known.lines, dict(known.places), list(known.damaged)
        with self._path.open("rb", buffering=BUFFER_BYTES) as file:
            file.seek(end)
            # A line with no end is still being written, or was cut by a crash.
            while (line := file.readline()).endswith(b"\n"):
                number += 1
                head = _head(line)
                if head is None or (head.question_id, head.repeat) in places:
                    damaged.append(number)
                else:
                    places[head.question_id, head.repeat] = Place(number, end, head.outcome)
                end += len(line)
        return Contents(known.inode, end, number, places, tuple(damaged))


def _head(line: bytes) -> _Head | None:
    for text in (line[:HEAD_BYTES], line):
        with suppress(ValidationError):
            head: _Head = _Head.__pydantic_validator__.validate_json(text, allow_partial=True)
            return head
    return None
