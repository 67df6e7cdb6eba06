"""Giving each episode of a `python` agent a copy of the process as it was when the agent had been imported."""

import fcntl
import mmap
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

GENERATORS = ("Random", "RandomState", "Generator")


def shared_things() -> set[str]:
    """What a fork would lose or share: threads, and whatever is open for reading. Empty but on Linux."""
    things = {f"thread {thread.name}" for thread in Path("/proc/self/task").glob("*")}
    for descriptor in list(Path("/proc/self/fd").glob("*")):
        with suppress(OSError):
            if fcntl.fcntl(int(descriptor.name), fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY:
                things.add(f"file {descriptor.name}")
    return things


def can_fork(before_import: set[str], folder: Path) -> bool:
    """Whether a fork would behave as a new process that had imported the agent."""
    if not before_import or _holds_a_generator(folder):
        return False
    # Libraries that are ready for it, such as NumPy's BLAS, end their threads at the first fork.
    in_a_fork(lambda: None)
    return shared_things() <= before_import


def in_a_fork(work: Callable[[], None]) -> None:
    """If the fork dies before `work` returns, this process dies the same way."""
    finished = mmap.mmap(-1, 1)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        fork = os.fork()
    if not fork:
        try:
            # `random` does this for itself.
            if "numpy.random" in sys.modules:
                sys.modules["numpy.random"].seed()
            work()
            finished[0] = 1
        finally:
            os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    if not finished[0]:
        if status < 0:
            with suppress(OSError):
                signal.signal(-status, signal.SIG_DFL)
            signal.raise_signal(-status)
        os._exit(status)


def _holds_a_generator(folder: Path) -> bool:
    """Every fork would draw the same numbers from it."""
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        file = Path(names.get("__file__") or "/")
        is_own = file.is_relative_to(folder) and "site-packages" not in file.parts
        if is_own and any(type(value).__name__ in GENERATORS for value in names.values()):
            return True
    return False
