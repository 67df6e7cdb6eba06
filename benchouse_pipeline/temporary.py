"""Temporary folders that a killed process does not leave for good. They can hold a copy of a warehouse."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

PREFIX = "benchouse-held-"
# A folder is made a moment before it is locked.
GRACE_SECONDS = 60


@contextmanager
def temporary_folder(within: Path | None = None) -> Iterator[Path]:
    """It is locked while in use. A process's first one clears away those whose lock has died with its owner."""
    _sweep(within or Path(gettempdir()))
    with TemporaryDirectory(prefix=PREFIX, dir=within, ignore_cleanup_errors=True) as name, _opened(name) as folder:
        fcntl.flock(folder, fcntl.LOCK_SH)
        yield Path(name).resolve()


@cache
def _sweep(place: Path) -> None:
    for path in place.glob(f"{PREFIX}*"):
        with suppress(OSError), _opened(path) as folder:
            status = os.fstat(folder)
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > GRACE_SECONDS:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def _opened(path: Path | str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
