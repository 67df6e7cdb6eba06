"""The hashes of a run's header and episodes. They are kept outside its folder, so deleting either one shows."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.journal import append_line, read_line, read_lines, sync
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import Stored

HEADER = "the header"
# Each go waits for the disk, so a fast run is not hashed after every episode.
SECONDS_BETWEEN = 1.0
_TAIL_BYTES = 4096

# As it was written; on first sight of a run from a release without hashes; or later, with nothing to vouch for it.
Origin = Literal["written", "adopted", "late"]


class PartHash(Stored):
    """Of the header, or of one episode's line."""

    part: str
    sha256: str
    # Of the run up to here: the bytes of run.json, and then those of episodes.jsonl.
    run_hash: str
    origin: Origin


class _Named(Stored):
    question_id: str
    repeat: int


def parts_of(folder: RunFolder) -> Iterator[bytes]:
    """The header, and then each whole line of the episodes."""
    yield folder.header.read_bytes()
    yield from _whole_lines(folder.episodes_file, 0)


def name_of_episode(line: bytes) -> str:
    with suppress(CheckFailed):
        named = read_line(_Named, line, "an episode")
        return f"episode {named.question_id}, repeat {named.repeat}"
    return "an unreadable episode"


def hashed_runs(home: Home, season_id: str) -> list[str]:
    return sorted(path.stem for path in (home.root / "hashes" / season_id).glob("*.jsonl"))


@dataclass(frozen=True)
class RunHashes:
    home: Home
    season_id: str
    folder: RunFolder

    @property
    def file(self) -> Path:
        return self.home.root / "hashes" / self.season_id / f"{self.folder.path.name}.jsonl"

    @property
    def is_open(self) -> bool:
        """A process is adding to the run, or was killed while it did. Only then may the last episodes lack a hash."""
        return self._open_mark.exists()

    def recorded(self) -> list[PartHash]:
        return list(read_lines(PartHash, self.file))

    def run_hash(self) -> str | None:
        """The latest that was recorded. None if there is none to read, which is for the audit to report."""
        with suppress(OSError, CheckFailed, IndexError), self.file.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            return read_line(PartHash, file.read().split(b"\n")[-2], self.file).run_hash
        return None

    @contextmanager
    def writing(self, progress: Progress = unwatched) -> Iterator[Progress]:
        """For whoever adds to the run. It gives a `progress` that also hashes; the rest is hashed at the end."""

        def hashing(done: int, total: int) -> None:
            hasher.now_and_again()
            progress(done, total)

        with self._lock():
            hasher = _Hasher(self)
            if self.folder.header.exists():
                hasher.catch_up(self._origin_of_unhashed())
            self._open_mark.touch()
            try:
                yield hashing
            finally:
                if self.folder.header.exists():
                    # A new one, since Ctrl-C or a full disk may have stopped the other halfway through a write.
                    _Hasher(self).catch_up("written")
                self._open_mark.unlink()

    @contextmanager
    def at_rest(self) -> Iterator[bool]:
        """Whether nobody is adding to the run. If so, nobody can until the block ends."""
        lock = self._lock()
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def settle(self) -> None:
        """Of a run at rest: hashes what a killed process left, or all of a run from a release without hashes."""
        if (origin := self._origin_of_unhashed()) != "late":
            _Hasher(self).catch_up(origin)
            self._open_mark.unlink(missing_ok=True)

    @property
    def _open_mark(self) -> Path:
        return self.file.with_suffix(".open")

    def _lock(self) -> FileLock:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home.runs / ".locks" / f"{self.folder.path.name}.hashes")

    def _origin_of_unhashed(self) -> Origin:
        if self.is_open:
            return "written"
        if self.file.exists():
            return "late"
        if not self.folder.run().hashed:
            return "adopted"
        return "late" if self.folder.episode_count() else "written"


class _Hasher:
    """It only ever adds hashes, so resuming a run that was tampered with does not make it whole."""

    def __init__(self, hashes: RunHashes) -> None:
        self._file, self._folder = hashes.file, hashes.folder
        self._already = sum(1 for _ in _whole_lines(self._file, 0))
        self._whole, self._parts, self._offset = hashlib.sha256(), 0, 0
        self._last = time.monotonic()

    def now_and_again(self) -> None:
        if time.monotonic() - self._last >= SECONDS_BETWEEN:
            self.catch_up("written")

    def catch_up(self, origin: Origin) -> None:
        folder, new = self._folder, list[str]()
        for part in _whole_lines(folder.episodes_file, self._offset) if self._parts else parts_of(folder):
            self._whole.update(part)
            if self._parts >= self._already:
                name, own = name_of_episode(part) if self._parts else HEADER, hashlib.sha256(part).hexdigest()
                hashed = PartHash(part=name, sha256=own, run_hash=self._whole.hexdigest(), origin=origin)
                new.append(hashed.model_dump_json())
            self._offset += len(part) if self._parts else 0
            self._parts += 1
        if new:
            # Episodes reach the disk first, so that a power cut leaves no hash without its episode.
            if self._offset:
                sync(folder.episodes_file)
            append_line(self._file, "\n".join(new))
            sync(self._file)
        self._last = time.monotonic()


def _whole_lines(path: Path, offset: int) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as lines:
            lines.seek(offset)
            for line in lines:
                if not line.endswith(b"\n"):
                    return
                yield line
