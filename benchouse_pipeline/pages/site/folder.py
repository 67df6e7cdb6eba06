"""Putting a site's files into a folder, without harm to any file that is not the site's own."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.storage import Stored

MANIFEST = ".benchouse-site.json"
STAGING = ".benchouse-site-building"
# A folder with nothing but these is as good as empty.
HARMLESS = {".git", ".DS_Store"}


class _Manifest(Stored):
    """The files that a build wrote, and so the only ones that the next may replace or remove."""

    files: list[str]


def own_files(out: Path) -> set[str]:
    """Those of the earlier site in `out`. Raises BadInput unless it holds one, or is empty or missing."""
    if out.exists() and not out.is_dir():
        raise BadInput(f"--out: {out} is a file, not a folder")
    if (out / MANIFEST).exists():
        try:
            listed = _Manifest.load(out / MANIFEST).files
        except CheckFailed as error:
            raise BadInput(f"--out: {error}; name a new folder") from None
        _check_inside(out, listed)
        return set(listed)
    if out.exists() and {path.name for path in out.iterdir()} - HARMLESS:
        raise BadInput(f"--out: {out} is not empty and is not an earlier site; name a new or empty folder")
    return set()


def write_site(out: Path, files: Iterable[tuple[str, bytes]]) -> int:
    """Returns how many files there are. The earlier site stays whole until all of the new one is made."""
    earlier, staging = own_files(out), out / STAGING
    _Manifest(files=sorted(earlier)).save(out / MANIFEST)
    try:
        names = _stage(staging, files)
        _check_inside(out, names)
        if theirs := [name for name in names if name not in earlier and (out / name).exists()]:
            raise BadInput(f"--out: {out / theirs[0]} is not the earlier site's, and would be overwritten; move it")
        # Both sets first, so that a build cut short leaves no file that the next would not know as its own.
        _Manifest(files=sorted(earlier.union(names))).save(out / MANIFEST)
        _remove(out, earlier.difference(names))
        for name in names:
            (out / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(out / name)
        _Manifest(files=sorted(names)).save(out / MANIFEST)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return len(names)


def _stage(staging: Path, files: Iterable[tuple[str, bytes]]) -> list[str]:
    names = []
    for name, content in files:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(content)
        names.append(name)
    return names


def _check_inside(out: Path, names: Iterable[str]) -> None:
    for folder in {(out / name).parent for name in names}:
        if not folder.resolve().is_relative_to(out.resolve()):
            raise BadInput(f"--out: {folder} leads out of {out}; name a new folder")


def _remove(out: Path, names: set[str]) -> None:
    for name in names:
        (out / name).unlink(missing_ok=True)
    for folder in {(out / name).parent for name in names}:
        with suppress(OSError):
            folder.rmdir()
