"""A started program: feeding it, reading it within limits, and ending all of it."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field

from benchouse_pipeline.agents.interface import AgentError
from benchouse_pipeline.agents.sandbox_limits import require_within_limits
from benchouse_pipeline.agents.sandbox_network import Exits
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.text import printable

MAX_OUTPUT_BYTES = 32 * 2**20
KEPT_LOG_BYTES = 2**16
KEPT_LOG_CHARACTERS = 1000
LOOK_SECONDS = 0.1


@dataclass
class Running:
    process: subprocess.Popen[bytes]
    exits: Exits
    # Process 1 of its sandbox, as a descriptor. When that has ended, so has everything else in there.
    first_process: int | None = None
    _output: bytearray = field(default_factory=bytearray)
    _log: bytearray = field(default_factory=bytearray)

    def __post_init__(self) -> None:
        assert self.process.stdin and self.process.stdout and self.process.stderr
        os.set_blocking(self.process.stdin.fileno(), False)
        self._open = {self.process.stdout.fileno(): self._output, self.process.stderr.fileno(): self._log}
        self._ended = False
        self._first_pid: int | None = None
        self._measured = 0.0

    def watch(self, first_pid: int) -> None:
        self.first_process, self._first_pid = os.pidfd_open(first_pid), first_pid

    @property
    def output(self) -> str:
        return self._output.decode("utf-8-sig", errors="replace")

    @property
    def log(self) -> str:
        """The end of what it wrote to standard error, which may hold its keys."""
        return self._log.decode(errors="replace")

    def first_line(self, clock: Clock) -> str | None:
        """Taken out of its output. None if it exits without one."""
        while b"\n" not in self._output and self._read(clock):
            pass
        line, found, _ = self._output.partition(b"\n")
        del self._output[: len(line) + 1]
        return line.decode(errors="replace") if found else None

    def finish(self, clock: Clock, given: bytes = b"") -> int:
        """Its exit status, once it has been offered `given` as its input. Raises OutOfTime when `clock` runs out."""
        unsent = memoryview(given)
        while True:
            unsent = self._feed(unsent)
            if not self._read(clock, feeding=bool(unsent)):
                return self.process.returncode

    def end(self) -> None:
        if self._ended:
            return
        self._ended = True
        # Once bubblewrap has been waited for, its group's number may be another's.
        if self.first_process is None or self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        if self.first_process is not None:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self.first_process, signal.SIGKILL)
            _readable([self.first_process], None)
            os.close(self.first_process)

    def _feed(self, unsent: memoryview) -> memoryview:
        """What is left. It never waits, since a program need not read its input."""
        assert self.process.stdin
        try:
            unsent = unsent[os.write(self.process.stdin.fileno(), unsent) :] if unsent else unsent
        except BlockingIOError:
            pass
        except BrokenPipeError:
            unsent = unsent[:0]
        if not unsent:
            self.process.stdin.close()
        return unsent

    def _read(self, clock: Clock, *, feeding: bool = False) -> bool:
        """Whether there may be more. What the program leaves running does not hold up its episode."""
        if clock.left <= 0:
            raise OutOfTime
        if self.process.poll() is not None:
            self.end()
        if self._first_pid and not self._ended and time.monotonic() - self._measured >= LOOK_SECONDS:
            require_within_limits(self._first_pid)
            self._measured = time.monotonic()
        seconds = 0 if self._ended else LOOK_SECONDS if self._open and not feeding else LOOK_SECONDS / 20
        ready = _readable(list(self._open), seconds)
        for pipe in ready:
            chunk = os.read(pipe, 2**16)
            self._open[pipe] += chunk
            if not chunk:
                del self._open[pipe]
        del self._log[:-KEPT_LOG_BYTES]
        if len(self._output) > MAX_OUTPUT_BYTES:
            raise AgentError(f"it printed more than the limit of {MAX_OUTPUT_BYTES // 2**20} MB")
        return bool(ready) or not self._ended

    def failure(self, what: str) -> CheckFailed:
        """For a program that gave up before it was put to work."""
        with suppress(OutOfTime, AgentError):
            self.finish(Clock(1))
        return CheckFailed(f"{what}: {last_words(self.log) or last_words(self.output) or 'it gave no reason'}")


def last_words(log: str) -> str:
    """The end of a log, on one line. It is cut between words, since half a key would not be recognised and hidden."""
    words = log.split()
    while len(" ".join(words := words[-KEPT_LOG_CHARACTERS // 2 :])) > KEPT_LOG_CHARACTERS:
        del words[0]
    return printable(" ".join(words))


def _readable(descriptors: list[int], seconds: float | None) -> list[int]:
    # Not `select`, which fails on descriptors above 1,023.
    watch = select.poll()
    for descriptor in descriptors:
        watch.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in watch.poll(None if seconds is None else seconds * 1000)]
