"""How much of this machine one sandbox may take. Its processes are counted from outside, through its own /proc."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from benchouse_pipeline.agents.interface import AgentError

# Of memory in use. A limit on address space would refuse the JVM, Go and JavaScript, which reserve far more.
MAX_MEMORY_BYTES = 4 * 2**30
MAX_PROCESSES = 256

RESIDENT = re.compile(r"^(?:RssAnon|RssShmem):\s+(\d+) kB", re.MULTILINE)
OWN_SHARE = re.compile(r"^(?:Pss_Anon|Pss_Shmem):\s+(\d+) kB", re.MULTILINE)


def require_within_limits(first_pid: int) -> None:
    """Raises AgentError if the sandbox whose first process this is has passed a limit."""
    try:
        processes = [path for path in Path(f"/proc/{first_pid}/root/proc").iterdir() if path.name.isdecimal()]
    except OSError:
        return  # It has just ended.
    if len(processes) > MAX_PROCESSES:
        raise AgentError(f"it ran more than the limit of {MAX_PROCESSES} processes at once")
    # The first figure is quick to get, but counts what forks share once for each of them.
    measures = (("status", RESIDENT), ("smaps_rollup", OWN_SHARE))
    if all(_bytes_in((path / file for path in processes), lines) > MAX_MEMORY_BYTES for file, lines in measures):
        raise AgentError(f"it used more than the limit of {MAX_MEMORY_BYTES // 2**20:,} MB of memory")


def _bytes_in(files: Iterable[Path], lines: re.Pattern[str]) -> int:
    total = 0
    for file in files:
        with suppress(OSError):
            total += 1024 * sum(map(int, lines.findall(file.read_text(errors="replace"))))
    return total
