"""Times building a season's sources beside jafgen and tpchgen-cli, in non-null values a second.

    python benchmarks/generation.py 1 10

Each time is a whole process, from start to exit. The generators take turns, and each one's median run is shown.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from peers import Timing, installed, markdown_table, timed

JAFGEN, TPCHGEN = "jafgen==0.4.14", "tpchgen-cli==4.0.0"
BENCHOUSE = Path(sys.executable).with_name("benchouse")
SEED = 42
_WARM_UP_SCALE = 0.05


@dataclass(frozen=True)
class Result:
    timing: Timing
    values: int
    # Benchouse's seconds for the ledger and for each source.
    steps: dict[str, float] = field(default_factory=dict)

    @property
    def rate(self) -> float:
        return self.values / self.timing.seconds


def _file_values(folder: Path) -> int:
    """The peers' tables are flat. An empty field of a CSV file is NULL."""
    import polars as pl

    tables = [pl.scan_csv(path, infer_schema=False, glob=False) for path in folder.rglob("*.csv")]
    tables += [pl.scan_parquet(path, glob=False) for path in folder.rglob("*.parquet")]
    if not tables:
        raise FileNotFoundError(f"the peer wrote no CSV or Parquet file in {folder}")
    return sum(sum(table.count().collect(engine="streaming").row(0)) for table in tables)


def _counted_apart(count: Callable[[Path], int], path: Path) -> int:
    """In another process, which alone imports the heavy libraries, so that this one stays small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(count, path).result()


def run_peer(scratch: Path, *command: str | Path) -> Result:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        return Result(timed(command, Path(folder)), _counted_apart(_file_values, Path(folder)))


def run_benchouse(scratch: Path, scale: float) -> Result:
    """Builds a new season each time. Only the cache, which no season changes, is kept between runs."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder, season = Path(name), "benchmark"
        home = folder / "home"
        for made in (folder / "seasons", home, scratch / "cache"):
            made.mkdir(exist_ok=True)
        (home / "cache").symlink_to(scratch / "cache")
        (folder / "seasons" / f"{season}.yml").write_text(f"seed: {SEED}\nscale: {scale}\n", "utf-8")
        environment = {"BENCHOUSE_HOME": str(home)}
        timing = timed([BENCHOUSE, "season", "build", season, "--sources-only"], folder, environment)
        shown = json.loads(timed([BENCHOUSE, "season", "show", season, "--json"], folder, environment).output)
        return Result(timing, shown["values"], shown["seconds"])


def median_results(generators: dict[str, Callable[[], Result]], repeats: int) -> dict[str, Result]:
    """Of an even number of runs, the slower middle one."""
    runs: dict[str, list[Result]] = {name: [] for name in generators}
    for repeat in range(repeats):
        for name, generate in generators.items():
            runs[name].append(generate())
            print(f"{name}, run {repeat + 1}: {runs[name][-1].timing.seconds:.2f} s", file=sys.stderr)
    return {name: sorted(done, key=lambda run: run.timing.seconds)[repeats // 2] for name, done in runs.items()}


def speed_table(results: dict[str, Result], peers: list[str]) -> str:
    header = ["Generator", "Values", "Seconds", "Million values a second", "Peak memory, MB"]
    rows = (
        [
            name,
            f"{result.values:,}",
            f"{result.timing.seconds:.2f}",
            f"{result.rate / 1e6:.2f}",
            f"{result.timing.peak_bytes / 1e6:,.0f}",
            *(f"{result.rate / results[peer].rate:.2f}" for peer in peers),
        ]
        for name, result in results.items()
    )
    return markdown_table([*header, *(f"Ratio to {peer.split()[0]}" for peer in peers)], rows)


def step_table(results: dict[str, Result]) -> str:
    ours = {name: result for name, result in results.items() if result.steps}
    steps = next(iter(ours.values())).steps
    rows = [[step, *(f"{result.steps[step]:.2f}" for result in ours.values())] for step in steps]
    rest = (f"{result.timing.seconds - sum(result.steps.values()):.2f}" for result in ours.values())
    return markdown_table(["Seconds in", *ours], [*rows, ["start-up and the rest", *rest]])


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scales", type=float, nargs="+", help="the scales to build a season at")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each generator (default 3)")
    parser.add_argument("--jafgen-years", type=int, default=1, help="years that jafgen simulates (default 1)")
    parser.add_argument("--tpch-scale", type=float, default=1, help="tpchgen-cli's scale factor (default 1)")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to write to (default: the temporary one)")
    arguments = parser.parse_args()
    if not all(
        size > 0 for size in (*arguments.scales, arguments.repeats, arguments.jafgen_years, arguments.tpch_scale)
    ):
        parser.error("scales, --repeats, --jafgen-years and --tpch-scale must be above 0")
    if arguments.scratch and not arguments.scratch.is_dir():
        parser.error(f"--scratch: {arguments.scratch} is not a folder")
    if not BENCHOUSE.exists():
        parser.error(f"{BENCHOUSE} is missing; run this with the Python that Benchouse is installed in")
    return arguments


def main() -> None:
    arguments, tools = _arguments(), installed("generation", JAFGEN, TPCHGEN)
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        scratch = Path(folder).resolve()
        commands = (
            ["jafgen", str(arguments.jafgen_years)],
            ["tpchgen-cli", "parquet", "-s", f"{arguments.tpch_scale:g}"],
        )
        peers = {" ".join(words): partial(run_peer, scratch, tools / words[0], *words[1:]) for words in commands}
        ours = {f"Benchouse, scale {scale:g}": partial(run_benchouse, scratch, scale) for scale in arguments.scales}
        # What is compiled once after installing is not timed, just as the peers' installation is not.
        run_benchouse(scratch, _WARM_UP_SCALE)
        results = median_results({**ours, **peers}, arguments.repeats)
    print(speed_table(results, list(peers)), step_table(results), sep="\n\n")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"\nMedian of {arguments.repeats}; seed {SEED}; {JAFGEN}, {TPCHGEN}; {machine}.")


if __name__ == "__main__":
    main()
