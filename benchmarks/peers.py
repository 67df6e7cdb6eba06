"""What the benchmarks share: installing a peer, timing a whole process, and printing a table."""

import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PEERS = Path(__file__).resolve().parent / ".peers"
# macOS counts peak memory in bytes, and Linux in kilobytes.
_MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


def installed(name: str, *requirements: str) -> Path:
    """The `bin` folder of a virtual environment that holds these pinned packages, made on first use."""
    folder = PEERS / name
    record, wanted = folder / "requirements.txt", "\n".join(requirements)
    if not record.exists() or record.read_text("utf-8") != wanted:
        print(f"Installing {', '.join(requirements)}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        timed([folder / "bin" / "python", "-m", "pip", "install", *requirements], folder)
        record.write_text(wanted, "utf-8")
    return folder / "bin"


@dataclass(frozen=True)
class Timing:
    seconds: float
    # Of the largest process, if the command started several.
    peak_bytes: int
    output: str


def timed(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str] | None = None) -> Timing:
    """Runs a command in `folder`, and stops the benchmark if it fails.

    A child's peak memory starts at its parent's, so a caller that reports it must stay small itself.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **(environment or {})}, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            words = " ".join(map(str, command))
            raise SystemExit(f"{words} ended with status {child.returncode}:\n{output.read()}{errors.read()}")
        return Timing(seconds, usage.ru_maxrss * _MEMORY_UNIT, output.read())


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column names each row, and the others hold figures."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
