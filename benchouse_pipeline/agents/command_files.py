"""A program's own files: which they are, their fingerprint, and the copy that its sandbox is shown."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchouse_pipeline.home import PACKAGE

MAX_FILES = 200_000
MAX_BYTES = 4 * 2**30
NEVER_ITS_OWN = ("__pycache__", ".git", ".benchouse", ".DS_Store")
LIST_THEM = "list the program's own files in 'files', or give it a folder of its own"


@dataclass(frozen=True)
class ProgramFiles:
    """Its methods raise ValueError or OSError, in words for the user."""

    folder: Path
    # Files and folders in it. None is all of it, but for what has a name starting with a dot.
    listed: Sequence[Path] | None = None
    left_out: Path | None = None

    def require_apart(self, secrets: Mapping[Path, str]) -> None:
        """Whatever stands beside the truth, such as a saved list of questions, is not taken for the program's."""
        for root in [self.folder] if self.listed is None else self._roots():
            if held := next((place for place in secrets if place.is_relative_to(root)), None):
                raise ValueError(f"{root} holds {secrets[held]}; {LIST_THEM}")

    def names(self) -> list[Path]:
        """From the folder. Links are not followed."""
        found: set[Path] = set()
        size = 0
        for path in (path for root in self._roots() for path in self._walk(root)):
            found.add(path.relative_to(self.folder))
            size += path.lstat().st_size
            if len(found) > MAX_FILES or size > MAX_BYTES:
                limit = f"{MAX_FILES:,} files and {MAX_BYTES // 2**30} GB"
                raise ValueError(f"{self.folder} is past the limit of {limit}; {LIST_THEM}")
        return sorted(found)

    def fingerprint(self) -> list[tuple[str, str]]:
        return [(name.as_posix(), _content(self.folder / name)) for name in self.names()]

    def copy_to(self, target: Path) -> None:
        names = self.names()
        target.mkdir()
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.folder / name, target / name, follow_symlinks=False)

    def _roots(self) -> list[Path]:
        if self.listed is None:
            return [path for path in self.folder.iterdir() if not path.name.startswith(".")]
        roots = [Path(os.path.normpath(self.folder / name)) for name in self.listed]
        for root in roots:
            if not root.is_relative_to(self.folder) or (root != self.folder and root.parent.resolve() != root.parent):
                raise ValueError(f"{root} is not in {self.folder}, or is behind a link")
            if not os.path.lexists(root):
                raise ValueError(f"there is no {root}")
        return roots

    def _walk(self, root: Path) -> Iterator[Path]:
        unread = [root]
        while unread:
            path = unread.pop()
            if path.name in NEVER_ITS_OWN or path == self.left_out or is_environment(path):
                continue
            if path.is_symlink():
                if path.readlink().is_absolute() or not Path(os.path.realpath(path)).is_relative_to(self.folder):
                    raise ValueError(f"{path} is a link that is absolute or leaves the folder; put a copy there")
                yield path
            elif path.is_file():
                yield path
            elif path.name == PACKAGE.name:
                raise ValueError(f"{path} is a copy of Benchouse's own code; {LIST_THEM}")
            elif path.is_dir():
                unread += path.iterdir()


def is_environment(folder: Path) -> bool:
    return folder.is_dir() and (folder / "pyvenv.cfg").is_file()


def installed_fingerprint(executable: Path) -> list[str]:
    """Of a program that is not among the agent's files: itself, and the packages of its virtual environment."""
    with executable.open("rb") as file:
        # A script's first line says where its interpreter is kept.
        if file.peek(2)[:2] == b"#!":
            file.readline()
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    places = (executable.parent.parent, executable.resolve().parent.parent)
    environment = next(filter(is_environment, places), None)
    packages = environment.glob("lib/python*/site-packages/*.dist-info") if environment else ()
    return [digest, *sorted(package.name for package in packages)]


def _content(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
