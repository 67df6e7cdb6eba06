"""The `command` kind: any program, started in a new sandbox for each episode. This is its file."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from benchouse_pipeline.agents.command_files import ProgramFiles, installed_fingerprint, is_environment
from benchouse_pipeline.agents.command_program import Program, host_function
from benchouse_pipeline.agents.interface import Answer, Venue, fingerprint_of
from benchouse_pipeline.agents.layer_files import REFERENCE, marks_an_export
from benchouse_pipeline.agents.sandbox import SYSTEM_PATH, Sandbox, SandboxedSpec
from benchouse_pipeline.agents.sandbox_network import Host
from benchouse_pipeline.agents.sandbox_view import enclosing_secret, runtime_of, secret_places
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.temporary import temporary_folder

# Raise it when what a program is given, or how its output is read, changes.
PROTOCOL_VERSION = 1
PYTHON = ("python", "python3")


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _one_or_more(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _variable(text: str) -> str:
    # People paste the key itself here, so the message must not repeat the value.
    text = text.strip().removeprefix("$")
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}(=[^\0]*)?", text, re.ASCII):
        raise ValueError("give the name of an environment variable, or NAME=value for what is no secret")
    return text


def _argument(text: str) -> str:
    if "\0" in text:
        raise ValueError("cannot hold a NUL character")
    return text


Several = BeforeValidator(_one_or_more)


class CommandSpec(SandboxedSpec):
    # One of these two: a program and its arguments, run without a shell, or "file.py:function".
    command: Annotated[tuple[Annotated[str, AfterValidator(_argument)], ...], BeforeValidator(_words)] = ()
    entry: str | None = None
    folder: Path = Path()
    # What it sees of its folder, where that is not all of it.
    files: Annotated[tuple[Path, ...], Several] | None = None
    # Further folders of installed software, shown where they are.
    runtime: Annotated[tuple[Path, ...], Several] = ()
    env: Annotated[tuple[Annotated[str, AfterValidator(_variable)], ...], Several] = ()
    hosts: Annotated[tuple[Annotated[str, AfterValidator(lambda text: str(Host.read(text)))], ...], Several] = Field(
        default=(), max_length=100
    )
    # Whether each episode gets a copy of the warehouse to open by itself.
    database: bool = False

    libraries: ClassVar[tuple[str, ...]] = ("mcp",)
    _file: Path | None = PrivateAttr(None)

    def located(self, file: Path) -> Self:
        if bool(self.command) == bool(self.entry):
            raise ValueError("command: give either this, as 'python agent.py', or entry, as 'my_agent.py:answer'")
        folder, *runtime = ((file.parent / path.expanduser()).resolve() for path in (self.folder, *self.runtime))
        if not folder.is_dir():
            raise ValueError(f"folder: there is no folder {folder}")
        if self.entry and not (self._source.suffix == ".py" and self._function.isidentifier()):
            raise ValueError(f"entry: write it as 'my_agent.py:answer', not {self.entry!r}")
        spec = self.model_copy(update={"folder": folder, "runtime": tuple(runtime)})
        spec._file = file
        return spec

    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.env if "=" not in name)

    def version(self) -> str:
        return self.build or f"files {fingerprint_of(self._code())[:16]}"

    def check(self) -> None:
        super().check()
        for name in self.variables():
            if not os.environ.get(name):
                raise BadInput(f"agent {self.name}: env: the environment variable {name} is not set")
        try:
            with self._program(Home.from_env()) as program:
                program.try_loading()
        except CheckFailed as error:
            raise BadInput(f"agent {self.name}: {error}") from None

    def fingerprint(self) -> str:
        # As with the other kinds, a port does not count: changing it is how one gets past an outage.
        hosts = sorted({Host.read(host).name for host in self.hosts})
        settings = self.settings("command", "entry", "folder", "files", "runtime", "hosts", "retries")
        return fingerprint_of(settings, self._code(), self._arguments(), hosts, PROTOCOL_VERSION)

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        if self.database and not venue.warehouse:
            raise BadInput(f"agent {self.name}: database: there is no warehouse to copy")
        hidden = [Path(venue.warehouse.address).resolve()] if venue.warehouse else []
        with self._program(venue.home, *hidden) as program, program.answering(venue) as answer:
            yield answer

    @contextmanager
    def _program(self, home: Home, *hidden: Path) -> Iterator[Program]:
        """It runs from a copy of its files, so that an edit during the run changes nothing."""
        with temporary_folder() as place:
            with self._blaming("files"):
                self._files(home, *hidden).copy_to(copy := place / "agent")
                self._refuse_stray_export(copy)
            executable, environment = self._executable(), self._environment()
            programs = [executable, *([environment / "bin" / "python"] if environment else [])]
            software = self._software(home, programs)
            if self._is_own(executable):
                programs[0] = copy / executable.relative_to(self.folder)
            self._require_shown(copy, programs[0], software)
            host = [str(host_function(place / "host"))] if self.entry else []
            command = [str(programs[0]), *host, *self._arguments()]
            sandbox = Sandbox(home, [place, *software], confined=self.sandbox, hidden=hidden)
            hosts = [Host.read(host) for host in self.hosts]
            yield Program(self, sandbox, command, copy, self._env(programs), hosts, bool(self.entry), self.database)

    def _software(self, home: Home, programs: list[Path]) -> list[Path]:
        """What it needs beyond its own files."""
        needed = [path for program in programs for path in runtime_of(program) if not self._is_own(path)]
        secrets = secret_places(home)
        for field, paths in (("runtime", self.runtime), ("command", needed)):
            for path in paths:
                if secret := enclosing_secret(path.resolve(), secrets, home):
                    raise BadInput(f"agent {self.name}: {field}: {path} is part of {secret}")
                if not path.exists():
                    raise BadInput(f"agent {self.name}: {field}: there is no {path}")
        return [*self.runtime, *needed]

    def _env(self, programs: list[Path]) -> dict[str, str]:
        folders = [*(program.parent for program in programs), *(path / "bin" for path in self.runtime)]
        env = {"PATH": os.pathsep.join([*map(str, folders), SYSTEM_PATH])}
        for name, is_given, value in (variable.partition("=") for variable in self.env):
            env[name] = value if is_given else os.environ.get(name, "")
        return env

    def _code(self) -> object:
        """Benchouse's own Python does not count, or upgrading Benchouse would end every unfinished run."""
        with self._blaming("files"):
            own, executable = self._files(Home.from_env()).fingerprint(), self._executable()
            if executable == Path(sys.executable):
                return own
            if self._is_own(executable):
                return own, executable.relative_to(self.folder).as_posix()
            return own, installed_fingerprint(executable)

    def _files(self, home: Home, *hidden: Path) -> ProgramFiles:
        files = ProgramFiles(self.folder, self.files, self._file)
        secrets = secret_places(home) | dict.fromkeys(hidden, "the warehouse")
        files.require_apart(secrets)
        for root in (self.folder / name for name in self.files or [Path()]):
            if secret := enclosing_secret(root.resolve(), secrets, home):
                raise ValueError(f"{root} is part of {secret}; give the program a folder of its own")
        return files

    def _refuse_stray_export(self, copy: Path) -> None:
        for manifest in filter(marks_an_export, copy.rglob("atoms.json")):
            export = self.folder / manifest.parent.relative_to(copy)
            if self.layer not in (REFERENCE, str(export)):
                raise ValueError(f"{export} is a season's reference layer; move it away, or enter it under 'layer'")

    def _require_shown(self, copy: Path, executable: Path, software: list[Path]) -> None:
        """A program that lacked its own script would miss every question."""
        own = [executable.relative_to(copy)] if executable.is_relative_to(copy) else []
        for name in (*map(Path, self._arguments()[:1]), *own):
            # Unlike Path, these take an argument of any length.
            exists, copied = os.path.isfile(self.folder / name), os.path.isfile(copy / name)  # noqa: PTH113
            is_shown = any(map(name.is_relative_to, software)) if name.is_absolute() else copied
            is_script = self.entry or (name.suffix in (".py", ".js", ".mjs", ".sh") and " " not in str(name))
            if (exists or is_script) and not is_shown:
                cause = "is not among its files" if exists else f"is not in {self.folder}"
                raise BadInput(f"agent {self.name}: {'entry' if self.entry else 'command'}: {name} {cause}")

    @property
    def _source(self) -> Path:
        return Path((self.entry or "").rpartition(":")[0].strip())

    @property
    def _function(self) -> str:
        return (self.entry or "").rpartition(":")[2].strip()

    def _arguments(self) -> list[str]:
        """With its own files named from its folder, since it runs from a copy."""
        given = [str(self._source), self._function] if self.entry else self.command[1:]
        return [argument.removeprefix(f"{self.folder}/") for argument in given]

    def _environment(self) -> Path | None:
        return next((path for name in (".venv", "venv") if is_environment(path := self.folder / name)), None)

    def _executable(self) -> Path:
        """`python` is that of the folder's virtual environment, or else the one that runs Benchouse."""
        word, environment = self.command[0] if self.command else "python", self._environment()
        if word in PYTHON and not environment:
            return Path(sys.executable)
        if "/" in word:
            word = os.path.normpath(self.folder / Path(word).expanduser())
        folders = [*(path / "bin" for path in (environment, *self.runtime) if path), os.environ.get("PATH", "")]
        found = shutil.which(word, path=os.pathsep.join(map(str, [*folders, self.folder])))
        if found is None:
            cause = "is not executable; use chmod +x" if (self.folder / word).is_file() else "was not found"
            raise BadInput(f"agent {self.name}: command: {word} {cause}")
        return Path(found).absolute()

    def _is_own(self, path: Path) -> bool:
        return path.is_relative_to(self.folder) and not any(map(is_environment, path.parents))

    @contextmanager
    def _blaming(self, field: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, PermissionError, FileNotFoundError) as error:
            cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
            raise BadInput(f"agent {self.name}: {field}: {cause}") from None
