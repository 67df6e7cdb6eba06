"""Installing nao from its package, apart from Benchouse, whose DuckDB is too new for it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from benchouse_pipeline.agents.sandbox_process import last_words
from benchouse_pipeline.errors import CheckFailed

TESTED_RELEASE = "0.3.29"
DONE = "installed.txt"
FETCH_ENGINE = "from nao_core import native; native.ensure_group(native.server_bin_dir(), 'duckdb')"


def requirements(release: str) -> list[str]:
    return [f"nao-core[duckdb,anthropic,semantic-layer]=={release}", "duckdb<2"]


def release_in(environment: Path) -> str | None:
    found = next(environment.glob("lib/python*/site-packages/nao_core-*.dist-info"), None)
    return found.stem.removeprefix("nao_core-") if found else None


def installed(cache: Path, release: str) -> Path:
    """A virtual environment with that release. It is built in place, since one cannot be moved."""
    environment = cache / release
    with FileLock(cache / f"{release}.lock"):
        if not (environment / DONE).exists():
            print(f"Installing nao {release} in {environment} ...", file=sys.stderr)
            _run(sys.executable, "-m", "venv", "--clear", environment)
            _run(environment / "bin" / "python", "-m", "pip", "install", "--no-input", *requirements(release))
            (environment / DONE).write_text(release)
    return environment


def scratch_engine(cache: Path, environment: Path) -> list[Path]:
    """The folders for NODE_PATH. nao's wheel leaves out the DuckDB that its agent joins earlier results with."""
    manifest = next(environment.glob("lib/python*/site-packages/nao_core/bin/native-deps.json"), None)
    packages = json.loads(manifest.read_bytes()) if manifest else []
    wanted = [(package["name"], package["version"]) for package in packages if package["group"] == "duckdb"]
    return [_engine(cache / f"duckdb-{version}", name, version, environment) for name, version in wanted]


def _engine(folder: Path, name: str, version: str, environment: Path) -> Path:
    """By npm where there is one, since it knows this machine's mirror, and else by nao's own download."""
    modules = folder / "node_modules"
    with FileLock(f"{folder}.lock"):
        if not (folder / DONE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            if npm := shutil.which("npm"):
                said = _run(npm, "install", "--prefix", folder, "--ignore-scripts", "--no-audit", f"{name}@{version}")
            else:
                said = _run(environment / "bin" / "python", "-c", FETCH_ENGINE, HOME=str(folder))
                modules.symlink_to(Path(".nao", "native", folder.name))
            if not (modules / name).is_dir():
                raise CheckFailed(f"cannot install nao's {name}: {last_words(said)}")
            (folder / DONE).write_text(version)
    return modules


def _run(*command: str | Path, **env: str) -> str:
    ended = subprocess.run(command, env=os.environ | env, input="", capture_output=True, text=True, errors="replace")
    if ended.returncode:
        raise CheckFailed(f"cannot install nao: {last_words(ended.stderr or ended.stdout)}")
    return ended.stdout
