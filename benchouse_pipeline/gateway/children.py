"""Child processes that speak JSON with their parent, can be killed, and never outlive it."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.home import PACKAGE

STANDARD_ERROR = 2


class Channel:
    """Both methods raise EOFError once the other side has gone."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def send(self, message: object) -> None:
        try:
            self._connection.send_bytes(json.dumps(message).encode())
        except OSError:
            raise EOFError from None

    def receive(self, seconds: float | None = None) -> Any:
        if seconds is not None and not self._connection.poll(max(seconds, 0)):
            raise TimeoutError
        try:
            return json.loads(self._connection.recv_bytes())
        except OSError:
            raise EOFError from None


class Child(Channel):
    """`python -m module`, which calls `join_parent`. What it prints goes to standard error."""

    def __init__(self, module: str, env: Mapping[str, str]) -> None:
        ours, theirs = Pipe()
        super().__init__(ours)
        import_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PACKAGE.parent)]))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", module, str(theirs.fileno()), str(os.getpid())],
                env={**env, "PYTHONPATH": import_path},
                stdin=subprocess.DEVNULL,
                stdout=STANDARD_ERROR,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the parent alone: a child that died of it would look like an agent's error.
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> int:
        """End it and whatever it started, and give its exit status."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        return self._process.wait()


class Pool:
    """Up to `size` children, started when first needed and reused until killed."""

    def __init__(self, module: str, env: Mapping[str, str], size: int, set_up: Callable[[Child], None]):
        self._module, self._env, self._set_up = module, env, set_up
        self._places = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._all: set[Child] = set()
        self._closed = False

    @contextmanager
    def borrowed(self, clock: Clock) -> Iterator[Child]:
        """A child to oneself; `clock` stands still until there is one. It is killed if the block raises."""
        with clock.paused():
            self._places.acquire()
        child = None
        try:
            with clock.paused():
                child, is_new = self._take()
                if is_new:
                    self._set_up(child)
            yield child
        except BaseException:
            if child:
                child.kill()
            # Dying because the pool closed says nothing about the work that the child was given.
            self._require_open()
            raise
        finally:
            if child:
                with self._lock:
                    self._idle.append(child)
            self._places.release()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.kill()
            self._all.clear()
            self._idle.clear()

    def _take(self) -> tuple[Child, bool]:
        with self._lock:
            self._require_open()
            while self._idle:
                child = self._idle.pop()
                if child.alive:
                    return child, False
                self._all.discard(child)
            try:
                child = Child(self._module, self._env)
            except OSError as error:
                raise CheckFailed(f"cannot start a worker process: {error.strerror}") from None
            self._all.add(child)
            return child, True

    def _require_open(self) -> None:
        if self._closed:
            raise CheckFailed("the worker processes have been shut down") from None


def join_parent() -> Channel:
    """The child's end of the channel. From here on the child dies with its parent, even in mid-work."""
    descriptor, parent = map(int, sys.argv[1:])
    del sys.argv[1:]
    os.set_inheritable(descriptor, False)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    return Channel(Connection(descriptor))
