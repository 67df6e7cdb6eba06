"""Other makers' packages for integration tests, each set in a folder of its own that is kept between test runs."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

CACHE = Path.home() / ".cache" / "benchouse-tests"


def pip_environment(name, *requirements):
    """A virtual environment with these packages, apart from the project's. Its programs are in `bin`."""
    with _folder(name, requirements) as (folder, missing):
        if missing:
            _run(sys.executable, "-m", "venv", folder)
            _run(folder / "bin" / "python", "-m", "pip", "install", "--disable-pip-version-check", *requirements)
    return folder


def npm_folder(name, *packages, scripts=False):
    """A folder whose `node_modules` has these packages. Give each as `name@version`."""
    with _folder(name, packages) as (folder, missing):
        if missing:
            options = ["--no-audit", "--no-fund", "--no-package-lock", *([] if scripts else ["--ignore-scripts"])]
            _run("npm", "install", "--prefix", folder, "--save-exact", *options, *packages)
    return folder


@contextmanager
def _folder(name, wanted):
    """One test process installs while the others wait. An install that was cut short is made again."""
    folder = CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "installed.txt"
    with FileLock(CACHE / f"{name}.lock"):
        installed = set(record.read_text().splitlines()) if record.exists() else set()
        missing = set(wanted) - installed
        yield folder, missing
        if missing:
            names = set(map(_name, wanted))
            kept = {package for package in installed if _name(package) not in names}
            record.write_text("".join(f"{package}\n" for package in sorted({*kept, *wanted})))


def _name(package):
    return re.match(r"@?[\w./-]+", package)[0]


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
