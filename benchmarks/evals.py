"""Times `benchouse evals list` and `evals run` on suites of several sizes: python benchmarks/evals.py [SIZE ...]"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "evals"
BENCHOUSE = Path(sys.executable).with_name("benchouse")


def write_suite(folder: Path, size: int) -> None:
    """The example's first eval, with a question, a value and a reference query of its own each time."""
    first = (EXAMPLE / "shop" / "revenue-001.yml").read_text()
    folder.mkdir()
    for n in range(size):
        text = first.replace("revenue-001", f"board{n // 10}-{n}").replace("1.25M", f"{1_250_000 + n:,}")
        sql = f"select sum(revenue_usd) from revenue_certified where day >= '2026-06-01' and orders > -{n}"
        (folder / f"{n}.yml").write_text(text.replace("USD?", f"USD? (case-{n})") + f"sql: {sql}\n")


def cpu_seconds(folder: Path, *words: object) -> float:
    """Of the command and the processes that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"BENCHOUSE_HOME": str(folder / "home")}
    subprocess.run([BENCHOUSE, "evals", *map(str, words)], cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    agent = ["--agent", EXAMPLE / "agent" / "scripted.yml", "--skill", EXAMPLE / "revenue-skill.md"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, EXAMPLE / "make_warehouse.py", folder / "shop.duckdb"], check=True)
        for size in map(int, sys.argv[1:] or (30, 300, 3000)):
            write_suite(folder / str(size), size)
            listing = cpu_seconds(folder, "list", size)
            running = cpu_seconds(folder, "run", size, *agent, "--warehouse", "shop.duckdb", "--max-episodes", 3 * size)
            print(f"{size:>6,} evals: list {listing:.1f} s, run {running:.1f} s", flush=True)


if __name__ == "__main__":
    main()
