"""Starting a program under bubblewrap, with its own files, a scratch folder and no network of its own."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import IO, cast

from pydantic import Field

from benchouse_pipeline.agents.interface import AgentSpec, Isolation
from benchouse_pipeline.agents.sandbox_network import Exits, Host
from benchouse_pipeline.agents.sandbox_process import Running, last_words
from benchouse_pipeline.agents.sandbox_view import OWN_PYTHON, SCRATCH_BYTES, mounts, secret_places
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.temporary import temporary_folder

START_SECONDS = 120
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
LAUNCHER = Path(__file__).with_name("sandbox_launcher.py").read_text("utf-8")
APART = ("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox")
# Made afresh, so that libraries which look up the user or localhost find them.
MADE_UP = {
    "/etc/hosts": "127.0.0.1 localhost sandbox\n",
    "/etc/passwd": f"agent:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/sh\n",
    "/etc/group": f"agent:x:{os.getgid()}:\n",
}


class SandboxedSpec(AgentSpec):
    """An agent whose program we start."""

    sandbox: bool = True
    # How often to start it again in an outage.
    retries: int = Field(default=6, ge=0, le=20)

    @property
    def isolation(self) -> Isolation:
        return "bubblewrap" if self.sandbox else "none"

    def check(self) -> None:
        if self.sandbox and (problem := _unusable(shutil.which("bwrap"))):
            raise BadInput(
                f"agent {self.name}: sandbox: {problem}. Install bubblewrap 0.8 or later, or set 'sandbox: false' "
                "in the agent's file to run it with no isolation, which sealed seasons refuse"
            )


class Sandbox:
    """What a run's programs see. Each `start` is a new sandbox, which shares nothing writable with another.

    A path is the same inside as outside. With `confined` false nothing is hidden but the environment.
    """

    def __init__(self, home: Home, shown: Sequence[Path], *, confined: bool = True, hidden: Sequence[Path] = ()):
        self.confined = confined
        secrets = [*secret_places(home), *(path.resolve() for path in hidden)]
        self._view = mounts(shown, secrets) if confined else []

    @contextmanager
    def start(
        self,
        command: Sequence[str],
        *,
        folder: Path | None = None,
        env: Mapping[str, str] = {},
        hosts: Sequence[Host] = (),
        writable: Sequence[Path] = (),
    ) -> Iterator[Running]:
        """The program, started in `folder`. It and all that it starts end with the block, or with this thread.

        HOME and TMPDIR are its scratch folder. Raises CheckFailed if it cannot be started.
        """
        exits = Exits(hosts)
        with ExitStack() as stack:
            try:
                scratch = "/tmp/scratch" if self.confined else stack.enter_context(temporary_folder()).as_posix()
                basics = {"HOME": scratch, "TMPDIR": scratch, "PATH": SYSTEM_PATH, "LANG": "C.UTF-8", "TZ": "UTC"}
                order = {
                    "command": list(command),
                    "folder": str(folder or scratch),
                    "env": basics | dict(env) | (exits.env if self.confined else {}),
                    "ports": exits.ports if self.confined else [],
                    "confined": self.confined,
                }
                binds = [word for path in writable for word in ("--bind", str(path), str(path))]
                running = _launch(stack, [*self._view, *binds] if self.confined else None, order, exits)
            except OSError as error:
                raise CheckFailed(f"cannot start a sandbox: {error}") from None
            yield running


def _launch(stack: ExitStack, view: list[str] | None, order: dict[str, object], exits: Exits) -> Running:
    with ExitStack() as theirs:

        def line() -> tuple[socket.socket, int]:
            ours, other = socket.socketpair()
            ours.settimeout(START_SECONDS)
            return stack.enter_context(ours), theirs.enter_context(other).fileno()

        (control, control_end), (complaints, complaints_end) = line(), line()
        passed = [control_end, complaints_end]
        command = [str(OWN_PYTHON), "-I", "-S", "-c", LAUNCHER, *map(str, passed)]
        if view is not None:
            info, info_end = line()
            files = {name: _in_memory(theirs, text.encode()) for name, text in MADE_UP.items()}
            made = [word for name, file in files.items() for word in ("--ro-bind-data", str(file), name)]
            # Not on the command line, which the program could read in /proc.
            settings = _in_memory(theirs, b"\0".join(map(os.fsencode, [*_settings([*view, *made]), ""])))
            passed += [info_end, settings, *files.values()]
            bubblewrap = shutil.which("bwrap") or "bwrap"
            command = [bubblewrap, "--info-fd", str(info_end), "--args", str(settings), *command]
        # Its environment comes with the order: given here, LD_PRELOAD would act on bubblewrap itself.
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env={}, cwd="/", pass_fds=passed, start_new_session=True
        )
    for stream in (process.stdin, process.stdout, process.stderr):
        stack.callback(cast(IO[bytes], stream).close)
    running = Running(process, exits)
    stack.callback(running.end)
    try:
        control.sendall(json.dumps(order).encode() + b"\n")
        ready, descriptors, *_ = socket.recv_fds(control, 1, len(exits.ports))
    except OSError:
        ready, descriptors = b"", []
    listeners = [stack.enter_context(socket.socket(fileno=descriptor)) for descriptor in descriptors]
    if not ready:
        raise running.failure("the sandbox did not start")
    if view is not None:
        with info.makefile("rb") as report:
            running.watch(json.loads(report.read())["child-pid"])
        stack.enter_context(exits.serving(listeners))
    control.sendall(b".")
    if complaint := complaints.recv(4096):
        raise CheckFailed(f"cannot start {complaint.decode(errors='replace')}")
    return running


def _settings(view: Sequence[str]) -> list[str]:
    scratch = [word for path in ("/tmp", "/dev/shm") for word in ("--size", str(SCRATCH_BYTES), "--tmpfs", path)]
    return [
        *(*APART, "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
        *(*scratch, "--dir", "/tmp/scratch", *view, "--remount-ro", "/dev", "--remount-ro", "/"),
    ]


def _in_memory(stack: ExitStack, content: bytes) -> int:
    file = stack.enter_context(os.fdopen(os.memfd_create("benchouse"), "wb"))
    file.write(content)
    file.seek(0)
    return file.fileno()


@cache
def _unusable(bubblewrap: str | None) -> str | None:
    if bubblewrap is None:
        return "bubblewrap (bwrap) is not installed"
    trial = [bubblewrap, *_settings(mounts([], [])), str(OWN_PYTHON), "-I", "-S", "-c", ""]
    try:
        ended = subprocess.run(trial, env={}, capture_output=True, timeout=START_SECONDS, text=True, errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap cannot be run ({type(error).__name__})"
    return f"bubblewrap does not work here ({last_words(ended.stderr)})" if ended.returncode else None
