"""Which of this machine's files a sandbox holds. It starts empty, and everything in it is listed here."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import PACKAGE, SHIPPED, Home
from benchouse_pipeline.seasons import LOCAL_SEASONS, read_season, season_files

OWN_PYTHON = Path(sys.executable).resolve()
SCRATCH_BYTES = 2**30
# Of a place where software is installed, the parts that running it takes. Not `src`, where checkouts are kept.
INSTALLED = ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
OF_AN_ENVIRONMENT = ("pyvenv.cfg", "ssl/cacert.pem", "ssl/cert.pem", "ssl/openssl.cnf")
SYSTEM = (
    *(f"{prefix}/{part}" for prefix in ("", "/usr", "/usr/local") for part in INSTALLED),
    *("/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/mime.types"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates"),
    *("/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/crypto-policies"),
)
# Where an installed Benchouse lies, from a prefix or from its `lib`.
INSTALLED_COPIES = tuple(
    f"{above}{packages}/{PACKAGE.name}" for above in ("", "lib*/") for packages in ("python*/*-packages", "*-packages")
)


def secret_places(home: Home) -> dict[Path, str]:
    """Where the truth is kept, with links followed, and what to call each place."""
    places = {home.root: "Benchouse's home", LOCAL_SEASONS: "the seasons", PACKAGE: "Benchouse's own code"}
    # A checkout's tests and history hold the reference SQL too.
    places |= {SHIPPED / part: "Benchouse's own code" for part in ("dbt_project", "seasons", "tests", ".git")}
    for pattern in ("*", "seasons/*"):
        places |= {link: "part of Benchouse's home" for link in home.root.glob(pattern) if link.is_symlink()}
    for file in season_files().values():
        places[file] = "a season's file"
        with suppress(BadInput):
            if templates := read_season(file).templates:
                places[templates] = "a season's templates"
    # The home counts before it exists, since the run will make it.
    return {place.resolve(): name for place, name in places.items() if place == home.root or place.exists()}


def enclosing_secret(path: Path, secrets: Mapping[Path, str], home: Home) -> str | None:
    """The name of the secret that `path` is part of. A folder of its own among the seasons' files is none."""
    for place, name in secrets.items():
        beside_seasons = place.name == LOCAL_SEASONS.name and place.parent != home.root and path != place
        if path.is_relative_to(place) and not beside_seasons:
            return name
    return None


def runtime_of(executable: Path) -> list[Path]:
    """What it takes to run a program that is installed outside the system's folders, or in a virtual environment.

    A vendor may have written the links and first lines that this follows, so they must lead to programs.
    """
    needed: list[Path] = []
    for program in filter(_is_program, (executable, _interpreter(executable))):
        for step in _links(program):
            needed += [step, *_installation(step.parent)]
    homes = [home for path in needed if path.name == "pyvenv.cfg" for home in _base_python(path)]
    return needed + [path for home in homes for path in _installation(home)]


def _is_program(path: Path | None) -> TypeGuard[Path]:
    return path is not None and path.is_file() and os.access(path, os.X_OK)


def _installation(programs: Path) -> list[Path]:
    prefix = programs.parent
    parts = [prefix / part for part in (*INSTALLED, *OF_AN_ENVIRONMENT)] if programs.name == "bin" else []
    return [part for part in parts if part.exists() and part.resolve().is_relative_to(prefix.resolve())]


def mounts(shown: Iterable[Path], secrets: Iterable[Path]) -> list[str]:
    """Bubblewrap's arguments for the system and `shown`, read-only, with any secret among them covered."""
    paths = {path for path in (*map(Path, SYSTEM), *runtime_of(OWN_PYTHON), *shown) if path.exists()}
    links = {link: link.readlink() for path in paths for link in _links_on_the_way(path)}
    real = {path.resolve() for path in paths}
    copies = {copy.resolve() for path in real for pattern in INSTALLED_COPIES for copy in path.glob(pattern)}
    covered = {secret for secret in (*secrets, *copies) if secret.exists()}
    steps: list[str] = []
    # Whether each place so far is shown or covered. The innermost decides, and a parent comes before its children.
    placed: dict[Path, bool] = {}
    for path in sorted(real | covered | links.keys()):
        visible = next((placed[parent] for parent in path.parents if parent in placed), False)
        if path in links:
            steps += [] if visible else ["--symlink", str(links[path]), str(path)]
        elif visible and path in covered:
            steps += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
            placed[path] = False
        elif not visible and path not in covered:
            steps += ["--ro-bind", str(path), str(path)]
            placed[path] = True
    sealed = [path for path, visible in placed.items() if not visible and path.is_dir()]
    return steps + [word for path in sealed for word in ("--remount-ro", str(path))]


def _links(path: Path) -> Iterator[Path]:
    """The path, and each that it leads to."""
    yield path
    while path.is_symlink() and path.exists():
        path = _followed(path)
        yield path


def _followed(link: Path) -> Path:
    target = link.parent.resolve() / link.readlink()
    return target.parent.resolve() / target.name if ".." in target.parts else target


def _links_on_the_way(path: Path) -> Iterator[Path]:
    """Files are shown where they really are, so each link that leads there has to be made again."""
    for part in (path, *path.parents):
        if part.is_symlink():
            yield part.parent.resolve() / part.name
            yield from _links_on_the_way(_followed(part))


def _base_python(settings: Path) -> list[Path]:
    lines = settings.read_text(errors="replace").splitlines() if settings.is_file() else []
    fields = (line.partition("=") for line in lines)
    return [Path(value.strip()) for name, _, value in fields if name.strip() == "home"]


def _interpreter(script: Path) -> Path | None:
    if not _is_program(script):
        return None
    with suppress(PermissionError), script.open("rb") as file:
        named = re.match(rb"#!\s*(/[^\s\0]+)", file.readline(4096))
        return Path(os.fsdecode(named[1])) if named else None
    return None
